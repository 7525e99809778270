# Beyond the paper: the last view is blurred, faded or compressed, with no contrastive loss.
_BASE_: no_contrast.yaml
INPUT:
  VIEWS: {DEGRADE_PROBABILITY: 0.8}
OUTPUT_DIR: output/east_contrast/ablation/degraded_no_contrast
