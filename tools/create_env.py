"""Solve and install a conda environment file on a machine that has no conda."""

import asyncio
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, install, solve


async def create(environment_file: Path, prefix: Path) -> None:
    environment = yaml.safe_load(environment_file.read_text())
    # The detected `__cuda` package is what makes the solver prefer CUDA builds.
    records = await solve(
        environment["channels"],
        environment["dependencies"],
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]).resolve()))
