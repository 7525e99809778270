"""`textdet train`, with the models that only the ablations have."""

import sys

import benchmarks.ablation.dense_contrast  # noqa: F401  (importing a method registers it)
from textdet.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
