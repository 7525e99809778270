"""COCO's annotation files, and its lists of results."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from textdet.formats.readers.values import NOWHERE, make_instance, stated_size, turned_corners
from textdet.formats.records import IGNORED_TEXT, ImageRecord, TextInstance
from textdet.formats.sources import LabelFile, expecting
from textdet.geometry.polygons import signed_area
from textdet.limits import MAX_IMAGE_PIXELS

_TEXT_KEYS = ("text", "transcription", "utf8_string")
_SPECK_SHARE = 0.05


def read_annotations(file: LabelFile, content: Any) -> list[ImageRecord]:
    records: dict[str, ImageRecord] = {}
    with expecting(file.shown, "images that each have a file_name and an id of their own"):
        for image in content["images"]:
            if str(image["id"]) in records:
                raise ValueError(f"id {image['id']} is used twice")
            name, size = (
                str(image["file_name"]),
                stated_size(image.get("width"), image.get("height")),
            )
            records[str(image["id"])] = ImageRecord(
                name, [], size=size, image_hint=name, image_id=image["id"]
            )
    with expecting(file.shown, "lists of annotations and categories"):
        annotations = list(content["annotations"])
        categories = content.get("categories") or []
        unreadable = [each["id"] for each in categories if each.get("name") == IGNORED_TEXT]
    for number, annotation in enumerate(annotations, 1):
        place = f"{file.shown}, annotation {number}"
        with expecting(place, "the image_id of a listed image, and a segmentation or a bbox"):
            instance = read_instance(
                place, annotation, unreadable=annotation.get("category_id") in unreadable
            )
            records[str(annotation["image_id"])].instances.append(instance)
    return list(records.values())


def read_results(file: LabelFile, content: Any) -> list[ImageRecord]:
    """These name no files: each record is named after its image's id."""
    records: dict[str, ImageRecord] = {}
    for number, result in enumerate(content, 1):
        place = f"{file.shown}, result {number}"
        with expecting(place, "an image_id, and a segmentation or a bbox"):
            name = str(result["image_id"])
            record = records.setdefault(name, ImageRecord(name, [], image_id=result["image_id"]))
            record.instances.append(read_instance(place, result))
    return list(records.values())


def read_instance(place: str, entry: Any, *, unreadable: bool = False) -> TextInstance:
    fields = {**(entry.get("attributes") or {}), **entry}
    return make_instance(
        place,
        _points(fields),
        next((fields[key] for key in _TEXT_KEYS if key in fields), ""),
        ignored=unreadable or fields.get("iscrowd") or fields.get("ignore") or False,
        score=entry.get("score"),
    )


def _points(fields: Any) -> ArrayLike:
    parts = fields.get("segmentation") or fields.get("polys")
    if isinstance(parts, dict):
        parts = _trace_run_lengths(parts) or [NOWHERE]
    elif parts and not isinstance(parts[0], list):
        parts = [parts]
    parts = [np.asarray(part, dtype=float).reshape(-1, 2) for part in parts or [] if len(part)]
    if not parts:
        x, y, width, height = map(float, fields["bbox"])
        # CVAT keeps a turned box as an upright one and its degrees.
        return turned_corners(x, y, width, height, math.radians(fields.get("rotation") or 0))
    if all(len(part) == 1 for part in parts):
        return np.concatenate(parts)
    areas = [abs(signed_area(part)) for part in parts]
    parts = [
        p for p, area in zip(parts, areas, strict=True) if not area < _SPECK_SHARE * max(areas)
    ]
    if len(parts) == 1:
        return parts[0]
    points = np.concatenate(parts)
    if not np.isfinite(points).all():
        return points
    # One instance is one polygon, so the pieces of an occluded word are wrapped together.
    return shapely.get_coordinates(shapely.MultiPoint(points).convex_hull)


def _trace_run_lengths(encoded: dict[str, Any]) -> list[ArrayLike]:
    import cv2
    from pycocotools import mask as coco_masks

    height, width = map(int, encoded["size"])
    if not 0 < height * width <= MAX_IMAGE_PIXELS:
        raise ValueError(f"a mask of {width} x {height} is not within {MAX_IMAGE_PIXELS:,} pixels")
    if isinstance(encoded["counts"], list):
        if sum(encoded["counts"]) != height * width:
            raise ValueError("the run lengths do not add up to the mask's size")
        encoded = coco_masks.frPyObjects(encoded, height, width)
    mask = np.ascontiguousarray(coco_masks.decode(encoded))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # Contours run through pixel centres; half a pixel more gives the pixels' own edges.
    rings = [shapely.LineString(np.vstack([each[:, 0], each[:1, 0]]) + 0.5) for each in contours]
    grown = shapely.buffer(rings, 0.5, cap_style="square", join_style="mitre")
    return [shapely.get_coordinates(shape.exterior.simplify(0.5)) for shape in grown]
