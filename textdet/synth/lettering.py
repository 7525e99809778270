"""Setting lines of words in a flat block of ink, with the box of each word or line."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from textdet.synth.fonts import load_font

Ink = NDArray[np.uint8]  # (height, width)
Box = tuple[int, int, int, int]

_STACK_GAP = 0.12  # of the font's size


class Style(NamedTuple):
    font: Path | None
    size: int  # in pixels of the block; the rest are shares of it
    weight: float = 0
    letter_gap: float = 0
    word_gap: float = 0.3
    line_pitch: float = 1.25
    centred: bool = False
    stacked: bool = False  # letters lie on their sides, and stand once the block is turned
    label_margin: float = 1 / 12  # people leave a little room around a word
    border: float = 0  # around the block, so that a sign's edge does not give its labels away


class Block(NamedTuple):
    ink: Ink
    labels: list[tuple[str, Box]]
    stacked: bool = False


class _Glyph(NamedTuple):
    ink: Ink
    left: int
    top: int  # from the baseline
    advance: float


@lru_cache(maxsize=60_000)
def _glyph(character: str, file: Path | None, size: int, stroke: int) -> _Glyph:
    font = load_font(file, size)
    left, top, right, bottom = map(int, font.getbbox(character, stroke_width=stroke, anchor="ls"))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), character, 255, font, "ls", stroke_width=stroke)
    inked = image.getbbox() or (0, 0, 1, 1)  # the font's own bounds include side bearings
    ink = np.asarray(image.crop(inked))
    return _Glyph(ink, left + inked[0], top + inked[1], font.getlength(character) + stroke)


def _set_word(word: str, style: Style) -> _Glyph:
    placed, pen = [], 0.0
    for character in word:
        glyph = _glyph(character, style.font, style.size, round(style.weight * style.size))
        if style.stacked:
            height, width = glyph.ink.shape
            glyph = _Glyph(np.rot90(glyph.ink), 0, -width // 2, height + _STACK_GAP * style.size)
        placed.append((glyph.ink, round(pen) + glyph.left, glyph.top))
        pen += glyph.advance + style.letter_gap * style.size
    return _Glyph(*_compose(placed), pen)


def _compose(placed: Sequence[tuple[Ink, int, int]], margin: int = 0) -> tuple[Ink, int, int]:
    """Pieces of ink at their left and top -> all of them as one such piece."""
    left, top = min(x for _, x, _ in placed) - margin, min(y for _, _, y in placed) - margin
    right = max(x + ink.shape[1] for ink, x, _ in placed) + margin
    bottom = max(y + len(ink) for ink, _, y in placed) + margin
    whole = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x, y in placed:
        window = whole[y - top : y - top + len(ink), x - left : x - left + ink.shape[1]]
        np.maximum(window, ink, out=window)
    return whole, left, top


def set_block(lines: Sequence[Sequence[str]], style: Style, *, line_labels: bool) -> Block:
    margin = round(style.label_margin * style.size)
    placed: list[tuple[Ink, int, int]] = []
    texts: list[str] = []
    for number, line in enumerate(lines):
        words = [_set_word(word, style) for word in line]
        pens = np.cumsum([0, *(word.advance + style.word_gap * style.size for word in words)])
        pens -= pens[-1] / 2 * style.centred
        baseline = round(number * style.line_pitch * style.size)
        pieces = [
            (word.ink, round(pen) + word.left, baseline + word.top)
            for word, pen in zip(words, pens, strict=False)
        ]
        placed += [_compose(pieces)] if line_labels else pieces
        texts += [" ".join(line)] if line_labels else line
    whole, left, top = _compose(placed, margin + round(style.border * style.size))
    left, top = left + margin, top + margin
    boxes = [
        (x - left, y - top, x - left + ink.shape[1] + 2 * margin, y - top + len(ink) + 2 * margin)
        for ink, x, y in placed
    ]
    return Block(whole, list(zip(texts, boxes, strict=True)), style.stacked)
