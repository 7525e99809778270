#!/usr/bin/env python
"""Train or evaluate a text detector: `python train_net.py --config-file FILE [KEY VALUE ...]`."""

import sys

import core_text  # noqa: F401  (importing a method registers it)
import east_contrast  # noqa: F401
from textdet.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
