# The bundled `east`, trained on with more damage, and most of all motion blur.
_BASE_: bundled.yaml
MODEL:
  WEIGHTS: east
INPUT:
  VIEWS:
    DEGRADE_PROBABILITY: 0.4
    DEGRADATIONS: [motion blur, motion blur, motion blur, motion blur, defocus, low contrast, low resolution, JPEG]
SOLVER: {BASE_LR: 0.001, MAX_ITER: 6000}
SEED: 2
OUTPUT_DIR: output/east_contrast/damaged
