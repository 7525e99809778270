"""Timing works side by side."""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

Work = Callable[[], object]

_work: Work  # of this process


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def median_seconds(*works: Work, rounds: int = 5) -> list[float]:
    """The works run in turn, so that the machine's drift falls on all alike."""
    timings: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, seconds in zip(works, timings, strict=True):
            started = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - started)
    return list(map(statistics.median, timings))


def costs(*builders: Callable[[], Work], rounds: int) -> list[Cost]:
    """Each work is built and warmed up in a process of its own, with its own allocator.

    Its memory is how far it raises the peak of that process.
    """
    spawn = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in builders]
        idle = [pool.submit(_warm_up, b).result() for pool, b in zip(pools, builders, strict=True)]
        works = [partial(lambda pool: pool.submit(_run).result(), pool) for pool in pools]
        seconds = median_seconds(*works, rounds=rounds)
        used = [p.submit(_peak).result() - before for p, before in zip(pools, idle, strict=True)]
    return list(map(Cost, seconds, used))


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def _warm_up(build: Callable[[], Work]) -> int:
    global _work
    idle = _peak()
    _work = build()
    _run()
    return idle


def _run() -> None:
    _work()
