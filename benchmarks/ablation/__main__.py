"""Run an ablation, or go on with it, and write its tables and plot."""

import argparse
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.ablation import long_lines
from benchmarks.ablation.clustering import clustering_table
from benchmarks.ablation.joining import joining_table
from benchmarks.ablation.plans import ABLATIONS, SIZES, Ablation, arm_name
from benchmarks.ablation.report import (
    LEGEND,
    ByArm,
    damage_table,
    markdown,
    score_table,
    write_plot,
)
from benchmarks.ablation.runs import Arms, train_arm
from textdet.errors import TextdetError
from textdet.files import write_text
from textdet.tables import Table
from textdet.training.devices import keep_freed_memory

_STUDIES = {"clustering": clustering_table, "joining": joining_table}


def train(ablation: Ablation, size: str, root: Path, seeds: int, jobs: int) -> dict[str, Arms]:
    """The finished runs, by stage."""
    stages = [stage.name for stage in ablation.stages[size]]
    for stage in stages:
        long_lines.prepare(stage)
    work = list(product(ablation.arms, range(seeds)))
    with ThreadPoolExecutor(jobs) as pool:
        chains = pool.map(lambda each: list(train_arm(ablation, size, root, *each)), work)
        done = dict(zip(work, chains, strict=True))
    return {
        stage: {
            arm_name(arm): [done[arm, seed][number] for seed in range(seeds)]
            for arm in ablation.arms
        }
        for number, stage in enumerate(stages)
    }


def measure(ablation: Ablation, stages: dict[str, Arms]) -> tuple[list[Table], dict[str, ByArm]]:
    """The tables, and the counts on each set of images."""
    tables: list[Table] = []
    results: dict[str, ByArm] = {}
    for stage, arms in stages.items():
        results[stage] = {a: np.stack([r.test_counts() for r in runs]) for a, runs in arms.items()}
        tables.append(score_table(f"{stage}, test", results[stage]))
        for damage in ablation.damage:
            by_arm = {a: [run.counts_under(damage) for run in runs] for a, runs in arms.items()}
            conditions = {
                name: {arm: np.stack([run[name] for run in runs]) for arm, runs in by_arm.items()}
                for name in next(iter(by_arm.values()))[0]
            }
            split = damage.split.lower()
            controls = list(map(arm_name, (ablation.arms[0], *ablation.further_controls)))
            title = f"{stage}, {damage.images} {split} images"
            tables.append(damage_table(title, conditions, controls))
            results |= {f"{split}, {name}": counts for name, counts in conditions.items()}
        tables += (_STUDIES[name](stage, arms) for name, on in ablation.studies if on == stage)
    return tables, results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("name", choices=ABLATIONS)
    parser.add_argument("--size", choices=SIZES, default="cpu")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, which share the cores")
    options = parser.parse_args()
    chosen, folder = ABLATIONS[options.name], Path("output/ablations", options.size)
    if options.size not in chosen.stages:
        parser.error(f"{options.name} has no {options.size} size")
    if options.jobs > 1:
        os.environ["OMP_NUM_THREADS"] = str(max((os.cpu_count() or 1) // options.jobs, 1))
    logging.getLogger("textdet").setLevel(logging.ERROR)  # each run's own log has the warnings
    keep_freed_memory()
    method = folder / Path(chosen.reference).parts[0]
    try:
        runs = train(chosen, options.size, method, options.seeds, options.jobs)
        tables, results = measure(chosen, runs)
    except TextdetError as error:
        sys.exit(f"error: {error}")
    write_plot(folder / f"{options.name}.png", results)
    report = "\n\n".join([LEGEND, *map(markdown, tables)])
    write_text(folder / f"{options.name}.md", f"{report}\n")
    print(report)
