import pytest
import yaml

from tests.samples import box, write
from textdet.formats.datasets import load_dataset
from textdet.formats.records import ImageRecord
from textdet.inference.drawing import save_pictures


def test_synth_is_seeded_and_overwrites_nothing(tmp_path, textdet):
    def generate(name, seed):
        assert textdet("synth", tmp_path / name, "--count", 2, "--seed", seed).status == 0
        return [path.read_bytes() for path in sorted((tmp_path / name).iterdir())]

    assert generate("a", 1) == generate("b", 1) != generate("c", 2)
    assert "is not empty" in textdet("synth", tmp_path / "a").err


@pytest.mark.parametrize(("options", "shape"), [([], "quadrangle"), (["--curved"], "curved")])
def test_inspect_describes_and_draws_generated_data(tmp_path, textdet, options, shape):
    textdet("synth", tmp_path / "set", "--count", 5, *options)
    found = textdet("inspect", tmp_path / "set", "--json", "--draw", tmp_path / "drawn").json()
    assert (found["images"], found["image_files"], found["shape"], found["problems"]) == (
        5,
        5,
        shape,
        [],
    )
    assert sum(found["histograms"]["size"].values()) == found["instances"] > 5
    assert len(list((tmp_path / "drawn").iterdir())) == 5

    text = textdet("inspect", tmp_path / "set").out
    pasted = yaml.safe_load(text[text.index("MODEL:") : text.index("Problems")])["MODEL"][
        "ANCHOR_GENERATOR"
    ]
    assert pasted["ASPECT_RATIOS"] == [found["anchors"]["fitted"]["aspect_ratios"]]
    assert len(pasted["SIZES"]) == 5


def test_drawing_never_replaces_the_images_themselves(tmp_path, textdet):
    textdet("synth", tmp_path, "--count", 1)
    before = load_dataset(tmp_path).records[0].image_path.read_bytes()
    assert textdet("inspect", tmp_path, "--draw", tmp_path).status == 0
    assert (tmp_path / "img_1.jpg").read_bytes() == before
    assert load_dataset(tmp_path).records[0].image_path == tmp_path / "img_1.jpg"


def test_pictures_stay_in_their_folder_whatever_the_name(tmp_path):
    write(tmp_path, {"a.png": (32, 32)})
    save_pictures(
        tmp_path / "out/drawn", [ImageRecord("../up", [box(1, 1, 9, 9)], tmp_path / "a.png")]
    )
    assert [path.relative_to(tmp_path).parts[:2] for path in tmp_path.rglob("*.jpg")] == [
        ("out", "drawn")
    ]
