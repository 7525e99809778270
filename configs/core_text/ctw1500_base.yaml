# Table 1, Base on CTW1500.
_BASE_: ctw1500.yaml
MODEL:
  WEIGHTS: output/core_text/mlt2017_base/model_final.pth
  CORE: {RELATION: false}
OUTPUT_DIR: output/core_text/ctw1500_base
