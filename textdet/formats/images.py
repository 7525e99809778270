"""Reading an image file as a person sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from textdet.errors import TextdetError

Pixels = NDArray[np.uint8]  # (height, width, 3), RGB

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"})
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except (OSError, Image.DecompressionBombError) as error:
        raise TextdetError(f"{path}: cannot be read as an image: {error}") from error


def read_image(path: Path, *, upright: bool = True) -> Pixels:
    """Read as 8-bit RGB; `upright` applies the EXIF rotation."""
    with _opened(path) as image:
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(_to_rgb(image))


def read_sizes(path: Path) -> tuple[tuple[int, int], tuple[int, int]]:
    """Width and height as stored and when upright, from the header alone."""
    with _opened(path) as image:
        # getexif would decode a whole PNG in search of tags.
        tags = image.getexif() if "exif" in image.info else {}
        sideways = tags.get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
        return image.size, (image.height, image.width) if sideways else image.size


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit values at 255, which gives a white page.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
