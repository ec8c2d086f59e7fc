"""A second thread for training, whose kernels free the GIL, while the caller gets on with the rest."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from w2v_paddle.interrupts import cancellation
from w2v_paddle.ranks import launched_ranks

Start = Callable[[Callable[[], Any]], Callable[[], Any]]  # takes some work, and gives the wait for its result


@contextmanager
def background() -> Iterator[Start]:
    """Work is done in the order that it was started. If the caller fails, as at Ctrl-C, it is stopped."""
    if launched_ranks() > 1:  # ranks train together, so one model at a time
        yield cache
        return
    pool, context, cancelled = ThreadPoolExecutor(1), copy_context(), threading.Event()
    context.run(cancellation.set, cancelled)
    try:
        yield lambda work: pool.submit(context.run, work).result
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
