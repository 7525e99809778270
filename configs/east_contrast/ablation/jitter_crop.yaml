# A crop for each view, which the paper tries and rejects.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {CROP: true}
OUTPUT_DIR: output/east_contrast/ablation/jitter_crop
