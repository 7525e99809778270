# CORE after 40 epochs of phase 1, as published: twice the steps of the other arms.
_BASE_: core.yaml
SOLVER:
  PHASE1: {ITERS: 18000, BASE_LR: 0.02}
OUTPUT_DIR: output/core_text/ablation/core_two_phases
