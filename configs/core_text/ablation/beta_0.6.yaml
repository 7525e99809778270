# Table 3.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {SUB_TEXT_IOF: 0.6}
OUTPUT_DIR: output/core_text/ablation/beta_0.6
