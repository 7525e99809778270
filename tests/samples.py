"""Small inputs that many tests share."""

from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from PIL import Image

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import as_polygon, box_polygon, find_overlaps, to_shapes
from textdet.geometry.rotated_boxes import RotatedBoxes
from textdet.scoring.scene import Scene

REPOSITORY = Path(__file__).parent.parent
QUAD = "10,10,50,10,50,30,10,30"


def box(x0, y0, x1, y1, **fields):
    return TextInstance(box_polygon(x0, y0, x1, y1), **fields)


def turned(x, y, width, height, degrees):
    halves = np.array([[width, height] * 2]) / 2
    return as_polygon(RotatedBoxes(np.array([[x, y]]), halves, np.radians([degrees])).corners()[0])


def iou(first, second):
    return float(find_overlaps(to_shapes([first]), to_shapes([second])).iou.sum())


def write(folder, files):
    """`files` maps paths to text, bytes, or an image's width and height."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            Image.new("RGB", content, "white").save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(dataset):
    """What two readings of the same labels must share."""
    return {
        record.name: [(each.polygon.round(3).tolist(), each.ignored) for each in record.instances]
        for record in dataset.records
    }


def random_scene(seed, count=12):
    """Crowded enough for every kind of error."""
    rng = np.random.default_rng(seed)
    boxes = rng.uniform((0, 0, 20, 8, -30), (160, 100, 70, 25, 30), (rng.integers(count), 5))
    truths = [TextInstance(turned(*each), ignored=rng.random() < 0.2) for each in boxes]
    guesses = np.repeat(boxes, rng.integers(3, size=len(boxes)), axis=0)
    guesses += rng.normal(0, (5, 2, 0, 0, 3), guesses.shape)
    guesses[:, 2:4] *= rng.uniform(0.4, 1.6, (len(guesses), 2))
    return Scene(truths, [TextInstance(turned(*each), score=rng.random()) for each in guesses])


seeds = st.integers(0, 10**6)
rectangles = st.builds(
    turned,
    st.floats(100, 900),
    st.floats(100, 900),
    st.floats(5, 200),
    st.floats(5, 60),
    st.floats(-180, 180),
)
