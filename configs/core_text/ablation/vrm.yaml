# Table 2, Base + VRM.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {WEIGHT: 0.0}
OUTPUT_DIR: output/core_text/ablation/vrm
