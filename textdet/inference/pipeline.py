"""From an image to its text, for evaluation, `Detector` and exported models alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import as_polygon
from textdet.inference.decoding import DecodingSettings, Outputs, decode
from textdet.inference.pyramid import HANDOVER_HEIGHT, add_huge_text, plan_scales
from textdet.inference.resizing import inference_scale, resize
from textdet.inference.tiles import OVERLAP, plan_tiles, rejoin

Network = Callable[[Pixels], Outputs]

_LEAST_TILE = 2 * OVERLAP
_SURE_SCORE = 0.5


@dataclass(frozen=True)
class InferenceSettings:
    """All that running a network needs. An exported model carries these."""

    output_kind: str
    decoding: DecodingSettings
    short_side: int  # see `inference_scale`
    max_long_side: int
    # Never shrink the image: tile it at `max_long_side`, and look for huge text in smaller copies.
    all_sizes: bool = False
    # With `all_sizes`, a tile with more words than this is tiled again; 0 for no such limit.
    words_per_pass: int = 0
    max_zoom: float = 0  # see `inference_scale`
    handover_height: int = HANDOVER_HEIGHT


@dataclass(frozen=True)
class Pipeline:
    """Gives an image's detections at every score, best first, in the image's own pixels."""

    network: Network
    settings: InferenceSettings

    def __call__(self, image: Pixels) -> list[TextInstance]:
        (height, width), settings = image.shape[:2], self.settings
        scale = inference_scale(
            image, settings.short_side, settings.max_long_side, settings.max_zoom
        )
        scales = plan_scales(width, height, max(scale, 1)) if settings.all_sizes else [scale]
        found = self._at_scale(image, scales[0])
        for smaller in scales[1:]:
            in_copy = self._at_scale(image, smaller)
            found = add_huge_text(found, in_copy, smaller, settings.handover_height)
        return sorted(found, key=lambda each: -(each.score or 0))

    def in_one_pass(self, image: Pixels) -> list[TextInstance]:
        return decode(self.settings.output_kind, self.network(image), self.settings.decoding)

    def _at_scale(self, image: Pixels, scale: float) -> list[TextInstance]:
        height, width = image.shape[:2]
        sides = max(round(width * scale), 1), max(round(height * scale), 1)
        resized = image if sides == (width, height) else resize(image, *sides)
        back = width / sides[0], height / sides[1]
        return [
            replace(each, polygon=as_polygon((each.polygon * back).round(2)))
            for each in self._in_tiles(resized, self.settings.max_long_side)
        ]

    def _in_tiles(self, image: Pixels, side: int) -> list[TextInstance]:
        height, width = image.shape[:2]
        side, longest = max(side, _LEAST_TILE), max(height, width)
        if longest <= side:
            found = self.in_one_pass(image)
            if longest <= _LEAST_TILE or not self._is_crowded(found):
                return found
            side = max((longest + OVERLAP + 1) // 2, _LEAST_TILE)
        tiles = plan_tiles(width, height, side)
        by_tile = [
            [
                replace(each, polygon=each.polygon + (x0, y0))  # noqa: RUF005  (not a list)
                for each in self._in_tiles(image[y0:y1, x0:x1], side)
            ]
            for x0, y0, x1, y1 in tiles
        ]
        return rejoin(tiles, by_tile, curved=self.settings.decoding.curved)

    def _is_crowded(self, found: list[TextInstance]) -> bool:
        words = sum((each.score or 0) >= _SURE_SCORE for each in found)
        return self.settings.all_sizes and 0 < self.settings.words_per_pass < words
