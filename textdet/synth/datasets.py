"""Folders of generated images with ICDAR-style labels, and the sets that configs name."""

from pathlib import Path

import numpy as np
from tqdm import trange

from textdet.errors import TextdetError
from textdet.files import atomic_folder, write_text
from textdet.formats.images import write_jpeg
from textdet.formats.records import IGNORED_TEXT, TextInstance
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import CURVED_LINES, SceneSettings

# Name -> settings, number of images, seed. The seeds differ, so no two sets share an image.
GENERATED = {
    "synth_train": (SceneSettings(), 500, 1001),
    "synth_val": (SceneSettings(), 30, 1002),
    "synth_test": (SceneSettings(), 60, 1003),
    "synth_curved_train": (CURVED_LINES, 2000, 1004),
    "synth_curved_val": (CURVED_LINES, 50, 1005),
    "synth_curved_test": (CURVED_LINES, 200, 1006),
}


def write_dataset(folder: Path, settings: SceneSettings, count: int, seed: int) -> None:
    """`img_N.jpg` beside `gt_img_N.txt`. Each image depends only on the seed and its number."""
    if folder.exists() and any(folder.iterdir()):
        raise TextdetError(f"{folder} is not empty; choose a new folder")
    for number in trange(1, count + 1, unit="image", leave=False, disable=None):
        image, instances = generate_scene(settings, np.random.default_rng([seed, number]))
        write_jpeg(folder / f"img_{number}.jpg", image)
        write_text(folder / f"gt_img_{number}.txt", "".join(map(_label_line, instances)))


def _label_line(instance: TextInstance) -> str:
    text = IGNORED_TEXT if instance.ignored else instance.text or "text"
    return ",".join([*(str(round(value)) for value in instance.polygon.flat), f"{text}\n"])


def ensure_generated(name: str, folder: Path) -> None:
    """Write one of `GENERATED`, unless it is there. It appears whole or not at all."""
    if not folder.exists():
        with atomic_folder(folder) as partial:
            write_dataset(partial, *GENERATED[name])
