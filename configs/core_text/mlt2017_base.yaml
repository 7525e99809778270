# Table 1, Base on MLT. Its phase 1 trains the RPN alone, so that both get the same steps.
_BASE_: mlt2017.yaml
MODEL:
  CORE: {RELATION: false}
OUTPUT_DIR: output/core_text/mlt2017_base
