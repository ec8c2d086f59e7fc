"""A second thread for training, whose kernels free the GIL, while the caller gets on with the rest."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from w2v_paddle.ranks import launched_ranks

Start = Callable[[Callable[[], Any]], Callable[[], Any]]  # takes some work, and gives the wait for its result


@contextmanager
def background() -> Iterator[Start]:
    """Work is done in the order that it was started. If the caller fails, as at Ctrl-C, it is stopped."""
    if launched_ranks() > 1:  # ranks train together, so one model at a time
        yield cache
        return
    started: list[Future[Any]] = []
    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(threading.get_ident).result()

        def start(work: Callable[[], Any]) -> Callable[[], Any]:
            started.append(pool.submit(copy_context().run, work))
            return started[-1].result

        try:
            yield start
        finally:
            if any(not (each.cancel() or each.done()) for each in reversed(started)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(CancelledError)
                )
