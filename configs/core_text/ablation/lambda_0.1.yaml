# Figure 4.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {WEIGHT: 0.1}
OUTPUT_DIR: output/core_text/ablation/lambda_0.1
