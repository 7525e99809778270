"""Parsing the command line, and turning a user's mistake into one message."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence

from textdet.cli import detect, evaluate, export, inspect, robustness, synth, train
from textdet.errors import Interrupted, TextdetError

_COMMANDS = {
    "detect": detect,
    "train": train,
    "export": export,
    "evaluate": evaluate,
    "robustness": robustness,
    "inspect": inspect,
    "synth": synth,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="textdet", description="Scene text detection.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    atexit.register(gc.freeze)  # Python's last collection takes most of a second over torch
    try:
        options.run(options)
    except BrokenPipeError:  # as under `| head`
        return 141
    except Interrupted as interruption:
        print(interruption, file=sys.stderr)
        return interruption.exit_status
    except (TextdetError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
