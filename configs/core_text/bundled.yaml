# The bundled model `core-text`: cpu_icdar2015.yaml's, trained on with generated text, some curved.
_BASE_: cpu_icdar2015.yaml
MODEL:
  WEIGHTS: output/core_text/cpu_icdar2015/model_final.pth
SYNTH: {SHARE: 0.3334, FONTS: [/usr/share/fonts], PHOTO_SHARE: 0.75, CURVED_SHARE: 0.35}
INPUT:
  CROP: {SCALES: [0.6, 1.55], AROUND_TEXT: 0.7, AROUND_EDGES: true, MAX_SHEAR: 0.5}
  MIN_SIZE_TEST: 900
  MAX_SIZE_TEST: 1600
  MAX_ZOOM_TEST: 1.25
SOLVER: {IMS_PER_BATCH: 3, BASE_LR: 0.0008, MAX_ITER: 5200}
TEST:
  DECODING: {SHAPE: curved}
SEED: 1
OUTPUT_DIR: output/core_text/bundled
