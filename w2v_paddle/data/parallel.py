"""Work spread over cores, with results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_ahead(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    start_pool: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[Result]:
    """Like `Executor.map`, but only a few items ahead, which bounds memory and the wait after Ctrl-C."""
    if workers == 1:
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    with start_pool(workers) as pool:
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > workers + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()
