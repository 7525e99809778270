"""Which arms each ablation compares, and how they are trained at each size."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import benchmarks.ablation.dense_contrast  # noqa: F401  (importing a method registers it)
from benchmarks.ablation import long_lines
from textdet.choices import STRENGTHS
from textdet.training.config import load_config

SIZES = ("cpu", "paper")

Settings = Mapping[str, object]


@dataclass(frozen=True)
class Stage:
    """One run for each arm and seed. It starts from the model of the stage before, if any."""

    name: str
    config: str
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class Damage:
    """The first images of a split, scored under each degradation."""

    split: str  # a key of DATASETS
    images: int
    strengths: tuple[int, ...]


@dataclass(frozen=True)
class Ablation:
    reference: str  # an arm is whatever its config changes in this one
    arms: tuple[str, ...]  # configs; the first is the control
    stages: Mapping[str, tuple[Stage, ...]]  # by size
    damage: tuple[Damage, ...] = ()
    further_controls: tuple[str, ...] = ()  # arms that the others are also held to, under damage
    studies: tuple[tuple[str, str], ...] = ()  # each with the stage that it is made on

    def changes(self, arm: str) -> Settings:
        reference, own = (dict(_leaves(load_config(each))) for each in (self.reference, arm))
        return {k: v for k, v in own.items() if v != reference[k] and k != "OUTPUT_DIR"}


def arm_name(config: str) -> str:
    return Path(config).stem


def _leaves(node: Settings, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in node.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _configs(method: str, names: str) -> tuple[str, ...]:
    return tuple(f"{method}/ablation/{name}.yaml" for name in names.split())


def _own_configs(names: str) -> tuple[str, ...]:
    return tuple(str(Path(__file__).with_name("arms") / f"{name}.yaml") for name in names.split())


_CORE, _EAST = "core_text/ablation/core.yaml", "east_contrast/icdar2015.yaml"
_CORE_STAGES = {
    "cpu": (Stage("icdar2015", "core_text/cpu_icdar2015.yaml", {"SOLVER.MAX_ITER": 2000}),),
    "paper": (Stage("mlt2017", _CORE),),
}
_LONG_LINES = {
    "INPUT.MOSAIC": [1, 2],
    "INPUT.CROP.SIZE": 512,
    "INPUT.MAX_SIZE_TEST": 768,
    "TEST.ALL_SIZES": False,
    "MODEL.CORE.TEST_REACH": 0,
    "SOLVER.WARMUP_ITERS": 50,
    "SOLVER.BASE_LR": 0.0005,
    "SOLVER.MAX_ITER": 400,
}
# Many small images, since NT-Xent's negatives are the rest of the batch.
_MANY_NEGATIVES = {
    "INPUT.CROP.SIZE": 192,
    "INPUT.MOSAIC": [2, 2],
    "SOLVER.IMS_PER_BATCH": 8,
    "SOLVER.MAX_ITER": 2000,
    "MODEL.EAST.CONTRAST.WEIGHT": 1.0,
    "MODEL.EAST.CONTRAST.START_ITER": 250,
}
_EAST_STAGES = {
    "cpu": (Stage("icdar2015", "east_contrast/cpu_icdar2015.yaml", _MANY_NEGATIVES),),
    "paper": (Stage("icdar2015", _EAST),),
}


def _around_core(names: str) -> Ablation:
    return Ablation(_CORE, _configs("core_text", names), _CORE_STAGES)


_TD500, _GENERATED = (
    Stage(name, "core_text/cpu_icdar2015.yaml", _LONG_LINES | long_lines.datasets(name))
    for name in ("msra_td500", "generated")
)
(_DEGRADED,), (_DENSE,) = _configs("east_contrast", "degraded_no_contrast"), _own_configs("dense")
_CHOOSING = Damage("VAL", 100, (2,))
_MIXES = "blur grey blur_grey jitter_blur jitter_grey jitter_blur_grey"
ABLATIONS = {
    "relation": replace(
        _around_core("base vrm core core_as_released"),
        stages=_CORE_STAGES | {"cpu": (*_CORE_STAGES["cpu"], _TD500)},
        studies=(("clustering", "icdar2015"), ("clustering", "msra_td500")),
    ),
    "joining": replace(
        _around_core("base core"),
        stages={"cpu": (*_CORE_STAGES["cpu"], _TD500, _GENERATED)},
        studies=(("joining", "msra_td500"), ("joining", "generated")),
    ),
    "beta": _around_core("core beta_0.5 beta_0.6 beta_0.8 beta_0.9"),
    "tau": _around_core("core tau_0.01 tau_0.05 tau_0.1 tau_0.3 tau_0.4 tau_0.5"),
    "lambda": _around_core("core lambda_0.001 lambda_0.1 lambda_1.0"),
    "contrast": Ablation(
        _EAST,
        (*_configs("east_contrast", "no_contrast"), _EAST, _DEGRADED, _DENSE),
        _EAST_STAGES,
        (_CHOOSING, Damage("TEST", 100, STRENGTHS)),
        further_controls=(_DEGRADED,),
    ),
    "dense": Ablation(
        _EAST,
        (
            _DEGRADED,
            _DENSE,
            *_own_configs("dense_half_as_often dense_towards_clean dense_agreement"),
        ),
        _EAST_STAGES,
        (_CHOOSING,),
    ),
    "geometry": Ablation(
        _EAST, (_EAST, *_configs("east_contrast", "jitter_crop jitter_flip")), _EAST_STAGES
    ),
    "augmentation": Ablation(_EAST, (_EAST, *_configs("east_contrast", _MIXES)), _EAST_STAGES),
}
