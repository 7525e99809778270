"""Training and inference at the papers' sizes against their baselines, on a GPU or the CPU."""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import detectron2.solver
import torch
from detectron2.config import CfgNode
from detectron2.utils.events import EventStorage
from torch import nn

from benchmarks import baselines
from benchmarks.timing import Cost, Work, costs, median_seconds
from core_text.relation import RelationBlock
from textdet.formats.datasets import load_dataset
from textdet.formats.records import ImageRecord
from textdet.inference.resizing import resize
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings
from textdet.tables import Table
from textdet.training import devices
from textdet.training.config import load_config
from textdet.training.loader import image_tensor, training_batches
from textdet.training.methods import ModelInput
from textdet.training.predictor import build_pipeline
from textdet.training.solver import build_optimizer
from textdet.training.trainer import Trainer

Records = Sequence[ImageRecord]

DEVICE = devices.choose_device(load_config("core_text/base.yaml"))
CORE, EAST = "core_text/mlt2017.yaml", "east_contrast/icdar2015.yaml"
# The rate is too small to move the random weights, so every step does the same work.
STEP = "SOLVER.BASE_LR 1e-9 SOLVER.PHASE1.ITERS 0"
if DEVICE.type == "cpu":
    STEP += " SOLVER.IMS_PER_BATCH 2"
TWO_VIEWS = "MODEL.EAST.CONTRAST.START_ITER 0"
LOADING_STEPS = 32  # the recipes decode one group of images in that many


def config(name: str, half: bool, settings: str = "") -> CfgNode:
    torch.manual_seed(0)
    return load_config(name, f"SOLVER.AMP.ENABLED {half} {settings}".split())


def autocast(half: bool) -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=half)


def first_batch(cfg: CfgNode, records: Records) -> list[ModelInput]:
    return next(training_batches(cfg, records, range(1), torch.device("cpu")))


def our_step(cfg: CfgNode, records: Records) -> Work:
    devices.keep_freed_memory()
    trainer = Trainer(cfg, devices.build_model(cfg), records)
    batches = itertools.repeat(first_batch(cfg, records))
    return lambda: trainer.run(trainer.steps_done + 1, batches)


def plain_step(
    cfg: CfgNode, records: Records, model: nn.Module, optimizer: torch.optim.Optimizer
) -> Work:
    batch = first_batch(cfg, records)
    model.to(DEVICE)

    def step() -> None:
        optimizer.zero_grad()
        with EventStorage(), autocast(cfg.SOLVER.AMP.ENABLED):
            losses = model(batch)
        torch.stack(list(losses.values())).sum().backward()
        optimizer.step()

    return step


def core_step(records: Records, ours: bool, half: bool) -> Work:
    cfg = config(CORE, half, STEP)
    if ours:
        return our_step(cfg, records)
    model, stock = baselines.stock_mask_rcnn(), baselines.stock_config()
    stock.SOLVER.BASE_LR = cfg.SOLVER.BASE_LR
    return plain_step(cfg, records, model, detectron2.solver.build_optimizer(stock, model))


def east_step(records: Records, ours: bool, half: bool) -> Work:
    cfg = config(EAST, half, f"{STEP} {TWO_VIEWS}")
    if ours:
        return our_step(cfg, records)
    model = baselines.plain_east(cfg)
    return plain_step(cfg, records, model, build_optimizer(cfg, model))


def core_inference(records: Records, ours: bool, half: bool) -> Work:
    cfg = config(CORE, half, "MODEL.ROI_HEADS.SCORE_THRESH_TEST 0.0 TEST.DETECTIONS_PER_IMAGE 100")
    image = resize(records[0].read_image(), 1920, 1080)
    if ours:
        devices.keep_freed_memory()
        model = devices.build_model(cfg)
    else:
        model = baselines.stock_mask_rcnn().to(DEVICE).eval()

    def hold_counts(_: nn.Module, inputs: tuple[torch.Tensor, ...], expected: int) -> None:
        if len(inputs[0]) != expected:
            raise RuntimeError(f"{len(inputs[0])} boxes where the benchmark needs {expected}")

    for head, count in ("roi_heads.box_head", 1000), ("roi_heads.mask_head", 100):
        model.get_submodule(head).register_forward_pre_hook(partial(hold_counts, expected=count))

    def infer_as_stock() -> object:
        with torch.no_grad(), autocast(half):
            (found,) = model([{"image": image_tensor(image).contiguous()}])
        return baselines.pasted_rectangles(found["instances"])

    return partial(build_pipeline(cfg, model), image) if ours else infer_as_stock


def relation_blocks(records: Records, ours: bool, half: bool) -> Work:
    torch.manual_seed(0)
    with DEVICE:
        blocks = [RelationBlock(1024, 16) for _ in range(2)]
        appearance, corners = torch.randn(1000, 1024, requires_grad=True), torch.rand(1000, 2) * 500
        boxes = torch.cat([corners, corners + 8 + torch.rand(1000, 2) * 130], dim=1)
    relate: Callable[..., torch.Tensor] = partial(baselines.literal_relation, boxes=boxes)
    if ours:
        devices.keep_freed_memory()
        relate = partial(RelationBlock.__call__, boxes=[boxes], key_counts=[len(boxes)])

    def forward_and_backward() -> None:
        features = appearance
        with autocast(half):
            for block in blocks:
                features = (features + relate(block, features)).relu()
        features.sum().backward()

    return forward_and_backward


WORKS = {
    "CORE-Text step": core_step,
    "CORE-Text inference": core_inference,
    "relation blocks": relation_blocks,
    "EAST step": east_step,
}


def gpu_costs(*builders: Callable[[], Work], rounds: int) -> list[Cost]:
    """The works share this process. Memory is the most that a warm one allocates on the GPU."""

    def finish(work: Work) -> None:
        work()
        torch.cuda.synchronize()

    works, used = [partial(finish, build()) for build in builders], []
    for work in works:
        work()
        idle = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        work()
        used.append((torch.cuda.max_memory_allocated() - idle) // 2**20)
    return list(map(Cost, median_seconds(*works, rounds=rounds), used))


def against_baselines(records: Records, rounds: int) -> Table:
    has_half = devices.choose_precision(config(CORE, half=True)) != torch.float32
    precisions = {False: "float32", True: "bfloat16"} if has_half else {False: "float32"}
    sides = list(itertools.product((False, True), precisions))
    measure, hardware = costs, f"{torch.get_num_threads()} threads"
    if DEVICE.type == "cuda":
        measure, hardware = gpu_costs, torch.cuda.get_device_name()
    rows = []
    for name, work in WORKS.items():
        measured = measure(*(partial(work, records, *side) for side in sides), rounds=rounds)
        cost = dict(zip(sides, measured, strict=True))
        for their_half, our_half in itertools.combinations_with_replacement(precisions, 2):
            theirs, ours = cost[False, their_half], cost[True, our_half]
            ratio = f"{theirs.seconds / ours.seconds:.2f}"
            rows.append((name, precisions[their_half], *theirs, precisions[our_half], *ours, ratio))
    header = ("Work", "Baseline", "s", "MB", "textdet", "s", "MB", "Times as fast")
    return Table(f"On {hardware}", header, rows)


def loading_shares(sets: dict[str, Records]) -> Table:
    devices.keep_freed_memory()
    recipes = {
        "CORE-Text": config("core_text/cpu_icdar2015.yaml", True),
        "EAST, one view": config("east_contrast/cpu_icdar2015.yaml", True),
        "EAST, two views": config("east_contrast/cpu_icdar2015.yaml", True, TWO_VIEWS),
    }
    rows = []
    for (recipe, cfg), (name, records) in itertools.product(recipes.items(), sets.items()):
        trainer = Trainer(cfg, devices.build_model(cfg), records)
        trainer.run(1)
        trainer.steps_done, started = LOADING_STEPS, time.perf_counter()
        trainer.run(2 * LOADING_STEPS)
        step = (time.perf_counter() - started) / LOADING_STEPS
        loading = trainer.storage.history("data_time").global_avg()
        words = sum(len(record.instances) for record in records) // len(records)
        rows.append((recipe, name, words, step, loading, f"{loading / step:.1%}"))
    header = ("Recipe", "Images", "Words each", "Step, s", "Loading, s", "Share")
    return Table("Loading, augmentation and targets in the cpu_icdar2015 recipes", header, rows)


def generate(folder: Path, settings: SceneSettings) -> Records:
    write_dataset(folder, settings, count=8, seed=0)
    return load_dataset(str(folder)).records


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    scene = partial(SceneSettings, width=1280, height=720)
    with tempfile.TemporaryDirectory() as scratch:
        usual = generate(Path(scratch, "usual"), scene())
        print(against_baselines(usual, rounds), end="\n\n", flush=True)
        if DEVICE.type == "cpu":  # a GPU's batches load beside its steps
            crowded = generate(Path(scratch, "full"), scene(max_texts=400, text_heights=(12, 24)))
            print(loading_shares({"usual": usual, "crowded": crowded}))
