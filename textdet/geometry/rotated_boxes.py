"""Rotated boxes in EAST's RBOX form: a point, its distances to the four sides, and an angle.

The angle is in radians, clockwise on screen. Side k lies in the direction `angle + k * pi / 2`
from the point, so at angle 0 the sides are right, bottom, left, top. Adding a quarter turn to the
angle and shifting the distances by one place describes the same box.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from textdet.geometry.polygons import Flags, Floats, Indices, Polygon, as_polygon

QUARTER_TURN = np.pi / 2


def side_directions(angles: Floats) -> Floats:
    """(N,) angles -> (N, 4, 2) outward unit normals of the sides."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, sin, -sin, cos, -cos, -sin, sin, -cos], axis=-1).reshape(-1, 4, 2)


@dataclass(frozen=True)
class RotatedBoxes:
    points: Floats  # (N, 2)
    distances: Floats  # (N, 4)
    angles: Floats  # (N,)

    @classmethod
    def around(cls, polygons: Sequence[Polygon]) -> "RotatedBoxes":
        """Each polygon's minimum-area rectangle, from its centre, within 45 degrees of level."""
        found = (cv2.minAreaRect(polygon.astype(np.float32)) for polygon in polygons)
        rows = np.reshape([(*centre, *sides, degrees) for centre, sides, degrees in found], (-1, 5))
        boxes = cls(rows[:, :2], np.tile(rows[:, 2:4], 2) / 2, np.radians(rows[:, 4]))
        return boxes.turned_towards(np.zeros(1))

    def __getitem__(self, index: Indices | Flags) -> "RotatedBoxes":
        return RotatedBoxes(self.points[index], self.distances[index], self.angles[index])

    def turned_towards(self, angles: Floats) -> "RotatedBoxes":
        """The same boxes, each in the equivalent form whose angle is nearest the given one."""
        turns = np.rint((angles - self.angles) / QUARTER_TURN).astype(np.intp)
        distances = np.take_along_axis(self.distances, (np.arange(4) + turns[:, None]) % 4, axis=1)
        return RotatedBoxes(self.points, distances, self.angles + turns * QUARTER_TURN)

    def seen_from(self, points: Floats) -> "RotatedBoxes":
        """The same boxes measured from other points; one box may be given many points."""
        steps = (side_directions(self.angles) * (points - self.points)[:, None]).sum(axis=2)
        angles = np.broadcast_to(self.angles, len(points))
        return RotatedBoxes(points, self.distances - steps, angles)

    def corners(self) -> Floats:
        """(N, 4, 2), clockwise."""
        to_sides = side_directions(self.angles) * self.distances[..., None]
        return self.points[:, None] + to_sides + np.roll(to_sides, -1, axis=1)


def min_area_rectangle(polygon: Polygon) -> Polygon:
    return as_polygon(RotatedBoxes.around([polygon]).corners()[0])


def rectangle_sides(polygons: Sequence[Polygon]) -> Floats:
    """(N, 2) short and long side of each polygon's minimum-area rectangle."""
    return np.sort(2 * RotatedBoxes.around(polygons).distances[:, :2], axis=1)


def as_quadrangle(polygon: Polygon) -> Polygon:
    return polygon if len(polygon) == 4 else min_area_rectangle(polygon)
