# The paper's loss, with the second view blurred, faded or compressed.
_BASE_: ../icdar2015.yaml
INPUT:
  VIEWS: {DEGRADE_PROBABILITY: 0.8}
OUTPUT_DIR: output/east_contrast/ablation/degraded
