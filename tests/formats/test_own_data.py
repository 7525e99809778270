import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks

from tests.layouts import listing, write_benchmark
from tests.samples import QUAD, box, iou, turned, write
from textdet.errors import TextdetError
from textdet.formats.datasets import load_dataset
from textdet.formats.images import read_image
from textdet.formats.records import ImageRecord
from textdet.formats.writers import write_results

WORD, LINE, SIZE = box(10, 10, 50, 30, text="a"), f"{QUAD},a", (64, 48)


def paired(source):
    return {r.name: r.image_path and r.image_path.name for r in load_dataset(source).records}


def labelme(shapes, **fields):
    return json.dumps({"shapes": shapes, **fields})


def test_pairing_is_by_name_and_what_is_missing_is_named(tmp_path, textdet):
    images = dict.fromkeys(["1.JPG", "2.jpg", "3.png", "shop front.v2.jpg"], SIZE)
    write(
        tmp_path,
        images | dict.fromkeys(["gt_1.txt", "3.txt", "4.txt", "gt_shop front.v2.txt"], LINE),
    )
    assert paired(tmp_path) == {
        "1": "1.JPG",
        "3": "3.png",
        "4": None,
        "shop front.v2": "shop front.v2.jpg",
    }
    out = textdet("inspect", tmp_path).out
    assert "2.jpg: image with no label file" in out
    assert "4: labels with no image" in out


def test_equal_names_in_different_folders_keep_to_their_own(tmp_path):
    for split in "train", "val":
        write(tmp_path, {f"{split}/images/1.jpg": SIZE, f"{split}/labels/1.txt": LINE})
    assert [r.image_path.parts[-3] for r in load_dataset(tmp_path).records] == ["train", "val"]
    assert (
        load_dataset(tmp_path / "val/labels").records[0].image_path == tmp_path / "val/images/1.jpg"
    )


@pytest.mark.parametrize(
    ("tool", "file"), [("coco", "x.json"), ("mmocr", "x.json"), ("paddleocr", "Label.txt")]
)
@pytest.mark.parametrize("hint", ["photos/a.jpg", "set/photos/a.jpg", "C:\\old\\a.jpg"])
def test_a_listing_finds_its_images(tmp_path, tool, file, hint):
    files = {
        file: listing(tool, {hint: [WORD]}),
        "photos/a.jpg": SIZE,
        "README.txt": "Our shop signs",
    }
    folder = write(tmp_path / "set", files)
    assert paired(folder) == paired(folder / file) == {"a": "a.jpg"}


@pytest.mark.parametrize(
    ("labels", "files", "image"),
    [
        ("labels/val", {"labels/val/a.txt": LINE, "images/val/a.jpg": SIZE}, "images/val/a.jpg"),
        (
            "annotations/val.json",
            {"annotations/val.json": listing("coco", {"a.jpg": []}), "images/val/a.jpg": SIZE},
            "images/val/a.jpg",
        ),
        ("x.json", {"x.json": listing("coco", {"val/a.jpg": []})}, None),
        (
            "set",
            {"set/caf\u00e9.txt": LINE, "set/cafe\u0301.jpg": SIZE, "set/classes.txt": "text"},
            "set/cafe\u0301.jpg",
        ),
    ],
)
def test_labels_never_take_another_splits_image(tmp_path, labels, files, image):
    write(tmp_path, files | {"images/train/a.jpg": SIZE})
    (record,) = load_dataset(tmp_path / labels).records
    assert record.image_path == (image and tmp_path / image)


def test_a_zip_takes_no_images_from_beside_it(tmp_path):
    write(tmp_path, {"train_images/a.jpg": SIZE})
    with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
        archive.writestr("a.txt", LINE)
    assert paired(tmp_path / "test.zip") == {"a": None}


def test_cvat_attributes(tmp_path):
    entry = {
        "image_id": 1,
        "segmentation": [],
        "bbox": [100, 100, 200, 30],
        "attributes": {"rotation": 30.0, "ignore": True},
    }
    content = {"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [entry]}
    (found,) = load_dataset(write(tmp_path, {"a.json": json.dumps(content)})).records[0].instances
    assert found.ignored
    assert iou(found.polygon, turned(200, 115, 200, 30, 30)) > 0.999


def test_files_of_no_known_format_are_named(tmp_path):
    dataset = load_dataset(write(tmp_path, {"a.txt": LINE, "b.json": "{}"}))
    assert [problem.place for problem in dataset.problems] == [str(tmp_path / "b.json")]
    write(tmp_path, {"c.xml": "<annotations><image><polygon/></image></annotations>"})
    with pytest.raises(TextdetError, match="expected CTW1500's XML"):
        load_dataset(tmp_path / "c.xml")


def test_two_sets_or_two_formats_in_a_folder_are_refused(tmp_path):
    coco = listing("coco", {"a.jpg": [WORD]})
    with pytest.raises(TextdetError, match=r"test\.json and .*train\.json are two sets"):
        load_dataset(write(tmp_path / "sets", {"train.json": coco, "test.json": coco}))
    folder = write(tmp_path / "formats", {"all.json": coco, "gt_a.txt": LINE})
    with pytest.raises(TextdetError, match="coco and icdar2015 labels; choose one with --format"):
        load_dataset(folder, option="--format")
    assert load_dataset(folder, label_format="coco").format == "coco"


def test_a_yaml_file_says_what_the_content_cannot(tmp_path):
    settings = (
        "labels: x\nimages: y\nformat: polygons\nprotocol: deteval\nshape: curved\nframe: stored"
    )
    write(
        tmp_path,
        {
            "x/a.txt": LINE,
            "y/a.jpg": SIZE,
            "set.yaml": settings,
            "typo.yaml": "labels: x\nimage: y",
        },
    )
    dataset = load_dataset(tmp_path / "set.yaml")
    assert (dataset.format, dataset.protocol, dataset.curved) == ("polygons", "deteval", True)
    assert (dataset.records[0].image_path.name, dataset.records[0].upright) == ("a.jpg", False)
    with pytest.raises(TextdetError, match="'image'; expected one of labels, images"):
        load_dataset(tmp_path / "typo.yaml")


def test_every_kind_of_coco_segmentation(tmp_path):
    mask = np.zeros((48, 64), dtype=np.uint8, order="F")
    mask[10:30, 10:50] = mask[45, 60] = 1
    packed = {"size": [48, 64], "counts": coco_masks.encode(mask)["counts"].decode()}
    plain = {"size": [48, 64], "counts": [490, *[20, 28] * 39, 20, 690]}
    halves = [box(x, 10, x + 15, 30).polygon.ravel().tolist() for x in (10, 35)]
    entries = [
        *({"segmentation": each} for each in (packed, plain, halves)),
        {"bbox": [10, 10, 40, 20]},
    ]
    content = {
        "images": [{"id": 7, "file_name": "a.jpg"}],
        "annotations": [e | {"image_id": 7} for e in entries],
    }
    (record,) = load_dataset(write(tmp_path, {"a.json": json.dumps(content)})).records
    assert [iou(each.polygon, WORD.polygon) for each in record.instances] == pytest.approx([1] * 4)


def test_labelme_rectangles_and_two_point_lines(tmp_path):
    shapes = [
        {"label": label, "shape_type": kind, "points": [[50, 30], [10, 10]]}
        for label, kind in (("a", "rectangle"), ("###", "rectangle"), ("a", "line"))
    ]
    dataset = load_dataset(write(tmp_path, {"a.json": labelme(shapes)}))
    assert [each.ignored for each in dataset.records[0].instances] == [False, True, True]
    assert np.array_equal(dataset.records[0].instances[0].polygon, WORD.polygon)
    assert [problem.place[-7:] for problem in dataset.problems] == ["shape 3"]


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1)])
def test_labels_land_on_the_text_of_a_turned_jpeg(tmp_path, benchmark_root, orientation, turns):
    def save(path, pixels):
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(pixels).save(path, exif=exif)

    marked = np.full((80, 120, 3), 255, dtype=np.uint8)
    marked[10:30, 10:50] = 0
    own = write(tmp_path / "own", {"a.json": labelme([{"points": WORD.polygon.tolist()}])})
    save(own / "a.jpg", np.rot90(marked, turns))
    write_benchmark(benchmark_root, "icdar2015_test", 1)
    write(benchmark_root, {"icdar2015/Challenge4_Test_Task1_GT/gt_img_1.txt": LINE})
    save(benchmark_root / "icdar2015/ch4_test_images/img_1.jpg", marked)
    for source in own, "icdar2015_test":
        (record,) = load_dataset(source).records
        assert record.size == (120, 80)
        assert record.read_image()[12:28, 12:48].max() < 40


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_an_image_that_was_cut_short_is_left_out_and_one_with_a_trailer_is_not(tmp_path, suffix):
    whole = (write(tmp_path, {f"a.{suffix}": SIZE}) / f"a.{suffix}").read_bytes()
    images = {f"b.{suffix}": whole[:-40], f"c.{suffix}": whole + b"a phone's video"}
    dataset = load_dataset(write(tmp_path, images | {f"{name}.txt": QUAD for name in "abc"}))
    assert [bool(record.image_path) for record in dataset.records] == [True, False, True]
    assert "truncated" in dataset.problems[0].place


def test_what_textdet_leaves_among_images_is_neither_labels_nor_images(tmp_path, textdet):
    write(tmp_path, {"a.jpg": SIZE, "b.jpg": b"no image"})
    write_results(tmp_path / "detections.json", [ImageRecord("a", [WORD])])
    textdet("inspect", tmp_path, "--draw", tmp_path / "drawn")
    dataset = load_dataset(tmp_path)
    assert not dataset.labelled and len(list(tmp_path.glob("drawn/*"))) == 1
    assert [record.image_path for record in dataset.records] == [tmp_path / "a.jpg", None]


def test_labels_for_another_size_of_the_image_are_left_out(tmp_path):
    content = labelme([{"points": WORD.polygon.tolist()}], imageWidth=128, imageHeight=96)
    dataset = load_dataset(write(tmp_path, {"a.json": content, "a.jpg": SIZE}))
    assert dataset.records[0].image_path is None
    assert "another size" in dataset.problems[0].fault


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("L", "jpg"),
        ("I;16", "png"),
        ("I;16", "tif"),
        ("P", "png"),
        ("RGBA", "png"),
        ("CMYK", "jpg"),
        ("P", "gif"),
        ("RGB", "webp"),
    ],
)
def test_images_read_as_a_person_sees_them(tmp_path, mode, suffix):
    grey = np.full((32, 32), 255, dtype=np.uint8)
    grey[:, 16:] = 102
    if mode == "I;16":
        image = Image.fromarray(grey.astype(np.uint16) * 257)
    elif mode == "RGBA":
        image = Image.fromarray(np.dstack([np.zeros((32, 32, 3), np.uint8), 255 - grey]))
    else:
        image = Image.fromarray(grey).convert(mode)
    image.save(tmp_path / f"a.{suffix}")
    pixels = read_image(tmp_path / f"a.{suffix}")
    assert pixels.shape == (32, 32, 3)
    assert np.abs(pixels.astype(int) - grey[..., None]).mean() < 3
