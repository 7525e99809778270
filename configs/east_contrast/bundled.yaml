# The bundled model `east`: cpu_icdar2015.yaml's, trained on with generated text and damaged views.
_BASE_: cpu_icdar2015.yaml
MODEL:
  WEIGHTS: output/east_contrast/cpu_icdar2015/model_final.pth
SYNTH: {SHARE: 0.3334, FONTS: [/usr/share/fonts], PHOTO_SHARE: 0.85}
INPUT:
  MOSAIC: [3, 4]
  CROP: {SCALES: [0.75, 1.9375], AROUND_TEXT: 0.7, AROUND_EDGES: true, MAX_SHEAR: 0.5}
  VIEWS: {DEGRADE_PROBABILITY: 0.2}
SOLVER: {IMS_PER_BATCH: 3, BASE_LR: 0.002, MAX_ITER: 10000}
TEST:
  # Both suit the validation photos of ICDAR 2015 and MSRA-TD500 together. By itself, ICDAR 2015
  # would choose 0.64, which misses much plain text elsewhere.
  SCORE_THRESHOLD: 0.5
  HANDOVER_HEIGHT: 18
SEED: 1
OUTPUT_DIR: output/east_contrast/bundled
