# Table 4, CJ + GS.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {GREY: true}
OUTPUT_DIR: output/east_contrast/ablation/jitter_grey
