"""Font files, sorted by the scripts that they can write."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import cast

from fontTools.ttLib import TTFont, TTLibError
from PIL import ImageFont

from textdet.errors import TextdetError
from textdet.formats.sources import files_below
from textdet.synth.scripts import LATIN, SCRIPTS, Script

FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on harmless faults in headers


def find_fonts(folders: Sequence[str | Path]) -> tuple[Path, ...]:
    found: list[Path] = []
    for folder in map(Path, folders):
        if not (files := files_below(folder, FONT_SUFFIXES)):
            raise TextdetError(f"there is no font ({', '.join(FONT_SUFFIXES)}) below {folder}")
        found += files
    return tuple(found)


@cache
def fonts_by_script(files: tuple[Path, ...]) -> dict[Script, Sequence[Path | None]]:
    """Where no file has Latin, None stands for Aileron, which Pillow carries."""
    by_script: dict[Script, list[Path]] = {script: [] for script in SCRIPTS}
    for file in files:
        try:
            with TTFont(file, fontNumber=0, lazy=True) as font:
                glyphs = font.getBestCmap() or {}
        except (TTLibError, KeyError) as error:
            raise TextdetError(f"{file}: cannot be read as a font: {error}") from error
        # Symbol fonts put Greek letters or ornaments at the codes of Latin ones.
        if not str(glyphs.get(ord("a"))).startswith(("alpha", "a6")):
            for script in SCRIPTS:
                if all(ord(character) in glyphs for character in script.sample):
                    by_script[script].append(file)
    return {LATIN: [None], **{script: usable for script, usable in by_script.items() if usable}}


@cache
def load_font(file: Path | None, size: int) -> ImageFont.FreeTypeFont:
    if file is None:
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
    # The basic layout, so that a seed gives the same pixels with and without libraqm.
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
