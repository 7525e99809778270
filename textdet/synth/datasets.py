"""Folders of generated images with ICDAR-style labels, and the sets that configs name."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import trange

from textdet.errors import TextdetError
from textdet.synth.scenes import SceneSettings, generate_scene

_CURVED = SceneSettings(curved=True, text_heights=(16, 34), max_texts=6)

# Name -> settings, number of images, seed. The seeds differ, so no two sets share an image.
GENERATED = {
    "synth_train": (SceneSettings(), 500, 1001),
    "synth_val": (SceneSettings(), 30, 1002),
    "synth_test": (SceneSettings(), 60, 1003),
    "synth_curved_train": (_CURVED, 2000, 1004),
    "synth_curved_val": (_CURVED, 50, 1005),
    "synth_curved_test": (_CURVED, 200, 1006),
}


def write_dataset(folder: Path, settings: SceneSettings, count: int, seed: int) -> None:
    """`img_N.jpg` beside `gt_img_N.txt`. Each image depends only on the seed and its number."""
    if folder.exists() and any(folder.iterdir()):
        raise TextdetError(f"{folder} is not empty; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    for number in trange(1, count + 1, unit="image", leave=False, disable=None):
        image, instances = generate_scene(settings, np.random.default_rng([seed, number]))
        Image.fromarray(image).save(folder / f"img_{number}.jpg", quality=90)
        lines = (
            ",".join([*(str(round(value)) for value in each.polygon.flat), f"{each.text}\n"])
            for each in instances
        )
        (folder / f"gt_img_{number}.txt").write_text("".join(lines), encoding="utf-8")


def ensure_generated(name: str, folder: Path) -> None:
    """Write one of `GENERATED`, unless it is there. It appears whole or not at all."""
    if not folder.exists():
        partial = folder.with_name(f".{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        write_dataset(partial, *GENERATED[name])
        partial.rename(folder)
