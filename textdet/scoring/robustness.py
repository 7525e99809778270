"""How much of a detector's Hmean is left when the images are damaged."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from tqdm import tqdm

from textdet.degradations import DEGRADATIONS
from textdet.formats.images import Pixels
from textdet.formats.records import Dataset, TextInstance
from textdet.scoring.scene import Scene
from textdet.tables import Table

Condition = tuple[str, int]  # a key of DEGRADATIONS and a strength
CLEAN: Condition = ("clean", 0)


def scenes_under_damage(
    detect: Callable[[Pixels], Sequence[TextInstance]], dataset: Dataset, strengths: Sequence[int]
) -> dict[Condition, list[Scene]]:
    """Every model meets the same damage: it depends only on the image's place in the set."""
    conditions = list(product(DEGRADATIONS, strengths))
    scenes: dict[Condition, list[Scene]] = {each: [] for each in (CLEAN, *conditions)}
    for number, record in enumerate(tqdm(dataset.records, unit="image", leave=False, disable=None)):
        image = record.read_image()
        scenes[CLEAN].append(Scene(record.instances, detect(image)))
        for kind, strength in conditions:
            damaged = DEGRADATIONS[kind](image, strength, np.random.default_rng(number))
            scenes[kind, strength].append(Scene(record.instances, detect(damaged)))
    return scenes


def robustness_table(title: str, hmeans: dict[Condition, float]) -> Table:
    clean = hmeans[CLEAN]
    rows = [
        (kind, strength or None, hmean, f"{hmean / clean:.1%}" if clean else None)
        for (kind, strength), hmean in hmeans.items()
    ]
    return Table(title, ("Images", "Strength", "Hmean", "Share kept"), rows)
