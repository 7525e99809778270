"""Choosing what a block of text says, and how it is set."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from textdet.synth.fonts import fonts_by_script
from textdet.synth.lettering import Block, Style, set_block
from textdet.synth.scripts import LATIN, Script, running_latin
from textdet.synth.settings import SceneSettings

_FONT_SIZES = (24, 48, 128)  # few, so that drawn glyphs get reused
_CASES: tuple[Callable[[str], str], ...] = (str.lower, str.upper, str.capitalize)
_SIZES_PER_WORD = 3.5
_PRINT_MARGIN = 1 / 24  # labels of print are tighter than those of signs


def sign(
    settings: SceneSettings, height: float, max_lines: int, rng: np.random.Generator
) -> tuple[Block, float]:
    """A few words in one style, and the scale that gives them about that height."""
    script, font = _choose_font(settings, rng)
    spaced = rng.random() < 0.3 * settings.hardship
    letter_gap = rng.uniform(0, script.max_letter_gap) * spaced
    style = Style(
        font,
        _font_size(height),
        weight=0.02 * (rng.random() < 0.3),
        letter_gap=letter_gap,
        word_gap=rng.uniform(0.25, 0.6) + letter_gap,
        line_pitch=rng.uniform(1.1, 1.7),
        centred=rng.random() < 0.5,
        border=0.5 * rng.random() ** 2 if settings.hardship else 0,
        stacked=bool(settings.turned_share) and rng.random() < script.stacked_share,
    )
    case = _CASES[rng.integers(len(_CASES))]
    least, most = settings.words_per_line
    most = max(min(most, int(settings.width / height / _SIZES_PER_WORD)), least)
    words = _mostly_few(least, most, rng)
    lines = [
        [case(script.make_word(rng)) for _ in range(words)]
        for _ in range(_mostly_few(1, max_lines, rng))
    ]
    return set_block(lines, style, line_labels=settings.line_labels), height / style.size


def page(settings: SceneSettings, height: float, rng: np.random.Generator) -> Block:
    """Running text that about fills the scene at that height."""
    script, font = _choose_font(settings, rng)
    style = Style(
        font,
        _font_size(height),
        word_gap=rng.uniform(0.2, 0.38),
        line_pitch=rng.uniform(1.1, 1.6),
        label_margin=_PRINT_MARGIN,
    )
    make_word = running_latin if script is LATIN else script.make_word
    words = math.ceil(settings.width / height / _SIZES_PER_WORD)
    lines = [
        [_CASES[2 * (rng.random() < 0.1)](make_word(rng)) for _ in range(words)]
        for _ in range(math.ceil(settings.height / height / style.line_pitch))
    ]
    return set_block(lines, style, line_labels=settings.line_labels)


def _choose_font(settings: SceneSettings, rng: np.random.Generator) -> tuple[Script, Path | None]:
    fonts = fonts_by_script(settings.fonts)
    others = [script for script in fonts if script is not LATIN]
    script = LATIN
    if others and rng.random() < settings.other_script_share:
        weights = np.array([each.weight for each in others])
        script = others[rng.choice(len(others), p=weights / weights.sum())]
    return script, fonts[script][int(rng.integers(len(fonts[script])))]


def _font_size(height: float) -> int:
    return next((size for size in _FONT_SIZES if size >= height), _FONT_SIZES[-1])


def _mostly_few(least: int, most: int, rng: np.random.Generator) -> int:
    return int(np.exp(rng.uniform(np.log(least), np.log(most + 1))))
