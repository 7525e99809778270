# Table 1, Base on ICDAR 2015.
_BASE_: icdar2015.yaml
MODEL:
  WEIGHTS: output/core_text/mlt2017_base/model_final.pth
  CORE: {RELATION: false}
OUTPUT_DIR: output/core_text/icdar2015_base
