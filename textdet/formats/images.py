"""Reading an image as a person sees it, and writing one."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from textdet.errors import TextdetError
from textdet.files import atomic_write
from textdet.limits import MAX_IMAGE_PIXELS

Pixels = NDArray[np.uint8]  # (height, width, 3), RGB

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
)
DRAWING_SUFFIX = "_drawn.jpg"  # under its image's own name, a drawing would pair with the labels
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
_ENDINGS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}

Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS  # Pillow's own would refuse some phones' photos


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a path, Pillow maps uncompressed TIFFs into memory, and misreads those it must turn.
        with path.open("rb") as file, _read_header(file) as image:
            yield image
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise TextdetError(f"{path}: has over {MAX_IMAGE_PIXELS:,} pixels; cut it up") from error
    except UnidentifiedImageError as error:
        raise TextdetError(f"{path}: cannot be read as an image: unknown format") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise TextdetError(f"{path}: cannot be read as an image: {error}") from error


def _read_header(file: BinaryIO) -> Image.Image:
    with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
        return Image.open(file)


def read_image(path: Path, *, upright: bool = True) -> Pixels:
    """Read as 8-bit RGB; `upright` applies the EXIF rotation."""
    with _opened(path) as image:
        return as_pixels(image) if upright else np.asarray(_to_rgb(image))


def read_pages(path: Path) -> Iterator[tuple[int | None, Pixels]]:
    """The upright pages of a TIFF with their numbers from 1, or any other image with None."""
    with _opened(path) as image:
        paged = image.format == "TIFF" and getattr(image, "n_frames", 1) > 1
        for number, page in enumerate(ImageSequence.Iterator(image) if paged else [image], 1):
            yield number if paged else None, as_pixels(page)


def as_pixels(image: NDArray[np.generic] | Image.Image) -> Pixels:
    """From a PIL image, or from an 8-bit array that is grey, RGB or RGBA."""
    if isinstance(image, Image.Image):
        is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        # exif_transpose copies even a picture that is upright.
        image = np.asarray(_to_rgb(ImageOps.exif_transpose(image) if is_turned else image))
    if not isinstance(image, np.ndarray):
        raise TextdetError(f"expected a path, an array or a PIL image, not {type(image).__name__}")
    if (
        image.dtype != np.uint8
        or image.ndim < 2
        or image.shape[2:] not in ((), (3,), (4,))
        or not image.size
    ):
        raise TextdetError(
            f"expected a uint8 array of (height, width, 3), not {image.dtype} of {image.shape}"
        )
    is_rgb = image.shape[2:] == (3,)
    return np.ascontiguousarray(image if is_rgb else _to_rgb(Image.fromarray(image)), np.uint8)


def write_jpeg(path: Path, image: Pixels) -> None:
    with atomic_write(path) as file:
        Image.fromarray(image).save(file, "JPEG", quality=90)


def read_sizes(path: Path) -> tuple[tuple[int, int], tuple[int, int]]:
    """Width and height as stored and when upright, of a file that was not cut short."""
    with _opened(path) as image:
        # Some cameras append data, so only decoding can tell what another ending means.
        if not _ends_with(path, _ENDINGS.get(image.format or "", b"")):
            image.load()
        # getexif would decode a whole PNG in search of tags.
        tags = image.getexif() if "exif" in image.info else {}
        sideways = tags.get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
        return image.size, (image.height, image.width) if sideways else image.size


def _ends_with(path: Path, ending: bytes) -> bool:
    with path.open("rb") as file:
        file.seek(-len(ending), os.SEEK_END)
        return file.read() == ending


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit values at 255, which gives a white page.
        values = np.asarray(image)
        is_deep = image.mode != "I" or values.max() > 255
        image = Image.fromarray((values >> 8 * is_deep).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
