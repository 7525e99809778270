import os
from pathlib import Path
from textdet.formats.records import *
from textdet.geometry.polygons import as_polygon
def load_dataset(name):
    root = Path(os.environ["DETECTRON2_DATASETS"]) / "icdar2015"
    split = name.split("_")[1]
    images, labels = ("ch4_test_images", "Challenge4_Test_Task1_GT") if split == "test" else ("ch4_training_images", "ch4_training_localization_transcription_gt")
    records = []
    for n in {"train": range(1, 901), "val": range(901, 1001), "test": range(1, 501)}[split]:
        rows = [l.split(",", 8) for l in (root / labels / f"gt_img_{n}.txt").read_text("utf-8-sig").splitlines() if l.strip()]
        records.append(ImageRecord(f"img_{n}", [TextInstance(as_polygon([float(v) for v in r[:8]]), r[8], r[8] == "###") for r in rows], root / images / f"img_{n}.jpg", False))
    return Dataset(records, "icdar2015")
