"""An evaluation's figures as tables."""

from textdet.scoring.summary import Metrics
from textdet.tables import Table

_HEADINGS = {
    "precision": "Precision",
    "recall": "Recall",
    "hmean": "Hmean",
    "ap": "AP",
    "matched": "Matched",
    "detections": "Detections",
    "truths": "Truths",
    "sub_texts": "Sub-texts",
    "sub_text_share": "Share of errors",
    "hmean_upper_bound": "Hmean if mended",
    "hmean_cost": "Hmean lost",
}
_SPLITS = {"by_size": "Short side, px", "by_aspect": "Aspect ratio", "by_script": "Script"}


def _table(title: str, first_heading: str, rows: dict[str, Metrics]) -> Table:
    keys = [key for key in _HEADINGS if any(row.get(key) is not None for row in rows.values())]
    body = [[name, *(row[key] for key in keys)] for name, row in rows.items()]
    return Table(title, [first_heading, *(_HEADINGS[key] for key in keys)], body)


def evaluation_tables(metrics: Metrics) -> list[Table]:
    analysis = metrics["analysis"]
    threshold = f" at IoU > {metrics['iou_threshold']:g}" if "iou_threshold" in metrics else ""
    method = f"iou protocol, IoU > {analysis['iou_threshold']:g}"
    headline = {key: value for key, value in metrics.items() if "_" not in key}
    by_iou = {f"{row['iou_threshold']:g}": row for row in analysis["by_iou"]}
    kinds = {kind_name(kind): row for kind, row in analysis["errors"].items()}
    return [
        _table(f"Result{threshold}", "Protocol", {metrics["protocol"]: headline}),
        _table("Sub-texts (iou protocol)", "IoU", by_iou),
        _table(f"False detections and lost truths ({method})", "Kind", kinds),
        *(
            _table(f"{key.replace('_', ' ').capitalize()} ({method})", heading, analysis[key])
            for key, heading in _SPLITS.items()
            if analysis[key]
        ),
    ]


def kind_name(kind: str) -> str:
    return "sub-text" if kind == "sub_text" else kind.replace("_", " ")
