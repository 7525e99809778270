from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from tests.samples import QUAD, seeds, write
from textdet.formats.datasets import load_dataset
from textdet.geometry.polygons import signed_area, to_shapes
from textdet.synth.fonts import fonts_by_script
from textdet.synth.lettering import Style, set_block
from textdet.synth.placement import Placement
from textdet.synth.scenes import generate_scene
from textdet.synth.scripts import LATIN, SCRIPTS
from textdet.synth.settings import VARIED

SMALL = replace(VARIED, width=320, height=256, max_texts=6, curved_share=0.3)


@pytest.mark.parametrize("tilt", [0, 0.3 - 0.2j])
@pytest.mark.parametrize("arc", [0, 2, -2])
def test_the_outline_is_where_the_ink_lands(arc, tilt):
    placement, ink = Placement((48, 300), 250 + 250j, 0.5, arc, tilt), np.zeros((10, 40), np.uint8)
    ink[:, 20:] = 255
    inked = placement.warp(ink, slice(0, 500), slice(0, 500)) > 127
    outline = placement.outlines([0.5, 0, 1, 1])[0].round().astype(int)
    outlined = cv2.fillPoly(np.zeros((500, 500), np.uint8), [outline], 1) > 0
    assert (inked & outlined).sum() / (inked | outlined).sum() > 0.9


@pytest.mark.parametrize(
    ("line_labels", "texts"), [(False, ["go", "HOME", "x1"]), (True, ["go HOME", "x1"])]
)
def test_labels_hold_all_the_ink_with_an_even_margin(line_labels, texts):
    block = set_block(
        [["go", "HOME"], ["x1"]], Style(None, 48, centred=True), line_labels=line_labels
    )
    assert [text for text, _ in block.labels] == texts
    for _, (x0, y0, x1, y1) in block.labels:
        x, y, width, height = cv2.boundingRect(block.ink[y0:y1, x0:x1])
        assert all(gap == 4 for gap in (x, y, x1 - x0 - x - width, y1 - y0 - y - height))
        block.ink[y0:y1, x0:x1] = 0
    assert not block.ink.any()


@given(seeds)
def test_varied_labels_are_valid_polygons_inside_the_image(seed):
    image, instances = generate_scene(SMALL, np.random.default_rng(seed))
    polygons = [each.polygon for each in instances]
    assert image.shape == (256, 320, 3) and image.dtype == np.uint8
    assert all(signed_area(each) > 0 and shapely.Polygon(each).is_valid for each in polygons)
    assert shapely.box(0, 0, 320, 256).contains(to_shapes(polygons)).all()


@given(st.sampled_from(SCRIPTS), seeds)
def test_every_script_makes_printable_words(script, seed):
    word = script.make_word(np.random.default_rng(seed))
    assert word and word.isprintable() and " " not in word


def test_fonts_serve_only_the_scripts_that_they_have(tmp_path, textdet):
    write(tmp_path, {"good/a.otf": ImageFont.load_default(10).font_bytes, "bad/a.ttf": "no font"})
    assert fonts_by_script((tmp_path / "good/a.otf",)) == {LATIN: [tmp_path / "good/a.otf"]}
    assert (
        "a.ttf: cannot be read"
        in textdet("synth", tmp_path / "set", "--fonts", tmp_path / "bad").err
    )


def test_a_background_keeps_its_own_text_or_ignores_it(tmp_path, textdet):
    write(tmp_path / "photos", {"a.jpg": (256, 256), "gt_a.txt": f"{QUAD},kept"})
    for side, ignored in (256, False), (128, True):
        folder = tmp_path / str(side)
        textdet(
            "synth",
            folder,
            "--count",
            1,
            "--size",
            side,
            side,
            "--backgrounds",
            tmp_path / "photos",
        )
        own, *added = load_dataset(folder).records[0].instances
        assert (own.ignored, own.polygon.max()) == (ignored, 50 * side / 256)
        assert (
            added
            and not shapely.intersects(
                *map(to_shapes, ([own.polygon], [each.polygon for each in added]))
            ).any()
        )
    assert "scored on" in textdet("synth", tmp_path / "x", "--backgrounds", "icdar2015_test").err


@pytest.mark.parametrize("options", [[], ["--curved", "--labels", "word"], ["--labels", "line"]])
def test_varied_sets_read_back(tmp_path, textdet, options):
    textdet("synth", tmp_path, "--varied", "--count", 8, "--size", 480, 320, *options)
    dataset = load_dataset(tmp_path)
    written = sum(len(path.read_text().splitlines()) for path in tmp_path.glob("*.txt"))
    assert sum(len(record.instances) for record in dataset.records) == written
    assert not dataset.problems
