# Table 4, GS.
_BASE_: ../icdar2015.yaml
INPUT:
  JITTER: {ENABLED: false}
  VIEWS: {GREY: true}
OUTPUT_DIR: output/east_contrast/ablation/grey
