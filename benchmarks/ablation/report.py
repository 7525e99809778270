"""An ablation's table and plot."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from tabulate import tabulate

from benchmarks.ablation.runs import SUB_TEXT_IOUS
from benchmarks.ablation.statistics import Counts, hmeans, paired_interval
from textdet.files import atomic_write, write_text

# Test set -> arm, the control first -> (seeds, images, 5) counts.
Results = Mapping[str, Mapping[str, Counts]]

_HEADER = (
    *("Test set", "Arm", "Hmean", "Least to most, over seeds", "Gain", "95% interval"),
    *(f"Sub-texts at IoU {iou}" for iou in SUB_TEXT_IOUS),
)


def write_report(stem: Path, results: Results) -> str:
    """Writes `stem.md` and `stem.png`, and returns the table."""
    rows = [
        (test, arm, *_figures(counts, next(iter(arms.values()))))
        for test, arms in results.items()
        for arm, counts in arms.items()
    ]
    table = tabulate(rows, _HEADER, "github", disable_numparse=True)
    write_text(stem.with_suffix(".md"), f"{table}\n")
    with atomic_write(stem.with_suffix(".png")) as file:
        _plot(results).savefig(file, format="png")
    return table


def _figures(counts: Counts, control: Counts) -> list[str]:
    by_seed, gain = hmeans(counts), ["", ""]
    if counts is not control:
        low, high = paired_interval(counts, control)
        gain = [f"{by_seed.mean() - hmeans(control).mean():+.3f}", f"{low:+.3f} to {high:+.3f}"]
    sub_texts = (f"{count:.1f}" for count in counts[..., 3:].sum(axis=1).mean(axis=0))
    spread = f"{by_seed.min():.3f} to {by_seed.max():.3f}"
    return [f"{by_seed.mean():.3f}", spread, *gain, *sub_texts]


def _plot(results: Results) -> Figure:
    """One dot for each seed."""
    names = list(next(iter(results.values())))
    figure = Figure((8, 1.5 + 0.12 * len(results) * (len(names) + 1)), layout="constrained")
    axes = figure.subplots()
    for number, name in enumerate(names):
        offset = (number - (len(names) - 1) / 2) / (len(names) + 1)
        points = [
            (hmean, row + offset)
            for row, arms in enumerate(results.values())
            for hmean in hmeans(arms[name])
        ]
        axes.plot(*zip(*points, strict=True), "o", label=name)
    axes.set_yticks(range(len(results)), list(results))
    axes.set(xlabel="Hmean", ylim=(len(results) - 0.5, -0.5))
    figure.legend(loc="outside right upper")
    return figure
