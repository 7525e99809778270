# Table 4.
_BASE_: core.yaml
MODEL:
  CORE:
    CONTRAST: {TEMPERATURE: 0.01}
OUTPUT_DIR: output/core_text/ablation/tau_0.01
