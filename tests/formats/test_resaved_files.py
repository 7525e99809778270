"""Each format's sample, saved again as editors and other programs do."""

import json
import re
from dataclasses import replace

import pytest

from tests.layouts import SPELLINGS, listing, scenes_for
from tests.samples import contents, write
from textdet.choices import FORMATS
from textdet.errors import TextdetError
from textdet.formats.datasets import load_dataset

LISTINGS = ("coco", "mmocr", "paddleocr")
SUFFIXES = {"ctw1500_xml": "xml", "labelme": "json", "coco": "json", "mmocr": "json"}
NAMES = [*(name for name in SPELLINGS if name in FORMATS and name != "totaltext_mat"), *LISTINGS]


def sample(name, word="open"):
    ((_, instances),) = scenes_for(name, 1, seed=3)
    instances = [each if each.ignored else replace(each, text=word) for each in instances]
    text = listing(name, {"a.jpg": instances}) if name in LISTINGS else SPELLINGS[name](instances)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def read(folder, name, content):
    dataset = load_dataset(write(folder, {f"a.{SUFFIXES.get(name, 'txt')}": content}))
    assert dataset.format == name
    return contents(dataset)


@pytest.mark.parametrize("name", NAMES)
def test_variants_read_the_same(tmp_path, name):
    text = sample(name)
    variants = [
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        "\n" + text.replace("\n", "  \n\n"),
        text.strip(),
        text.replace(",", " ,  "),
        sample(name, "出口 مخرج খোলা"),
    ]
    if SUFFIXES.get(name) == "json":
        variants.append(json.dumps(json.loads(text, object_pairs_hook=lambda p: dict(p[::-1]))))
    clean = read(tmp_path, name, text)
    assert len(clean["a"]) >= 2
    for variant in variants:
        assert read(tmp_path, name, variant) == clean


@pytest.mark.parametrize("name", NAMES)
def test_damage_is_named(tmp_path, name):
    text = sample(name)
    with pytest.raises(TextdetError, match=r"a\.\w+:1: not UTF-8"):
        read(tmp_path, name, text.encode("utf-16"))
    coordinates = list(re.finditer(r"(?<![\w.-])\d{2,3}(?=[, .])", text))
    start = coordinates[len(coordinates) // 2].start()
    with pytest.raises(TextdetError, match=r"a\.\w+(:\d+|, box \d+)"):
        read(tmp_path, name, f"{text[:start]}x{text[start:]}")
