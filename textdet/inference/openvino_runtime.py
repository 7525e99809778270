"""Importing OpenVINO without its usage statistics."""

import sys
from types import ModuleType


def import_openvino() -> ModuleType:
    """Its model converter, which `import openvino` loads, sends an event to an analytics service.

    OpenVINO does without the converter where that cannot be imported. The entry is taken out again,
    so that a program can still import the converter for itself.
    """
    converter = "openvino.tools.ovc"
    hidden = sys.modules.setdefault(converter, None) is None  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if hidden:
            del sys.modules[converter]
    return openvino
