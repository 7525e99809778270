"""Putting Ctrl-C and SIGTERM off until the work can be saved."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals(on_signal: Callable[[], None] = lambda: None) -> Iterator[list[int]]:
    """Gives a list that fills with the signals that arrive. A second Ctrl-C does not wait.

    If the block ends without an exception, the first signal then takes its usual course.
    """
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)
        on_signal()

    earlier = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
