"""The work of `textdet detect`: every input through a detector, into a folder of results."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from textdet.errors import TextdetError
from textdet.formats.images import DRAWING_SUFFIX, write_jpeg
from textdet.formats.label_writers import labelme_path, write_coco, write_labelme
from textdet.formats.records import ImageRecord
from textdet.formats.writers import write_icdar, write_results
from textdet.inference.detector import Detector
from textdet.inference.drawing import draw_instances
from textdet.inference.inputs import InputFile, read_pictures

_WRITERS = {
    "json": (write_results, "detections.json"),
    "icdar": (write_icdar, ""),
    "coco": (write_coco, "coco.json"),
    "labelme": (write_labelme, ""),
}
_LABEL_FORMATS = ("coco", "labelme")

logger = logging.getLogger(__name__)


@dataclass
class DetectionRun:
    files: Sequence[InputFile]
    folder: Path
    format: str
    draw: bool = False
    every: int = 1  # of a video's frames
    pictures: int = 0
    words: int = 0
    broken: list[Path] = field(default_factory=list)

    @property
    def target(self) -> Path:
        return self.folder / _WRITERS[self.format][1]

    def refuse_to_replace_labels(self) -> None:
        """Someone may have spent hours correcting them."""
        paths = [self.target] if self.format == "coco" else []
        if self.format == "labelme":
            for file in self.files:
                paths += (self.folder / file.frames_folder).glob("*.json")
                # An image's name gains its extension once a namesake joins it.
                for name in file.name, file.name.removesuffix(file.path.suffix):
                    paths.append(labelme_path(self.folder, name))
        if existing := next(filter(Path.exists, paths), None):
            raise TextdetError(f"{existing} may hold corrected labels; choose another --output")

    def run(self, detector: Detector) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        total = None if any(file.is_video for file in self.files) else len(self.files)
        records = tqdm(
            self._records(detector), total=total, unit="image", leave=False, disable=None
        )
        _WRITERS[self.format][0](self.target, records)

    def _records(self, detector: Detector) -> Iterator[ImageRecord]:
        for file in self.files:
            try:
                yield from self._records_of(file, detector)
            except TextdetError as error:
                logger.error("%s", error)
                self.broken.append(file.path)

    def _records_of(self, file: InputFile, detector: Detector) -> Iterator[ImageRecord]:
        for name, image, path in read_pictures(file, self.every):
            found = detector(image).instances
            if path is None and self.format in _LABEL_FORMATS:
                path = self.folder.resolve() / f"{name}.jpg"  # labels need an image file
                write_jpeg(path, image)
            if self.draw:
                drawing = self.folder / "drawn" / f"{name}{DRAWING_SUFFIX}"
                write_jpeg(drawing, draw_instances(image, found))
            self.pictures += 1
            self.words += len(found)
            yield ImageRecord(name, found, path, size=(image.shape[1], image.shape[0]))
