"""Names that users type, apart from their code so that `--help` imports nothing heavy."""

from collections.abc import Collection

from textdet.errors import TextdetError

PROTOCOLS = ("iou", "icdar13", "deteval", "totaltext", "td500")
STRENGTHS = (1, 2, 3)  # of each of `textdet.degradations`

# One instance a line, one file an image.
LINE_FORMATS = (
    "icdar2013",
    "icdar2015",
    "mlt",
    "ctw1500_v1",
    "ctw1500_v2",
    "td500",
    "polygons",
    "polygons_yx",
)
FORMATS = (
    *LINE_FORMATS,
    "ctw1500_xml",
    "totaltext",
    "totaltext_mat",
    "coco",
    "mmocr",
    "paddleocr",
    "labelme",
    "textdet",
)


def check_choice(setting: str, value: object, allowed: Collection[str]) -> None:
    if value not in tuple(allowed):
        raise TextdetError(f"{setting} is {value!r}; expected one of {', '.join(allowed)}")
