"""Damaged label files either read, or give our own error with their name.

`TEXTDET_FUZZ_ROUNDS` sets how many are tried for each format.
"""

import json
import os
import random
import re
import warnings
import zipfile

import pytest

from tests.formats.test_resaved_files import NAMES, SUFFIXES, sample
from tests.layouts import SPELLINGS, scenes_for
from textdet.errors import TextdetError
from textdet.formats.labels import read_labels

ROUNDS = int(os.environ.get("TEXTDET_FUZZ_ROUNDS", "120"))
TOKENS = [
    *b',|;| |\t|\n|\r|\0|"|[|]|{|}|<|>|&|:|-|.|e|###|####|\xff|\xef\xbb\xbf|/|\\|..'.split(b"|"),
    *b"0 -1 0.5 1e9 1e308 1e999 -1e999 1e-320 nan NaN Infinity null true [] {} [[]] 000".split(),
    *(b'""', b'"\\ud800"', b'"\\u0000"', b"9" * 400, b"9" * 5000, b"[" * 3000, b"a" * 5000),
]
VALUES = [None, True, 0, -1, 1.5, 1e308, 10**400, "", ".", "a", "\0", [], {}, [[]], [0], [[0, 0]]]
QUADRANGLE = [10, 10, 50, 10, 50, 30, 10, 30]
MASK = {"size": [4, 4], "counts": [5, 2, 2, 2, 5]}
OTHER_JSON = {
    "textdet": {
        "textdet_results": 1,
        "images": [{"name": "a", "polygons": [QUADRANGLE], "scores": [0.5]}],
    },
    "mmocr_result": {"det_polygons": [QUADRANGLE], "det_scores": [0.5]},
    "coco_results": [
        {"image_id": 1, "segmentation": MASK, "score": 0.5},
        {"image_id": 1, "segmentation": {**MASK, "counts": "52203"}},
        {"image_id": 2, "bbox": [1, 2, 30, 9], "attributes": {"rotation": 20}},
    ],
    "labelme_shapes": {
        "shapes": [{"points": [[5, 5], [9, 9]], "shape_type": t} for t in ("circle", "rectangle")],
        "imagePath": "a.jpg",
        "imageWidth": 50,
        "imageHeight": 40,
    },
}


def seed_file(name, folder):
    if name in OTHER_JSON:
        return "json", json.dumps(OTHER_JSON[name]).encode()
    if name == "totaltext_mat":
        return "mat", SPELLINGS[name](scenes_for(name, 1)[0][1])
    if name == "zip":
        with zipfile.ZipFile(folder / "seed", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("gt_a.txt", sample("icdar2015"))
        return "zip", (folder / "seed").read_bytes()
    return SUFFIXES.get(name, "txt"), sample(name).encode()


def damage_bytes(content, rng):
    start = rng.randint(0, len(content))
    end, numbers = start + rng.choice([0, 1, 1, 4, 40]), list(re.finditer(rb"[\d.]+", content))
    match rng.randrange(5):
        case 0:
            return content[:start] + content[end:] * (rng.random() < 0.8)
        case 1:
            return content[:end] + content[start:]
        case 2:
            return content[:start] + rng.randbytes(1) + content[start + 1 :]
        case 3 if numbers:
            start, end = rng.choice(numbers).span()
    return content[:start] + rng.choice(TOKENS) + content[end:]


def damage_value(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.15:
        return rng.choice(VALUES)
    key, value = rng.choice(range(len(value)) if type(value) is list else list(value)), value.copy()
    value[key] = damage_value(value[key], rng)
    if rng.random() < 0.05:
        del value[key]
    return value


@pytest.mark.parametrize("name", [*NAMES, *OTHER_JSON, "totaltext_mat", "zip"])
def test_damage_gives_no_other_failure(tmp_path, name):
    suffix, whole = seed_file(name, tmp_path)
    path, refusals = tmp_path / f"labels.{suffix}", 0
    for number in range(ROUNDS):
        rng, content = random.Random(number), whole
        if suffix == "json" and number % 2:
            content = json.dumps(damage_value(json.loads(whole), rng)).encode()
        else:
            for _ in range(rng.randint(1, 3)):
                content = damage_bytes(content, rng)
        path.unlink(missing_ok=True)  # overwriting makes some file systems wait for the disk
        path.write_bytes(content)
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                read_labels([path], results=rng.random() < 0.3)
        except TextdetError as error:
            assert str(path) in str(error)
            refusals += 1
    assert 0 < refusals < ROUNDS
