"""Lets work reach a safe point before Ctrl-C or SIGTERM ends it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn

# Signals reach only the main thread. It sets this event for work that it started in another.
cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


class Interrupts:
    def __init__(self) -> None:
        self.received = 0
        in_main_thread = threading.current_thread() is threading.main_thread()  # only it may take signals
        self._signals = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()

    def __enter__(self) -> "Interrupts":
        self._earlier = {number: signal.signal(number, self._receive) for number in self._signals}
        return self

    def __exit__(self, *failure: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def _receive(self, number: int, frame: Any) -> None:
        if self.received == number == signal.SIGINT:  # pressed again: the user will not wait
            stop_for(number)
        self.received = number


def stop_for(number: int) -> NoReturn:
    stop = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
    vars(stop)["_render_traceback_"] = lambda: ["KeyboardInterrupt"]  # all that a notebook need show
    raise stop


def stop_if_cancelled() -> None:
    if (event := cancellation.get()) and event.is_set():
        stop_for(signal.SIGINT)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a large library's import, which would otherwise be left broken for the rest of the process."""
    with Interrupts() as interrupts:
        yield
    if interrupts.received:
        signal.raise_signal(interrupts.received)
