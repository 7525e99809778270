"""Run an ablation, or go on with it, and write its table and plot."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.ablation.plans import ABLATIONS, SIZES, Ablation, arm_name
from benchmarks.ablation.report import Results, write_report
from benchmarks.ablation.runs import run_arm
from textdet.errors import TextdetError


def run_ablation(ablation: Ablation, size: str, root: Path, seeds: int, jobs: int) -> Results:
    runs = list(product(range(seeds), ablation.arms))
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(lambda run: run_arm(ablation, size, root, run[1], run[0]), runs)
        done = dict(zip(runs, outcomes, strict=True))
    return {
        test: {
            arm_name(arm): np.stack([done[seed, arm][test] for seed in range(seeds)])
            for arm in ablation.arms
        }
        for test in done[runs[0]]
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("name", choices=ABLATIONS)
    parser.add_argument("--size", choices=SIZES, default="cpu")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, which share the cores")
    options = parser.parse_args()
    if options.jobs > 1:
        os.environ["OMP_NUM_THREADS"] = str(max((os.cpu_count() or 1) // options.jobs, 1))
    chosen, folder = ABLATIONS[options.name], Path("output/ablations", options.size)
    method = folder / Path(chosen.reference).parts[0]
    try:
        results = run_ablation(chosen, options.size, method, options.seeds, options.jobs)
    except TextdetError as error:
        sys.exit(f"error: {error}")
    print(write_report(folder / options.name, results))
