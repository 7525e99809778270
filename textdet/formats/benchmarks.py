"""The public benchmarks by name, in the layouts that they are downloaded in."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from textdet.errors import TextdetError

_RRC = "https://rrc.cvc.uab.es"
_CTW = "https://github.com/Yuliang-Liu/Curve-Text-Detector"


@dataclass(frozen=True)
class Part:
    """Patterns of paths below the benchmark's folder, at any depth."""

    images: str
    labels: tuple[tuple[str, str], ...]  # alternatives, each with its format; none if unlabelled


@dataclass(frozen=True)
class Benchmark:
    folder: str
    origin: str
    parts: tuple[Part, ...]
    protocol: str = "iou"
    curved: bool = False
    # For benchmarks with no validation set: every n-th image, or the last n-th if negative.
    validation_step: int = 10
    split: str = "all"  # or "train" or "val", of that division

    @property
    def root(self) -> Path:
        return Path(os.environ.get("DETECTRON2_DATASETS", "datasets")).expanduser() / self.folder

    def chosen(self, count: int) -> list[int]:
        """Which of the images, in name order, are in this split."""
        step = self.validation_step
        validation = range(count)[::step] if step > 0 else range(count)[count // step :]
        return [
            index
            for index in range(count)
            if self.split == "all" or (index in validation) == (self.split == "val")
        ]

    def find(self, pattern: str) -> list[Path]:
        """The shallowest matches: unzipping often adds a folder, or two."""
        for depth in range(4):
            matches = self.root.glob("*/" * depth + pattern, case_sensitive=False)
            if found := sorted(path for path in matches if "__MACOSX" not in path.parts):
                return found
        return []

    def find_images(self, part: Part) -> list[Path]:
        return self.find(f"{part.images}/") if part.images else [self.root]

    def find_labels(self, part: Part) -> tuple[list[Path], str]:
        for pattern, label_format in part.labels:
            if (
                found := self.find(f"{pattern}/")
                or self.find(pattern)
                or self.find(f"{pattern}.zip")
            ):
                return found, label_format
        raise self.missing(part.labels[0][0])

    def missing(self, pattern: str) -> TextdetError:
        paths = (
            path for part in self.parts for path in (part.images, *(p for p, _ in part.labels[:1]))
        )
        layout = "".join(f"\n  {self.root / path}" for path in dict.fromkeys(paths))
        return TextdetError(
            f"there is no {pattern} in {self.root}. Download the dataset from {self.origin} and "
            f"unzip it as:{layout}\nDETECTRON2_DATASETS names the folder that holds {self.folder}."
        )


def _part(images: str, labels: str, label_format: str) -> Part:
    return Part(images, ((labels, label_format),))


def _splits(name: str, training: Benchmark, test: Part | None) -> dict[str, Benchmark]:
    splits = {
        f"{name}_train": replace(training, split="train"),
        f"{name}_val": replace(training, split="val"),
        f"{name}_trainval": training,
    }
    return splits | ({f"{name}_test": replace(training, parts=(test,))} if test else {})


def _icdar2013(split: str) -> Part:
    return _part(f"Challenge2_{split}_Task12_Images", f"Challenge2_{split}_Task1_GT", "icdar2013")


def _mlt(split: str, images: str) -> Part:
    return _part(images, f"ch8_{split}_localization_transcription_gt_v2", "mlt")


def _ctw_v1(split: str) -> Part:
    return _part(f"{split}/text_image", f"{split}/text_label_curve", "ctw1500_v1")


def _totaltext(split: str) -> Part:
    labels = tuple(
        (f"{folder}poly_gt_*.{suffix}", label_format)
        for folder in (f"{split}/", "")
        for suffix, label_format in (("txt", "totaltext"), ("mat", "totaltext_mat"))
    )
    return Part(f"Images/{split}", labels)


_IC15_TRAINING = _part(
    "ch4_training_images", "ch4_training_localization_transcription_gt", "icdar2015"
)
_MLT_TRAINING = _mlt("training", "ch8_training_images*")
_MLT_VALIDATION = _mlt("validation", "ch8_validation_images")
_MLT = Benchmark("mlt2017", f"{_RRC}/?ch=8", ())
_CTW_V2_TEST = (("000[0-9][0-9][0-9][0-9].txt", "ctw1500_v2"), ("gt_ctw1500", "ctw1500_v2"))

BENCHMARKS: dict[str, Benchmark] = {
    **_splits(
        "icdar2013",
        Benchmark("icdar2013", f"{_RRC}/?ch=2", (_icdar2013("Training"),), "icdar13"),
        _icdar2013("Test"),
    ),
    **_splits(
        "icdar2015",
        Benchmark("icdar2015", f"{_RRC}/?ch=4", (_IC15_TRAINING,), validation_step=-10),
        _part("ch4_test_images", "Challenge4_Test_Task1_GT", "icdar2015"),
    ),
    "mlt2017_train": replace(_MLT, parts=(_MLT_TRAINING,)),
    "mlt2017_val": replace(_MLT, parts=(_MLT_VALIDATION,)),
    "mlt2017_trainval": replace(_MLT, parts=(_MLT_TRAINING, _MLT_VALIDATION)),
    "mlt2017_test": replace(_MLT, parts=(Part("ch8_test_images", ()),)),
    **_splits(
        "ctw1500_v1", Benchmark("ctw1500", _CTW, (_ctw_v1("train"),), curved=True), _ctw_v1("test")
    ),
    **_splits(
        "ctw1500_v2",
        Benchmark(
            "ctw1500",
            _CTW,
            (_part("train_images", "ctw1500_train_labels", "ctw1500_xml"),),
            curved=True,
        ),
        Part("test_images", _CTW_V2_TEST),
    ),
    **_splits(
        "totaltext",
        Benchmark(
            "totaltext",
            "https://github.com/cs-chan/Total-Text-Dataset",
            (_totaltext("Train"),),
            "totaltext",
            curved=True,
        ),
        _totaltext("Test"),
    ),
    **_splits(
        "msra_td500",
        Benchmark(
            "msra_td500",
            "the IAPR TC11 site (iapr-tc11.org)",
            (_part("train", "train", "td500"),),
            "td500",
            validation_step=6,
        ),
        _part("test", "test", "td500"),
    ),
    **_splits(
        "hust_tr400",
        Benchmark(
            "hust_tr400",
            "its authors' page (Yao, Bai and Liu, 2014)",
            (_part("", "*.gt", "td500"),),
            "td500",
        ),
        None,
    ),
}
