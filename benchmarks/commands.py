"""Each command's time and peak memory as a user meets them, on usual and on very large inputs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from textdet.formats.images import read_image, write_jpeg
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import VARIED, SceneSettings
from textdet.tables import Table

SCENES, SEED = 20, 3001
SET_SIZES, FRAMES = (10_000, 100_000), (30, 300)


def write_inputs(folder: Path) -> None:
    write_dataset(folder / "scenes", VARIED, SCENES, SEED)
    scenes = [read_image(path) for path in sorted(folder.glob("scenes/*.jpg"))]
    for megapixels, (rows, columns) in {5: (3, 2), 50: (9, 6)}.items():
        grid = np.resize(scenes, (rows, columns, *scenes[0].shape))
        write_jpeg(folder / f"{megapixels}.jpg", np.vstack([np.hstack(row) for row in grid]))
    for frames in FRAMES:
        codec, size = cv2.VideoWriter.fourcc(*"mp4v"), (VARIED.width, VARIED.height)
        video = cv2.VideoWriter(str(folder / f"{frames}.mp4"), codec, 30, size)
        for number in range(frames):
            video.write(scenes[number // 15 % SCENES])
        video.release()
    write_dataset(folder / "plain", SceneSettings(), SCENES, SEED)
    for count in SET_SIZES:
        (folder / str(count)).mkdir()
        for number in range(count):
            for name in "img_{}.jpg", "gt_img_{}.txt":
                source = folder / "plain" / name.format(number % SCENES + 1)
                os.link(source, folder / str(count) / name.format(number))


def commands() -> dict[str, str]:
    """What is timed, and its arguments, in the folder of the inputs."""
    listed = {
        "--help": "--help",
        f"synth --varied, {SCENES} images": f"synth made --varied --count {SCENES}",
    }
    listed[f"inspect, {SCENES} images"] = "inspect scenes"
    listed[f"evaluate, {SCENES} images"] = "evaluate scenes scenes"
    for count in SET_SIZES:
        listed[f"inspect, {count:,} images"] = f"inspect {count}"
        listed[f"evaluate, {count:,} images"] = f"evaluate {count} {count}"
    photos = {"one 720p image": "scenes/img_1.jpg", "5 MP": "5.jpg", "50 MP": "50.jpg"}
    videos = {f"{frames} frames of 720p": f"{frames}.mp4" for frames in FRAMES}
    for model, inputs in ("east", photos | videos), ("core-text", photos):
        for name, file in inputs.items():
            listed[f"detect, {model}, {name}"] = f"detect {file} --model {model} --output found"
    return listed | {"export": "export east east.onnx"}


def cost(arguments: str, folder: Path) -> tuple[str, int]:
    """Seconds and megabytes."""
    command, started = [sys.executable, "-m", "textdet", *arguments.split()], time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"textdet {arguments} failed")
    return f"{time.perf_counter() - started:.2f}", usage.ru_maxrss // 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time the rows that hold this text")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as inputs:
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, Path(inputs)).result()
        rows = [(k, *cost(v, Path(inputs))) for k, v in commands().items() if only in k]
    print(Table("One run each, on generated inputs", ("textdet", "Seconds", "Peak MB"), rows))
