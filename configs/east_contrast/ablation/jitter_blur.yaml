# Table 4, CJ + GB.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {BLUR: true}
OUTPUT_DIR: output/east_contrast/ablation/jitter_blur
