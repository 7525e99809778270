"""Train a detector from a config file and test it."""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textdet.errors import require_detectron2

if TYPE_CHECKING:
    from detectron2.config import CfgNode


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
    add(
        "--num-gpus",
        type=int,
        default=1,
        metavar="N",
        help="workers on each machine: GPUs, or processes if there is no GPU",
    )
    add("--num-machines", type=int, default=1, metavar="N")
    add("--machine-rank", type=int, default=0, metavar="N")
    add("--dist-url", default="auto", metavar="URL", help="tcp://HOST:PORT of machine 0")
    add("overrides", nargs="*", metavar="KEY VALUE", help="config keys to override")


def run(options: argparse.Namespace) -> None:
    require_detectron2("training")
    from textdet.training.config import load_config
    from textdet.training.devices import choose_device
    from textdet.training.launch import Workers, launch

    cfg = load_config(options.config_file, options.overrides)
    on_gpus = choose_device(cfg).type == "cuda"
    workers = Workers(
        on_gpus, options.num_gpus, options.num_machines, options.machine_rank, options.dist_url
    )
    launch(partial(_work, cfg, eval_only=options.eval_only, resume=options.resume), workers)


def _work(cfg: "CfgNode", *, eval_only: bool, resume: bool) -> None:
    from detectron2.utils import comm

    from textdet.training.devices import keep_freed_memory
    from textdet.training.logs import run_log
    from textdet.training.run import run

    keep_freed_memory()
    with run_log(Path(cfg.OUTPUT_DIR)):
        results = run(cfg, eval_only=eval_only, resume=resume)
    if comm.is_main_process():
        print(json.dumps(results, indent=2))
