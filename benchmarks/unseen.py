"""How a model does on what it was not trained on: MSRA-TD500, a printed page, bent words."""

import argparse
import textwrap
from dataclasses import replace
from pydoc_data.topics import topics

import numpy as np
import shapely
from PIL import Image, ImageDraw

from textdet import Detector
from textdet.formats.datasets import load_dataset
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Shapes, box_polygon, to_shapes
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise
from textdet.synth.fonts import load_font
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import CURVED_LINES
from textdet.tables import Table

A4, MARGIN, FONT_SIZE, LINE_PITCH = (2480, 3508), 240, 46, 62  # 11 points at 300 dpi
BENT_SCENES, SEED = 100, 2001


def printed_page() -> tuple[Image.Image, list[TextInstance]]:
    """English prose in Pillow's own font, with each word's label tight around its ink."""
    page, font, words = Image.new("L", A4, "white"), load_font(None, FONT_SIZE), []
    prose = " ".join(word for word in topics["objects"].split() if word.rstrip(",.").isalpha())
    lines = textwrap.wrap(f"{prose} {prose}", 85)
    for top, line in zip(range(MARGIN, A4[1] - MARGIN, LINE_PITCH), lines, strict=False):
        pen = float(MARGIN)
        for word in line.split():
            ImageDraw.Draw(page).text((pen, top), word, "black", font)
            x0, y0, x1, y1 = font.getbbox(word)
            words.append(TextInstance(box_polygon(pen + x0, top + y0, pen + x1, top + y1)))
            pen += font.getlength(f"{word} ")
    return page, words


def bent_words(detector: Detector) -> list[Scene]:
    """Single words on arcs of up to 150 degrees, in Pillow's own font."""
    settings = replace(CURVED_LINES, words_per_line=(1, 1), line_labels=False)
    made = (generate_scene(settings, np.random.default_rng([SEED, n])) for n in range(BENT_SCENES))
    return [Scene(words, detector(image).instances) for image, words in made]


def half_covered(shapes: Shapes, cover: Shapes) -> list[bool]:
    shared = shapely.area(shapely.intersection(shapes, shapely.union_all(cover)))
    return (shared >= shapely.area(shapes) / 2).tolist()


def measure(detector: Detector, photos: str) -> Table:
    covered, on_text = [], []
    for record in load_dataset(photos).records:
        found = to_shapes(detector(record.read_image()).polygons)
        lines = to_shapes([each.polygon for each in record.instances])
        covered += half_covered(lines[[not each.ignored for each in record.instances]], found)
        on_text += half_covered(found, lines)
    page, words = printed_page()
    hmean = summarise([Scene(words, detector(page).instances)])["hmean"]
    bent = summarise(bent_words(detector))
    rows = [
        (f"{photos}: lines at least half covered", len(covered), float(np.mean(covered))),
        (f"{photos}: detections at least half on text", len(on_text), float(np.mean(on_text))),
        ("a 300 dpi page: Hmean", len(words), hmean),
        ("generated curved words: Hmean", bent["truths"], bent["hmean"]),
    ]
    return Table(f"At the threshold {detector.threshold:g}", ("Measure", "Of", "Result"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a bundled model's name, or a file")
    parser.add_argument("--photos", default="msra_td500_train", help="a dataset's name or path")
    options = parser.parse_args()
    print(measure(Detector(options.model), options.photos))
