import shutil

import pytest

from tests.layouts import LAYOUTS, write_benchmark
from tests.samples import contents, iou
from textdet.errors import TextdetError
from textdet.formats.benchmarks import BENCHMARKS
from textdet.formats.datasets import load_dataset

PROTOCOLS = {"icdar2013": "icdar13", "totaltext": "totaltext", "msra": "td500", "hust": "td500"}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    root = tmp_path_factory.mktemp("datasets")
    return root, {name: write_benchmark(root, name) for name in LAYOUTS}


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "mlt2017_test"])
def test_each_layout_reads_as_it_was_written(downloads, monkeypatch, name):
    root, written = downloads
    monkeypatch.setenv("DETECTRON2_DATASETS", str(root))
    dataset = load_dataset(name)
    assert dataset.protocol == PROTOCOLS.get(name.split("_")[0], "iou")
    assert dataset.curved == name.startswith(("ctw", "total"))
    assert not dataset.problems
    for number, (record, (image, instances)) in enumerate(
        zip(dataset.records, written[name], strict=True), 1
    ):
        assert record.image_path == root / LAYOUTS[name][0].format(number)
        assert record.read_image().shape == image.shape
        for read, original in zip(record.instances, instances, strict=True):
            assert read.ignored == original.ignored
            assert iou(read.polygon, original.polygon) > (
                0.85 if dataset.protocol == "td500" else 0.999
            )


def test_every_name_loads_and_splits_do_not_overlap(downloads, monkeypatch):
    monkeypatch.setenv("DETECTRON2_DATASETS", str(downloads[0]))
    images = {name: {r.image_path for r in load_dataset(name).records} for name in BENCHMARKS}
    for family in {name.rpartition("_")[0] for name in BENCHMARKS}:
        train, val, both = (images[f"{family}_{split}"] for split in ("train", "val", "trainval"))
        assert train and val and not train & val and train | val == both
        assert not both & images.get(f"{family}_test", set())
    assert not load_dataset("mlt2017_test").labelled


def test_labels_may_stay_zipped(benchmark_root):
    write_benchmark(benchmark_root, "icdar2015_test")
    unzipped, labels = (
        load_dataset("icdar2015_test"),
        benchmark_root / "icdar2015/Challenge4_Test_Task1_GT",
    )
    shutil.make_archive(labels, "zip", labels)
    shutil.rmtree(labels)
    assert contents(load_dataset("icdar2015_test")) == contents(unzipped)


def test_a_missing_benchmark_gives_its_layout_and_origin(benchmark_root):
    with pytest.raises(
        TextdetError, match=r"(?s)rrc\.cvc\.uab\.es.*icdar2015/ch4_test_images.*DETECTRON2_DATASETS"
    ):
        load_dataset("icdar2015_test")
