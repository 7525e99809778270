# Table 4, GB.
_BASE_: ../icdar2015.yaml
INPUT:
  JITTER: {ENABLED: false}
  VIEWS: {BLUR: true}
OUTPUT_DIR: output/east_contrast/ablation/blur
