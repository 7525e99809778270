# The bundled model `core-text`: bundled.yaml's, trained on with a GPU.
_BASE_: bundled.yaml
MODEL:
  WEIGHTS: output/core_text/bundled/model_final.pth
SOLVER: {IMS_PER_BATCH: 9, MAX_ITER: 8000, CHECKPOINT_PERIOD: 2000}
SEED: 2
OUTPUT_DIR: output/core_text/bundled_long
