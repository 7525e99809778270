# Table 2, Base.
_BASE_: core.yaml
MODEL:
  CORE: {RELATION: false}
OUTPUT_DIR: output/core_text/ablation/base
