"""The tasks' matrix products are small, and BLAS's own threads slow them. Parts of a file share the cores."""

from collections.abc import Callable, Iterable

import numpy  # noqa: F401  only a library that is loaded can be limited
from threadpoolctl import threadpool_limits

from w2v_paddle.machine import usable_cores
from w2v_paddle.parallel import Item, Result, map_ahead

MOST_THREADS = 4  # each holds a part's features, and NumPy frees the GIL only some of the time

on_one_thread = threadpool_limits.wrap(limits=1, user_api="blas")


def side_by_side(work: Callable[[Item], Result], parts: Iterable[Item]) -> list[Result]:
    with threadpool_limits(1, "blas"):
        return list(map_ahead(work, parts, min(usable_cores(), MOST_THREADS)))
