"""Laying a straight strip onto the image: bent along an arc, turned and moved."""

from dataclasses import dataclass

import cv2
import numpy as np

from textdet.geometry.polygons import Floats, Polygon
from textdet.synth.lettering import Ink

_POINTS_PER_CURVED_SIDE = 7  # as in CTW1500


@dataclass(frozen=True)
class Placement:
    """Points are complex numbers, x + iy, so that turning is a product."""

    size: tuple[int, int]  # the strip's height and width
    centre: complex
    angle: float
    arc: float  # the angle that the strip bends through; 0 keeps it straight

    def _to_image(self, points: np.ndarray) -> np.ndarray:
        """From the strip, whose centre is 0."""
        if self.arc:
            radius = self.size[1] / self.arc
            points = 1j * (radius - (radius - points.imag) * np.exp(1j * points.real / radius))
        return self.centre + points * np.exp(1j * self.angle)

    def _to_strip(self, points: np.ndarray) -> np.ndarray:
        points = (points - self.centre) * np.exp(-1j * self.angle)
        if not self.arc:
            return points
        radius = self.size[1] / self.arc
        spokes = 1 + 1j * points / radius
        return radius * (np.angle(spokes) + 1j * (1 - np.abs(spokes)))

    def outline(self) -> Polygon:
        """Along the top, then back along the bottom."""
        height, width = self.size
        top = (
            np.linspace(-width, width, _POINTS_PER_CURVED_SIDE if self.arc else 2) / 2
            - 0.5j * height
        )
        points = self._to_image(np.concatenate([top, -top]))
        return np.column_stack([points.real, points.imag])

    def warp(self, ink: Ink, rows: slice, columns: slice) -> Floats:
        """How much of each pixel in a window of the image the ink covers."""
        y, x = np.mgrid[rows, columns] + 0.5
        points = self._to_strip(x + 1j * y) + complex(self.size[1] - 1, self.size[0] - 1) / 2
        maps = (part.astype(np.float32) for part in (points.real, points.imag))
        return np.asarray(
            cv2.remap(ink, next(maps), next(maps), cv2.INTER_LINEAR), dtype=np.float32
        )
