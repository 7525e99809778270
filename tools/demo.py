"""`make demo`: run the bundled models, then train both methods, all on generated images."""

import json
import subprocess
import sys
import time
from pathlib import Path

from textdet.tables import Table

FOLDER = Path("output/demo")
BUNDLED = {"east": ["--varied"], "core-text": ["--curved", "--labels", "word"]}
METHODS = {"core_text": "CORE-Text", "east_contrast": "EAST with SimCLR"}
TEST_SET = "synth_test"
FIGURES = ("hmean", "sub_texts", "truths")


def python(*arguments: object) -> bytes:
    print("$ python", *arguments, file=sys.stderr)
    run = subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
    if run.returncode:
        sys.exit(run.returncode)
    return run.stdout


def detect(model: str) -> tuple[object, ...]:
    """Returns the model's row of the table."""
    scenes, found = FOLDER / model / "scenes", FOLDER / model / "found"
    if not scenes.exists():
        python("-m", "textdet", "synth", scenes, "--count", 12, *BUNDLED[model])
    started = time.monotonic()
    python("-m", "textdet", "detect", scenes, "--model", model, "--output", found, "--draw")
    seconds = round(time.monotonic() - started)
    metrics = json.loads(python("-m", "textdet", "evaluate", scenes, found, "--json"))
    return model, *(metrics[key] for key in FIGURES), seconds, found / "drawn"


def train(method: str) -> tuple[object, ...]:
    """Returns the method's row of the table. A finished run is scored again, not repeated."""
    folder, config, started = FOLDER / method, f"configs/{method}/quick.yaml", time.monotonic()
    printed = python("train_net.py", "--config-file", config, "--resume", "OUTPUT_DIR", folder)
    figures = (json.loads(printed)[TEST_SET][key] for key in FIGURES)
    seconds = round(time.monotonic() - started)
    return METHODS[method], *figures, seconds, folder / "test" / TEST_SET / "pictures"


if __name__ == "__main__":
    header = ("Model", "Hmean", "Sub-texts", "Words", "Seconds", "Pictures of the detections")
    title = "\nThe bundled models, on hard scenes and on curved words (iou protocol)"
    bundled = Table(title, header, list(map(detect, BUNDLED)))
    print(bundled, end="\n\n", file=sys.stderr)  # something to look at while the rest trains
    title = "\nTrained just now, on plain scenes that they did not train on"
    print(bundled, Table(title, header, list(map(train, METHODS))), sep="\n")
