# Table 1, Base on Total-Text.
_BASE_: totaltext.yaml
MODEL:
  WEIGHTS: output/core_text/mlt2017_base/model_final.pth
  CORE: {RELATION: false}
OUTPUT_DIR: output/core_text/totaltext_base
