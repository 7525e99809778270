"""The trained models that ship with textdet, by name."""

from os import PathLike
from pathlib import Path

from textdet.errors import TextdetError

FOLDER = Path(__file__).parent / "weights"
DEFAULT_MODEL = "east"
CHECKPOINTS = {"east": "east.pth", "core-text": "core-text.pth"}
EXPORTS = {"east": "east.onnx"}


def find_model(model: str | PathLike[str], *, prefer_export: bool = False) -> Path:
    """A user's file, or failing that, the bundled model of that name."""
    if Path(model).is_file():
        return Path(model)
    files = CHECKPOINTS | EXPORTS if prefer_export else CHECKPOINTS
    if str(model) not in files:
        raise TextdetError(
            f"the model {model} does not exist; expected a file, or one of {', '.join(files)}"
        )
    return FOLDER / files[str(model)]
