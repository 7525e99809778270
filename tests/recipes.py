"""Small models and batches for tests of training."""

import numpy as np

import core_text  # noqa: F401
import east_contrast  # noqa: F401
from tests.samples import REPOSITORY
from textdet.training.config import load_config
from textdet.training.cropping import Crop
from textdet.training.methods import find_method

CONFIGS = REPOSITORY / "configs"
METHODS = ("core_text", "east_contrast")
TINY_EAST = REPOSITORY / "tests/tiny_east.yaml"


def overrides(settings):
    return [str(part) for pair in settings.items() for part in pair]


def small_settings(method):
    own = {"MODEL.EAST.CONTRAST.START_ITER": 1} if method == "east_contrast" else {}
    return {
        "MODEL.TIMM.NAME": "resnet10t",
        "MODEL.TIMM.WEIGHTS": "random",
        "INPUT.CROP.SIZE": 128,
        "SOLVER.IMS_PER_BATCH": 2,
        "SOLVER.MAX_ITER": 2,
        "VIS_PERIOD": 0,
        **own,
    }


def small_config(method, settings=()):
    return load_config(
        CONFIGS / method / "quick.yaml", overrides(small_settings(method) | dict(settings))
    )


def model_input(cfg, instances, size=128, seed=0):
    """Noise with the given labels, as the method's mapper hands it over late in training."""
    rng = np.random.default_rng(seed)
    crop = Crop(rng.integers(256, size=(size, size, 3), dtype=np.uint8), instances)
    return find_method(cfg.MODEL.META_ARCHITECTURE).build_mapper(cfg)(crop, rng, 10**6)
