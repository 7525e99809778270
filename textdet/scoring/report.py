"""One HTML page, with no scripts and no links, that shows where a detector goes wrong."""

import base64
import io
import logging
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from textdet.errors import TextdetError
from textdet.files import atomic_write
from textdet.formats.records import ImageRecord, TextInstance
from textdet.geometry.polygons import Floats
from textdet.scoring.error_kinds import KINDS, Errors
from textdet.scoring.evaluation import Evaluation
from textdet.scoring.iou import Ranking, match_by_iou
from textdet.scoring.summary import have_confidences
from textdet.scoring.tables import evaluation_tables, kind_name

_WORST_IMAGES = 40
_WORST_OF_EACH_KIND = 6  # so that no filter comes up empty
_PICTURE_SIDE = 1280
_CURVE_POINTS = 400
_PLOTTED_IOUS = np.arange(6, 20) / 20

logger = logging.getLogger(__name__)


def write_report(path: Path, evaluation: Evaluation, title: str) -> None:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"kind_name": kind_name, "points": _svg_points}
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    errors, metrics = list(map(evaluation.errors_in, evaluation.scenes)), evaluation.metrics
    ranking = Ranking([image.matching for image in errors])
    curve = np.column_stack([ranking.recalls, ranking.precisions])
    page = template.render(
        title=title,
        tables=evaluation_tables(metrics),
        iou_threshold=evaluation.iou_threshold,
        kinds=KINDS,
        # With no confidences there is one operating point, and no curve.
        precision_recall=_thinned(curve) if have_confidences(evaluation.scenes) else curve[-1:],
        hmean_by_iou=np.array(
            [(t, match_by_iou(evaluation.collage, t).tally().hmean) for t in _PLOTTED_IOUS]
        ),
        faulty_images=sum(image.count > 0 for image in errors),
        figures=[_figure(evaluation.records[index], errors[index]) for index in _worst(errors)],
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _svg_points(points: Floats) -> str:
    return " ".join(f"{x:.6g},{y:.6g}" for x, y in points)


def _thinned(curve: Floats) -> Floats:
    return curve[np.linspace(0, len(curve) - 1, min(len(curve), _CURVE_POINTS)).astype(int)]


def _kind_counts(errors: Errors) -> dict[str, int]:
    kinds = [*errors.detection_kinds, *errors.truth_kinds]
    return {kind: kinds.count(kind) for kind in KINDS if kind in kinds}


def _worst(images: list[Errors]) -> list[int]:
    ranked = sorted(range(len(images)), key=lambda index: -images[index].count)
    counts = {index: _kind_counts(images[index]) for index in ranked if images[index].count}
    chosen = set(list(counts)[:_WORST_IMAGES])
    for kind in KINDS:
        chosen.update([index for index in counts if kind in counts[index]][:_WORST_OF_EACH_KIND])
    return [index for index in ranked if index in chosen]


def _figure(record: ImageRecord, errors: Errors) -> dict[str, Any]:
    scene = errors.matching.scene
    shapes: list[tuple[str, str, TextInstance]] = [
        ("truth", kind or ("ignored" if truth.ignored else "correct"), truth)
        for kind, truth in zip(errors.truth_kinds, scene.truths, strict=True)
    ]
    shapes += (
        ("detection", kind or ("correct" if counted else "ignored"), found)
        for kind, counted, found in zip(
            errors.detection_kinds, scene.counted, scene.detections, strict=True
        )
    )
    extent = np.vstack([instance.polygon for *_, instance in shapes]).max(axis=0).clip(min=1) * 1.05
    return {
        "name": record.name,
        "size": record.size or extent.round().tolist(),
        "picture": _embedded(record) if record.image_path else None,
        "counts": _kind_counts(errors),
        "shapes": shapes,
    }


def _embedded(record: ImageRecord) -> str | None:
    try:
        picture, encoded = Image.fromarray(record.read_image()), io.BytesIO()
    except TextdetError as error:
        logger.warning("%s", error)
        return None
    picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    picture.save(encoded, "JPEG", quality=75)
    return base64.b64encode(encoded.getvalue()).decode()
