# The bundled `east`, trained on with dense contrast. It gains under motion blur, and loses on clean photos.
_BASE_: bundled.yaml
MODEL:
  WEIGHTS: east
  EAST:
    CONTRAST: {DENSE: true, WEIGHT: 0.2, TEMPERATURE: 0.2, START_ITER: 0, HIDDEN_DIM: 128, EMBEDDING_DIM: 64}
INPUT:
  VIEWS:
    DEGRADE_PROBABILITY: 0.8
    DEGRADATIONS: [motion blur, motion blur, motion blur, defocus, low contrast, low resolution, JPEG]
SOLVER: {BASE_LR: 0.001, MAX_ITER: 6000}
OUTPUT_DIR: output/east_contrast/damaged
