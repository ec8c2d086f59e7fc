"""Ranks under `paddle.distributed.launch`. Paddle starts them and carries the data.

Paddle's gloo gives up on a peer after 30 s, and a save or a compilation may take longer. So a roll call
comes before each exchange, and is repeated until all are ready. A thread answers it for a rank that is busy.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import numpy as np

from w2v_paddle.console import report_error, silence
from w2v_paddle.errors import InputError, import_paddle
from w2v_paddle.ranks import ALONE, Ranks, launched_gpu, launched_ranks

SECONDS_BETWEEN_ANSWERS = 3
_BUSY, _READY, _FAILED = range(3)
_BYTES_AT_A_TIME = 1 << 26
_REMEDY = "Look in the ranks' logs, then launch again with --resume."


class _Ended(InputError):
    """Another rank has ended the job, so there is nobody left to tell."""


class _Wire(Ranks):
    """Paddle's exchanges, on arrays."""

    def __init__(self, on_cpu: bool) -> None:
        self._paddle, self._distributed = import_paddle(), import_paddle().distributed
        if on_cpu or not self._paddle.is_compiled_with_cuda():
            os.environ["PADDLE_DISTRI_BACKEND"] = "gloo"
        if not self._distributed.is_initialized():
            self._distributed.init_parallel_env()
        self.index, self.count = self._distributed.get_rank(), self._distributed.get_world_size()
        self._on_gpu = self._distributed.get_backend().lower() == "nccl"

    def _exchange(self, array: np.ndarray, operation: Callable[[Any], object]) -> None:
        tensor = self._paddle.from_dlpack(array)
        try:
            operation(tensor := tensor.cuda(launched_gpu()) if self._on_gpu else tensor)
        except (RuntimeError, OSError) as error:
            raise _Ended(f"Rank {self.index} lost another rank, which is dead or hung. {_REMEDY}") from error
        if self._on_gpu:
            array[:] = tensor.numpy()

    def add(self, array: np.ndarray) -> None:
        self._exchange(array, self._distributed.all_reduce)

    def share(self, array: np.ndarray, source: int = 0) -> None:
        data = array.reshape(-1).view(np.uint8)
        for start in range(0, data.size, _BYTES_AT_A_TIME):
            part = data[start : start + _BYTES_AT_A_TIME]
            self._exchange(part, lambda tensor: self._distributed.broadcast(tensor, source))


class _Launched(Ranks):
    def __init__(self, on_cpu: bool, timeout: float) -> None:
        self._timeout, self._lock, self._left = timeout, threading.Lock(), threading.Event()
        self._awaited: str | None = "another rank to start"
        import_paddle()
        self._since = time.monotonic()  # this rank began to wait, or was last heard
        threading.Thread(target=self._watch, daemon=True).start()
        self._wire = _Wire(on_cpu)
        self.index, self.count, self._awaited = self._wire.index, self._wire.count, None
        threading.Thread(target=self._answer_while_busy, daemon=True).start()

    def _watch(self) -> None:
        """A blocked exchange cannot be interrupted, so only ending the process ends it."""
        while not self._left.wait(0.5):
            if (awaited := self._awaited) and time.monotonic() - self._since > self._timeout:
                report_error(
                    f"Waited {self._timeout:g} s for {awaited}, which is dead or hung. "
                    f"{_REMEDY} If it was only slow, raise rank_timeout."
                )
                os._exit(1)

    def _answer_while_busy(self) -> None:
        with suppress(_Ended):  # the next exchange will find that too
            while not self._left.wait(1):
                with self._lock:
                    if time.monotonic() - self._since > SECONDS_BETWEEN_ANSWERS and not self._left.is_set():
                        self._wire.numbers(_BUSY)

    @contextmanager
    def _together(self, failure: str | None = None) -> Iterator[None]:
        self._since, self._awaited = time.monotonic(), "another rank"
        try:
            with self._lock:
                while _BUSY in (answers := self._wire.numbers(_READY if failure is None else _FAILED)):
                    self._awaited = f"rank {answers.index(_BUSY)}"
                if _FAILED in answers:
                    first = answers.index(_FAILED)
                    raise _Ended(f"Rank {first} failed: {self._wire.gather_json(failure)[first]}")
                yield
        finally:
            self._since, self._awaited = time.monotonic(), None

    def add(self, array: np.ndarray) -> None:
        with self._together():
            self._wire.add(array)

    def share(self, array: np.ndarray, source: int = 0) -> None:
        with self._together():
            self._wire.share(array, source)

    def leave(self, failure: BaseException | None) -> None:
        """All leave together, so that one's failure stops the others, and they can say why."""
        try:
            if not isinstance(failure, _Ended):
                reason = None if failure is None else str(failure) or type(failure).__name__
                with suppress(_Ended) if failure else nullcontext(), self._together(reason):
                    self._left.set()
        finally:
            self._left.set()


@contextmanager
def join_ranks(on_cpu: bool, timeout: float) -> Iterator[Ranks]:
    """The launcher's ranks, if it started several. All but the first are silent meanwhile."""
    if launched_ranks() < 2:
        yield ALONE
        return
    ranks = _Launched(on_cpu, timeout)
    try:
        with silence() if ranks.index else nullcontext():
            yield ranks
    except BaseException as failure:
        ranks.leave(failure)
        raise
    ranks.leave(None)
