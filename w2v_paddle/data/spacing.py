"""The tokenizer's full rules hold the GIL. So where most of a text needs them, processes apply them."""

import re
from concurrent.futures import Executor
from threading import Lock

from w2v_paddle.parallel import start_processes
from w2v_paddle.text.tokenizer import Tokenizer

WORTH_PROCESSES = 1_000_000  # characters in one call
_PART = re.compile(r".{1,200000}[^\n]*\n?", re.S)  # whole lines


class Spacer:
    """`Tokenizer.space_out`, for several threads to call."""

    def __init__(self, tokenizer: Tokenizer, workers: int) -> None:
        self._space_out, self._workers, self._lock = tokenizer.space_out, workers, Lock()
        self._pool: Executor | None = None

    def __call__(self, text: str) -> str:
        with self._lock:
            if self._pool is None and self._workers > 1 and len(text) >= WORTH_PROCESSES:
                self._pool = start_processes(self._workers)
        if self._pool is None:
            return self._space_out(text)
        return " ".join(self._pool.map(self._space_out, _PART.findall(text)))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
