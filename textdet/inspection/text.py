"""A dataset's description for the terminal."""

from textdet.inspection.description import Description
from textdet.tables import Table

_BAR_WIDTH = 40
_HISTOGRAMS = {"size": "Short side, px", "aspect": "Aspect ratio", "script": "Script"}


def description_text(description: Description) -> str:
    counts = {key: value for key, value in description.items() if isinstance(value, str | int)}
    parts = ["\n".join(f"{key.replace('_', ' '):<21}{value}" for key, value in counts.items())]
    for measure, heading in _HISTOGRAMS.items():
        if any((histogram := description["histograms"][measure]).values()):
            parts.append(_bars(heading, histogram))
    if anchors := description["anchors"]:
        rows = [(name, each["coverage"]) for name, each in anchors.items()]
        title = "Share of boxes with a centred anchor at IoU >= 0.5"
        parts += [
            str(Table(title, ("Anchors", "Coverage"), rows)),
            "The fitted anchors, for a CORE-Text config that keeps the images at this size:\n"
            "MODEL:\n  ANCHOR_GENERATOR:\n"
            f"    SIZES: {[[size] for size in anchors['fitted']['sizes']]}\n"
            f"    ASPECT_RATIOS: [{list(anchors['fitted']['aspect_ratios'])}]",
        ]
    problems = [f"{each['place']}: {each['fault']}" for each in description["problems"]]
    return "\n\n".join([*parts, "\n".join([f"Problems: {len(problems)}", *problems])])


def _bars(heading: str, histogram: dict[str, int]) -> str:
    unit = _BAR_WIDTH / max(histogram.values())
    rows = (
        f"{name:<14}{count:>7} {'#' * round(count * unit)}" for name, count in histogram.items()
    )
    return "\n".join([heading, *map(str.rstrip, rows)])
