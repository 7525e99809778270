# Table 4, CJ + GB + GS.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {BLUR: true, GREY: true}
OUTPUT_DIR: output/east_contrast/ablation/jitter_blur_grey
