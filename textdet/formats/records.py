"""What every reader gives: text instances, grouped by image."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from textdet.errors import TextdetError
from textdet.formats.images import Pixels, read_image
from textdet.geometry.polygons import Polygon

IGNORED_TEXT = "###"


@dataclass(frozen=True, slots=True, eq=False)
class TextInstance:
    """One labelled or detected word or line."""

    polygon: Polygon
    text: str = ""
    ignored: bool = False
    score: float | None = None
    script: str | None = None
    place: str = ""  # the file and line that it was read from


@dataclass(frozen=True, eq=False)
class ImageRecord:
    name: str  # what pairs labels, results and the image: its path in the set, with no extension
    instances: list[TextInstance]
    image_path: Path | None = None
    upright: bool = True  # polygons mean the picture after its EXIF rotation, not the stored pixels
    size: tuple[int, int] | None = None  # width and height, in that frame
    image_hint: str | None = None  # the image's path as the labels spell it
    image_id: int | str | None = None  # COCO's
    shared_folders: str = ""  # what `name` leaves out, since the whole set has it

    @property
    def full_name(self) -> str:
        return self.shared_folders + self.name

    def read_image(self) -> Pixels:
        if self.image_path is None:
            raise TextdetError(f"no image was found for the labels of {self.name}")
        return read_image(self.image_path, upright=self.upright)


class Problem(NamedTuple):
    """A label that was repaired or set aside."""

    place: str
    fault: str


@dataclass(frozen=True, eq=False)
class Dataset:
    records: list[ImageRecord]
    format: str
    protocol: str = "iou"
    curved: bool = False
    labelled: bool = True
    problems: list[Problem] = field(default_factory=list)
