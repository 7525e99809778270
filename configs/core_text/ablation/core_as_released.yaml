# The weight and the negatives of the authors' released code.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {WEIGHT: 0.1, BACKGROUND_NEGATIVES: true}
OUTPUT_DIR: output/core_text/ablation/core_as_released
