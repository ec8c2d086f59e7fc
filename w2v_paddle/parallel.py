"""Work spread over cores, with results in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from w2v_paddle.interrupts import stop_if_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")


class Crew:
    """Threads for work that comes in many short bursts. The caller is one of them."""

    def __init__(self, count: int) -> None:
        self.count, self._pool = count, ThreadPoolExecutor(count)

    def map(self, work: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
        stop_if_cancelled()
        calls = list(zip(*arguments, strict=True))
        count = min(self.count, len(calls))

        def share(first: int) -> list[Result]:
            return [work(*call) for call in calls[first::count]]

        others = [self._pool.submit(share, first) for first in range(1, count)]
        shares = [share(0), *(other.result() for other in others)]
        return [shares[index % count][index // count] for index in range(len(calls))]


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def start_processes(workers: int) -> Executor:
    """Unlike the standard library's processes, loky's never run the user's script again."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))


def map_ahead(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    start_pool: Callable[[int], Executor] = ThreadPoolExecutor,
    worth_a_pool: int = 2,
) -> Generator[Result, None, None]:
    """Like `Executor.map`, but only a few items ahead, which bounds memory and the wait after Ctrl-C.

    The caller does the work itself if there are fewer items than `worth_a_pool`.
    """
    rest = iter(items)
    first = list(islice(rest, worth_a_pool if workers > 1 else 0))
    items = chain(first, rest)
    if len(first) < worth_a_pool:
        for item in items:
            stop_if_cancelled()
            yield work(item)
        return
    running: deque[Future[Result]] = deque()
    with start_pool(workers) as pool:
        try:
            for item in items:
                stop_if_cancelled()
                running.append(pool.submit(work, item))
                if len(running) > workers + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()
