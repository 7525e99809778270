"""The command in a real process, forked from a server that has done the slow imports."""

import multiprocessing
import os
import resource
import signal
import sys
import time

from textdet.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["textdet.training.run", "torch._dynamo", "east_contrast"])
_PATIENCE = 240  # seconds, only so that a hang ends


def _run(arguments, log, limits):
    os.setsid()
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    sys.exit(main(arguments))


class Command:
    def __init__(self, arguments, log, limits=()):
        self.log = log
        self.process = _CONTEXT.Process(
            target=_run, args=(list(map(str, arguments)), log, dict(limits))
        )
        self.process.start()

    def wait_for(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert self.process.is_alive() and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.001)

    def finish(self):
        """The exit status and stderr."""
        self.process.join(_PATIENCE)
        self.process.kill()
        return self.process.exitcode, self.log.read_text()
