# The control that the paper lacks: the same two views, and no contrastive loss.
_BASE_: ../icdar2015.yaml
MODEL:
  EAST:
    CONTRAST: {WEIGHT: 0.0}
OUTPUT_DIR: output/east_contrast/ablation/no_contrast
