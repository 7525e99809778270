"""`make demo`: train both methods on generated images, and score them on others."""

import json
import subprocess
import sys
import time
from pathlib import Path

from textdet.tables import Table

METHODS = {"core_text": "CORE-Text", "east_contrast": "EAST with SimCLR"}
TEST_SET = "synth_test"


def train(method: str) -> tuple[object, ...]:
    """Returns the method's row of the table. A finished run is scored again, not repeated."""
    folder, started = Path("output/demo") / method, time.monotonic()
    arguments = [
        "--config-file",
        f"configs/{method}/quick.yaml",
        "--resume",
        "OUTPUT_DIR",
        str(folder),
    ]
    print("$ python train_net.py", *arguments, file=sys.stderr)
    run = subprocess.run(
        [sys.executable, "train_net.py", *arguments], stdout=subprocess.PIPE, check=False
    )
    if run.returncode:
        sys.exit(run.returncode)
    metrics = json.loads(run.stdout)[TEST_SET]
    figures = (metrics[key] for key in ("hmean", "sub_texts", "truths"))
    seconds = round(time.monotonic() - started)
    return METHODS[method], *figures, seconds, folder / "test" / TEST_SET / "pictures"


if __name__ == "__main__":
    header = ("Method", "Hmean", "Sub-texts", "Words", "Seconds", "Pictures of the detections")
    rows = list(map(train, METHODS))
    print(Table("\nOn generated images that neither model trained on (iou protocol)", header, rows))
