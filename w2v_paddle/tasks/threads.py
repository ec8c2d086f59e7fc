"""The tasks' matrix products are small, and BLAS's own threads slow them. Parts of a file share the cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy  # noqa: F401  only a library that is loaded can be limited
from threadpoolctl import ThreadpoolController

from w2v_paddle.machine import usable_cores
from w2v_paddle.parallel import Item, Result, map_ahead

MOST_THREADS = 4  # each holds a part's features, and NumPy frees the GIL only some of the time

_libraries = cache(ThreadpoolController)  # finding them takes milliseconds
_limiting = Lock()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The limit is the whole process's, and a second caller would save and restore the first one's."""
    with ExitStack() as stack:
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_libraries().limit(limits=1, user_api="blas"))
        yield


def side_by_side(work: Callable[[Item], Result], parts: Iterable[Item]) -> list[Result]:
    with on_one_thread():
        return list(map_ahead(work, parts, min(usable_cores(), MOST_THREADS)))
