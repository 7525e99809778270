# The bundled model `east`: bundled.yaml's, trained on with a GPU, in a clean and a damaged view.
_BASE_: bundled.yaml
MODEL:
  WEIGHTS: output/east_contrast/bundled/model_final.pth
  EAST:
    CONTRAST: {WEIGHT: 0.0, START_ITER: 0}
DATALOADER: {NUM_WORKERS: 8, CROPS_PER_IMAGE: 16}
INPUT:
  VIEWS:
    DEGRADE_PROBABILITY: 0.7
    DEGRADATIONS: [motion blur, motion blur, motion blur, motion blur, defocus, low contrast, low resolution, JPEG]
SOLVER: {IMS_PER_BATCH: 12, MAX_ITER: 14000, CHECKPOINT_PERIOD: 2000}
SEED: 2
OUTPUT_DIR: output/east_contrast/bundled_long
