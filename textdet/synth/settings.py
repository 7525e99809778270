"""What a generated scene may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textdet.formats.records import ImageRecord


@dataclass(frozen=True)
class SceneSettings:
    """The defaults give plain scenes, which a model learns in minutes. Shares run from 0 to 1."""

    width: int = 384
    height: int = 384
    curved_share: float = 0  # of the blocks of text
    text_heights: tuple[int, int] = (16, 44)
    max_texts: int = 9  # blocks
    max_degrees: float = 30
    words_per_line: tuple[int, int] = (1, 1)
    max_lines: int = 1
    line_labels: bool = False
    turned_share: float = 0  # of the blocks, which then lie at any angle
    max_tilt: float = 0  # see `Placement.tilt`
    other_script_share: float = 0  # as far as the fonts have them
    page_share: float = 0  # of the scenes, which are then printed pages
    max_clutter: int = 0  # unlabelled patterns that look like text
    hardship: float = 0  # from 0 to 1: faint ink, spaced letters, blur and noise
    fonts: tuple[Path, ...] = ()
    backgrounds: Sequence[ImageRecord] = ()
    photo_share: float = 1  # of the scenes, if there are `backgrounds`


CURVED_LINES = SceneSettings(
    curved_share=1, text_heights=(16, 34), max_texts=6, words_per_line=(2, 3), line_labels=True
)
VARIED = SceneSettings(
    width=1280,
    height=720,
    text_heights=(8, 400),
    max_texts=24,
    max_degrees=20,
    words_per_line=(1, 8),
    max_lines=4,
    turned_share=0.15,
    max_tilt=0.3,
    other_script_share=0.3,
    page_share=0.15,
    max_clutter=10,
    hardship=1,
)
