from textdet.formats.datasets import load_dataset
def load_named(cfg,name): return load_dataset(name)
def load_training_data(cfg):
    return [r for n in cfg.DATASETS.TRAIN for r in load_dataset(n).records],[load_dataset(n) for n in cfg.DATASETS.VAL]
