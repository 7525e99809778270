import re
import zipfile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import box, contents, random_scene, turned, write
from textdet.formats.labels import read_labels
from textdet.formats.records import Dataset, ImageRecord, TextInstance
from textdet.formats.writers import icdar_lines, write_results, write_submission


def assert_server_accepts(line):
    """The official script's pattern, and its test for clockwise points."""
    assert re.fullmatch(r"(-?[0-9]+,){8}[0-1]\.?[0-9]*", line)
    *points, confidence = map(float, line.split(","))
    x, y = np.reshape(points, (4, 2)).T
    assert ((np.roll(x, -1) - x) * (np.roll(y, -1) + y)).sum() < 0
    assert 0 <= confidence <= 1


@given(st.floats(0.01, 80), st.floats(0.01, 30), st.floats(-180, 180), st.floats(0, 1))
def test_the_server_accepts_any_detection(width, height, degrees, score):
    found = TextInstance(turned(3, 3, width, height, degrees), score=score)
    assert_server_accepts(icdar_lines([found]).removesuffix("\r\n"))


def test_a_submission_is_flat_and_has_a_file_for_every_image(tmp_path):
    records = [
        ImageRecord("ts_img_00001", [box(1, 2, 30, 40, score=1e-9)]),
        ImageRecord("ts_img_00002", []),
    ]
    write_submission(tmp_path / "a.zip", records)
    assert zipfile.ZipFile(tmp_path / "a.zip").namelist() == [
        "res_img_00001.txt",
        "res_img_00002.txt",
    ]


def test_results_read_back_exactly(tmp_path):
    records = [
        ImageRecord(f"a/{n}" if n else "0", list(random_scene(n).detections)) for n in range(4)
    ]
    write_results(tmp_path / "a.json", records)
    read = read_labels([tmp_path / "a.json"], results=True)
    assert contents(read) == contents(Dataset(records, ""))
    assert [d.score for r in read.records for d in r.instances] == [
        d.score for r in records for d in r.instances
    ]


def test_results_of_format_version_1_still_open(tmp_path):
    stored = """{"textdet_results": 1, "images": [
        {"name": "a", "polygons": [[[1, 2], [9, 2], [9, 5], [1, 5]]], "scores": [0.5]}]}"""
    (found,) = read_labels([write(tmp_path, {"a.json": stored})], results=True).records[0].instances
    assert (found.polygon.tolist(), found.score) == (box(1, 2, 9, 5).polygon.tolist(), 0.5)
