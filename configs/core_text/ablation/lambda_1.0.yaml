# Figure 4.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {WEIGHT: 1.0}
OUTPUT_DIR: output/core_text/ablation/lambda_1.0
