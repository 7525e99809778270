"""Solve and install a conda environment file on a machine that has no conda."""

import asyncio
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, VirtualPackageOverrides, install, solve
from rattler.exceptions import SolverError

# Left to itself, the solver would settle for CPU builds without a word.
CUDA_BUILDS = ["pytorch * cuda*", "torchvision * cuda*", "detectron2 * cuda*"]


async def create(environment_file: Path, prefix: Path) -> None:
    environment = yaml.safe_load(environment_file.read_text())
    machine = VirtualPackage.detect(VirtualPackageOverrides.from_env())
    has_gpu = any(each.into_generic().name.normalized == "__cuda" for each in machine)
    wanted = environment["dependencies"] + (CUDA_BUILDS if has_gpu else [])
    try:
        records = await solve(environment["channels"], wanted, virtual_packages=machine)
    except SolverError as error:
        hint = 'No CUDA builds fit. For CPU builds, run: CONDA_OVERRIDE_CUDA="" make env'
        sys.exit(f"{error}\n{hint if has_gpu else ''}")
    await install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]).resolve()))
