"""Laying a flat block onto the image: scaled, bent along an arc, tilted away, turned and moved."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from textdet.geometry.polygons import Floats, Polygon
from textdet.inference.resizing import resize
from textdet.synth.lettering import Ink

_POINTS_PER_CURVED_SIDE = 7  # as in CTW1500


@dataclass(frozen=True)
class Placement:
    """Points are complex numbers, x + iy, so that turning is a product."""

    size: tuple[int, int]  # the block's height and width on the image
    centre: complex
    angle: float
    arc: float = 0  # the angle that the block bends through
    tilt: complex = 0  # perspective: the share by which its right and bottom ends shrink

    def _depths(self, points: np.ndarray) -> np.ndarray:
        return 2 * (self.tilt.conjugate() * points).real / max(self.size)

    def _to_image(self, points: np.ndarray) -> np.ndarray:
        """From the block, whose centre is 0."""
        if self.arc:
            radius = self.size[1] / self.arc
            points = 1j * (radius - (radius - points.imag) * np.exp(1j * points.real / radius))
        return self.centre + points / (1 + self._depths(points)) * np.exp(1j * self.angle)

    def _to_bent_block(self, points: np.ndarray) -> np.ndarray:
        points = (points - self.centre) * np.exp(-1j * self.angle)
        radius = self.size[1] / self.arc
        spokes = 1 + 1j * points / (1 - self._depths(points)) / radius
        return radius * (np.angle(spokes) + 1j * (1 - np.abs(spokes)))

    def outlines(self, boxes: ArrayLike) -> Floats:
        """(N, K, 2) for (N, 4) boxes in shares of the block: along the top, then the bottom."""
        x0, y0, x1, y1 = ((np.reshape(boxes, (-1, 2, 2)) - 0.5) * self.size[::-1]).reshape(-1, 4).T
        along = np.linspace(x0, x1, _POINTS_PER_CURVED_SIDE if self.arc else 2)
        points = self._to_image(np.concatenate([along + 1j * y0, along[::-1] + 1j * y1]).T)
        return np.stack([points.real, points.imag], axis=2)

    def outline(self) -> Polygon:
        return self.outlines([0, 0, 1, 1])[0]

    def warp(self, ink: Ink, rows: slice, columns: slice) -> Ink:
        """The ink as it lies on a window of the image."""
        height, width = self.size
        ink = resize(ink, width, height)
        if self.arc:
            y, x = np.mgrid[rows, columns] + 0.5
            points = self._to_bent_block(x + 1j * y) + complex(width - 1, height - 1) / 2
            maps = (part.astype(np.float32) for part in (points.real, points.imag))
            return np.asarray(cv2.remap(ink, next(maps), next(maps), cv2.INTER_LINEAR))
        flat = np.array([[0, 0], [width, 0], [width, height], [0, height]])
        laid = self.outline() - (columns.start, rows.start)
        matrix = cv2.getPerspectiveTransform(*(np.float32(each - 0.5) for each in (flat, laid)))  # type: ignore[call-overload]
        sides = columns.stop - columns.start, rows.stop - rows.start
        return np.asarray(cv2.warpPerspective(ink, matrix, sides))
