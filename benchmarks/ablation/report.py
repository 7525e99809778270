"""An ablation's tables and plot."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from benchmarks.ablation.statistics import (
    IOUS,
    Counts,
    damaged_hmeans,
    hmeans,
    losses_under_damage,
    paired_interval,
    recalls,
    sub_texts,
)
from textdet.files import atomic_write
from textdet.geometry.polygons import Floats
from textdet.tables import Table

# For each arm, the control first: (seeds, images, 6).
ByArm = Mapping[str, Counts]

LEGEND = (
    "Figures are means over seeds, and ± is half their range. Brackets hold a gain's 95% bootstrap "
    "interval, paired over images; it leaves out the luck of training."
)
_HEADER = (
    *("Arm", "Hmean", "Gain", "Recall", "Sub-texts"),
    *(f"At IoU {IOUS[1]}: Hmean", "sub-texts"),
)


def mean_and_spread(by_seed: Floats) -> str:
    """Half the range stands for the spread."""
    return f"{by_seed.mean():.3f}" + f" ± {np.ptp(by_seed) / 2:.3f}" * (len(by_seed) > 1)


def gain(arm: Counts, control: Counts, measure: Callable[[Counts], Floats] = hmeans) -> str | None:
    if arm is control:
        return None
    low, high = paired_interval(arm, control, measure)
    return f"{np.mean(measure(arm) - measure(control)):+.3f} ({low:+.3f}, {high:+.3f})"


def score_table(title: str, arms: ByArm) -> Table:
    control = next(iter(arms.values()))
    rows = [
        (
            *(arm, mean_and_spread(hmeans(counts)), gain(counts, control), recalls(counts).mean()),
            f"{sub_texts(counts).mean():.1f}",
            mean_and_spread(hmeans(counts, IOUS[1])),
            f"{sub_texts(counts, IOUS[1]).mean():.1f}",
        )
        for arm, counts in arms.items()
    ]
    return Table(title, _HEADER, rows)


def damage_table(title: str, conditions: Mapping[str, ByArm], controls: Sequence[str]) -> Table:
    """The clean images come first."""
    names = list(next(iter(conditions.values())))
    arms = [np.stack([each[name] for each in conditions.values()], axis=1) for name in names]
    rows: list[tuple[object, ...]] = [
        (condition, *(hmeans(counts).mean() for counts in by_arm.values()))
        for condition, by_arm in conditions.items()
    ]
    # An arm can lose little by being poor on clean images, so both means are shown.
    rows.append(("mean loss", *(mean_and_spread(losses_under_damage(arm)) for arm in arms)))
    rows.append(("mean, damaged", *(mean_and_spread(damaged_hmeans(arm)) for arm in arms)))
    for control in controls:
        gains = (gain(arm, arms[names.index(control)], damaged_hmeans) for arm in arms)
        rows.append((f"its gain over {control}", *gains))
    return Table(title, ("Hmean", *names), rows)


def markdown(table: Table) -> str:
    rows = [[f"{x:.3f}" if isinstance(x, float) else x for x in row] for row in table.rows]
    return f"{table.title}\n\n{tabulate(rows, table.header, 'github', disable_numparse=True)}"


def write_plot(path: Path, results: Mapping[str, ByArm]) -> None:
    """A row for each set of images, and a dot for each arm and seed."""
    names = list(next(iter(results.values())))
    figure = Figure((8, 1.5 + 0.08 * len(results) * (len(names) + 1)), layout="constrained")
    axes = figure.subplots()
    for number, name in enumerate(names):
        offset = (number - (len(names) - 1) / 2) / (len(names) + 1)
        points = [
            (hmean, row + offset)
            for row, arms in enumerate(results.values())
            for hmean in hmeans(arms[name])
        ]
        axes.plot(*zip(*points, strict=True), "o", label=name, markersize=4)
    axes.set_yticks(range(len(results)), list(results))
    axes.set(xlabel="Hmean", ylim=(len(results) - 0.5, -0.5))
    figure.legend(loc="outside right upper")
    with atomic_write(path) as file:
        figure.savefig(file, format="png")
