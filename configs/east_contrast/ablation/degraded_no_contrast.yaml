# The control for `degraded`: the same views, and no contrastive loss.
_BASE_: degraded.yaml
MODEL:
  EAST:
    CONTRAST: {WEIGHT: 0.0}
OUTPUT_DIR: output/east_contrast/ablation/degraded_no_contrast
