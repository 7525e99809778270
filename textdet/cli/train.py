"""Train a detector from a config file and test it."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path

from textdet.errors import TextdetError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # detectron2's own options. Its parser would make `--help` wait for torch.
    add = parser.add_argument
    add(
        "--config-file",
        required=True,
        metavar="FILE",
        help="a file, or a bundled config such as core_text/quick.yaml",
    )
    add("--eval-only", action="store_true", help="test MODEL.WEIGHTS without training")
    add(
        "--resume",
        action="store_true",
        help="go on from the checkpoint in OUTPUT_DIR, if there is one",
    )
    add("--num-gpus", type=int, default=1, metavar="N", help="GPUs on each machine")
    add("--num-machines", type=int, default=1, metavar="N")
    add("--machine-rank", type=int, default=0, metavar="N")
    add("--dist-url", default="auto", metavar="URL", help="tcp://HOST:PORT of machine 0")
    add("overrides", nargs="*", metavar="KEY VALUE", help="config keys to override")


def run(options: argparse.Namespace) -> None:
    if find_spec("detectron2") is None:
        raise TextdetError("training needs detectron2: run `make env` in a checkout of textdet")
    import torch
    from detectron2.engine import launch

    if options.num_gpus * options.num_machines > 1 and options.num_gpus > torch.cuda.device_count():
        raise TextdetError(
            f"--num-gpus is {options.num_gpus}, but PyTorch finds {torch.cuda.device_count()}"
        )
    launch(
        _work,
        options.num_gpus,
        options.num_machines,
        options.machine_rank,
        options.dist_url,
        (options,),
    )


def _work(options: argparse.Namespace) -> None:
    from detectron2.utils import comm

    from textdet.training.config import load_config
    from textdet.training.logs import run_log
    from textdet.training.run import run

    cfg = load_config(options.config_file, options.overrides)
    with run_log(Path(cfg.OUTPUT_DIR)):
        results = run(cfg, eval_only=options.eval_only, resume=options.resume)
    if comm.is_main_process():
        print(json.dumps(results, indent=2))
