"""Made-up words, drawn in a straight strip."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from textdet.errors import TextdetError

Ink = NDArray[np.float32]  # (height, width), from 0 to 1

_FONT_SIZE = 48
_MARGIN = 4
_CONSONANTS, _VOWELS = "bcdfghjklmnpqrstvwxyz", "aeiou"


def make_word(rng: np.random.Generator) -> str:
    alphabets = [_VOWELS if index % 2 else _CONSONANTS for index in range(rng.integers(3, 9))]
    word = "".join(alphabet[rng.integers(len(alphabet))] for alphabet in alphabets)
    return (word, word.upper(), word.title())[rng.integers(3)]


@cache
def _font(path: Path | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if path is None:
        return ImageFont.load_default(_FONT_SIZE)  # Aileron, which Pillow carries
    try:
        return ImageFont.truetype(path, _FONT_SIZE)
    except OSError as error:
        raise TextdetError(f"{path}: cannot be read as a font: {error}") from error


def letter(text: str, font_file: Path | None, height: int, rng: np.random.Generator) -> Ink:
    """The text at a random weight and width, filling a strip of the given height."""
    font, weight = _font(font_file), int(rng.integers(3))
    left, top, right, bottom = map(int, font.getbbox(text, stroke_width=weight))
    strip = Image.new("L", (right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN))
    origin = (_MARGIN - left, _MARGIN - top)
    ImageDraw.Draw(strip).text(origin, text, 255, font, stroke_width=weight)
    width = max(round(strip.width * height / strip.height * rng.uniform(0.7, 1.1)), 1)
    resized = cv2.resize(np.asarray(strip), (width, height), interpolation=cv2.INTER_AREA)
    return resized.astype(np.float32) / np.float32(255)
