"""Everything that touches detectron2: data loading, backbones, the trainer and the evaluator."""
