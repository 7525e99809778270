# A flip for each view, which the paper tries and rejects.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {FLIP: true}
OUTPUT_DIR: output/east_contrast/ablation/jitter_flip
