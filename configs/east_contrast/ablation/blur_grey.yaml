# Table 4, GB + GS.
_BASE_: ../icdar2015.yaml
INPUT:
  JITTER: {ENABLED: false}
  VIEWS: {BLUR: true, GREY: true}
OUTPUT_DIR: output/east_contrast/ablation/blur_grey
