"""Starting the workers of a run. detectron2's own launcher cannot use CPUs or `torchrun`."""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import torch
from torch import distributed, multiprocessing

from textdet.errors import Interrupted, TextdetError
from textdet.training.interruption import deferred_signals


@dataclass(frozen=True)
class Workers:
    """One process for each GPU, joined by NCCL, or several on CPUs, joined by gloo."""

    on_gpus: bool
    per_machine: int = 1
    machines: int = 1
    machine_rank: int = 0
    url: str = "auto"


def launch(work: Callable[[], None], workers: Workers) -> None:
    """Call `work`, which must be picklable, in each of this machine's workers."""
    if distributed.is_torchelastic_launched():
        rank, size, local_rank = (int(os.environ[n]) for n in ("RANK", "WORLD_SIZE", "LOCAL_RANK"))
        _work_in_group(work, replace(workers, url="env://"), rank, size, local_rank)
    elif workers.per_machine == workers.machines == 1:
        work()
    else:
        _check(workers)
        with tempfile.TemporaryDirectory() as folder:
            if workers.url == "auto":
                # Meeting in a file and talking on loopback opens no port to the network.
                workers = replace(workers, url=(Path(folder) / "meeting").as_uri())
                os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
            _spawn(work, workers)


def _check(workers: Workers) -> None:
    if workers.per_machine < 1 or not 0 <= workers.machine_rank < workers.machines:
        raise TextdetError("--num-gpus must be at least 1, and --machine-rank below --num-machines")
    if workers.on_gpus and workers.per_machine > (found := torch.cuda.device_count()):
        raise TextdetError(f"--num-gpus is {workers.per_machine}, but PyTorch finds {found}")
    if workers.machines > 1 and workers.url == "auto":
        raise TextdetError("several machines need --dist-url tcp://HOST:PORT of machine 0")


def _spawn(work: Callable[[], None], workers: Workers) -> None:
    messages: SimpleQueue[str] = multiprocessing.get_context("spawn").SimpleQueue()
    group = multiprocessing.spawn(
        _run_spawned, (work, workers, messages), workers.per_machine, join=False
    )

    def pass_on() -> None:
        for process in group.processes:
            process.terminate()

    with deferred_signals(pass_on) as signals:
        try:
            while not group.join():
                pass
        except (
            multiprocessing.ProcessExitedException,
            multiprocessing.ProcessRaisedException,
        ) as error:
            # When one worker stops on a user's mistake, the others only see a closed connection.
            message = None if messages.empty() else messages.get()
            if signals:
                raise Interrupted(message or "Stopped", signals[0]) from error
            if message is None:
                raise
            raise TextdetError(message) from error


def _run_spawned(
    local_rank: int, work: Callable[[], None], workers: Workers, messages: "SimpleQueue[str]"
) -> None:
    torch.set_num_threads(max(torch.get_num_threads() // workers.per_machine, 1))
    rank = workers.machine_rank * workers.per_machine + local_rank
    try:
        _work_in_group(work, workers, rank, workers.machines * workers.per_machine, local_rank)
    except (TextdetError, OSError) as error:
        messages.put(str(error))
        sys.exit(1)


def _work_in_group(
    work: Callable[[], None], workers: Workers, rank: int, size: int, local_rank: int
) -> None:
    # gloo and NCCL print to the process's stdout, which is for results.
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if workers.on_gpus:
        torch.cuda.set_device(local_rank)
    backend = "nccl" if workers.on_gpus else "gloo"
    distributed.init_process_group(backend, workers.url, rank=rank, world_size=size)
    work()
    distributed.destroy_process_group()
