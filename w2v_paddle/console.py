"""Notes, warnings and progress, on standard error or in a notebook's cell."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from html import escape
from typing import TextIO

SECONDS_BETWEEN_PLAIN_LINES = 10
SECONDS_BETWEEN_REDRAWS = 0.25  # in a notebook, where shorter work gets no bar
_is_silent = ContextVar("is_silent", default=False)
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}


def printable(text: str) -> str:
    """Users' text with control characters spelt out, lest it steer a terminal, and lone surrogates too."""
    return text.translate(_CONTROLS).encode(errors="backslashreplace").decode()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def _write(message: str, stream: TextIO) -> None:
    stream.write(printable(message) + "\n")
    stream.flush()


@contextmanager
def silence() -> Iterator[None]:
    """Show nothing but errors meanwhile."""
    token = _is_silent.set(True)
    try:
        yield
    finally:
        _is_silent.reset(token)


def note(message: str) -> None:
    if not _is_silent.get():
        _write(message, sys.stdout if _in_notebook() else sys.stderr)  # which Jupyter shows in red


def report_error(message: object) -> None:
    _write(f"error: {message}", sys.stderr)


def warn(message: str) -> None:
    if not _is_silent.get():
        _write(f"warning: {message}", sys.stderr)


def _status(done: float, total: float | None, unit: str, rate: float) -> str:
    speed = f"{rate / 1e6:.1f} M {unit}/s" if rate >= 1e6 else f"{rate:,.0f} {unit}/s"
    if not total or not rate:
        return f"{done:,.0f} {unit}, {speed}"
    return f"{done / total:.0%}, {speed}, {timedelta(seconds=round(max(total - done, 0) / rate))} left"


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[status]}")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=total, status="")
        yield lambda done, status: bar.update(task, completed=done, status=status)


@contextmanager
def _notebook_bar(label: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    """Plain HTML, redrawn in place. Rich would need ipywidgets, in the kernel and in the browser."""
    from IPython.display import DisplayHandle

    output, last, is_drawn = DisplayHandle(), time.monotonic(), False

    def show(done: float, status: str) -> None:
        nonlocal last, is_drawn
        if time.monotonic() - last >= SECONDS_BETWEEN_REDRAWS:
            name, share = printable(label), f' value="{done / total:.3f}"' if total else ""
            html = f"{escape(name)} <progress{share}></progress> {status}"
            draw = output.update if is_drawn else output.display
            last, is_drawn = time.monotonic(), True
            draw({"text/html": html, "text/plain": f"{name}: {status}"}, raw=True)

    try:
        yield show
    finally:
        if is_drawn:
            output.update({"text/html": "", "text/plain": ""}, raw=True)


@contextmanager
def _lines(label: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    last = time.monotonic()

    def show(done: float, status: str) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_PLAIN_LINES:
            last = time.monotonic()
            note(f"{label}: {status}")

    yield show


@contextmanager
def progress(
    label: str, total: float | None, unit: str, start: float = 0
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount done. A bar on a terminal or in a notebook, else lines."""
    began = time.perf_counter()
    display = _notebook_bar if _in_notebook() else _bar if sys.stderr.isatty() else _lines
    with (_lines if _is_silent.get() else display)(label, total) as show:
        yield lambda done: show(
            done, _status(done, total, unit, (done - start) / (time.perf_counter() - began))
        )
