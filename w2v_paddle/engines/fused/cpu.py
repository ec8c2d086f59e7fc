"""The fused engine on the CPU: lock-free threads over a queue of chunks.

Threads that share a frequent row keep taking it out of each other's caches. So each has a private copy
of those rows, further down the same table, and the copies are merged after every leg.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.engines.base import INPUTS, OUTPUTS, POSITIONS, Copy, Job
from w2v_paddle.engines.fused import glove, simd, step
from w2v_paddle.engines.fused.cpu_tile import AHEAD, CPU
from w2v_paddle.engines.fused.device import Chunks, make_worker
from w2v_paddle.engines.fused.engine import padded_copy, padded_table
from w2v_paddle.engines.fused.layout import BLOCK, TILE, Desk, Recipe, ring_size
from w2v_paddle.engines.fused.word2vec import FusedWord2Vec
from w2v_paddle.engines.merging import Merger, Rows
from w2v_paddle.jit import kernel
from w2v_paddle.parallel import Crew

HOT_ROWS = 4096
PRIVATE_BYTES = 100e6
PAIRS_BETWEEN_MERGES = 1e7
LEAST_MERGES = 8  # an epoch; with fewer, the copies drift apart and accuracy falls

word2vec_chunk = step.make_step(CPU)
_word2vec_worker = make_worker(CPU, word2vec_chunk)
_glove_worker = make_worker(CPU, glove.make_step(CPU))


@cache
def _word2vec_kernel(recipe: Recipe) -> Any:
    def train_word2vec(shared: Any, desk: Desk, chunks: Chunks, queue: np.ndarray) -> tuple[float, int]:
        return _word2vec_worker((*shared, recipe), desk, chunks, queue)

    return kernel(train_word2vec, recipe)


@kernel
def _train_glove(*arguments: Any) -> tuple[float, int]:
    return _glove_worker(*arguments)


class Threads(Crew):
    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.work_between_pauses = PAIRS_BETWEEN_MERGES * max(1, count / 8)

    def place(self, array: np.ndarray) -> np.ndarray:
        return array

    def to_host(self, array: np.ndarray) -> np.ndarray:
        return array

    def run(self, kernel: Any, shared: tuple[Any, ...], desks: Any, chunks: Chunks) -> tuple[float, int]:
        job = chunks, np.zeros(1, np.int64)
        # The caller makes the first call alone, so that Ctrl-C can stop the compiler.
        results = self.map(lambda desk: kernel(shared, desk, *job), desks if kernel.signatures else desks[:1])
        return sum(loss for loss, _ in results), sum(predictions for _, predictions in results)


class CpuWord2Vec(FusedWord2Vec):
    def __init__(self, job: Job, threads: Threads) -> None:
        super().__init__(job, threads, tile_keeps_pace=job.frozen is None or job.config.subwords)
        merges = len(job.items) / CHUNK / self.leg_size(sys.maxsize)
        affordable = int(PRIVATE_BYTES / (8 * job.config.dim * self.workers))
        is_worth_it = self.workers > 1 and merges >= LEAST_MERGES
        self.hot = min(HOT_ROWS, len(job.corpus.vocabulary), affordable) if is_worth_it else 0
        self.shifts = job.shapes[INPUTS][0] + self.hot * np.arange(self.workers)
        self.merger, self.kernel = Merger(threads), _word2vec_kernel(self.recipe)
        self.desks = [self._desk(int(shift)) for shift in self.shifts]

    def _desk(self, shift: int) -> Desk:
        """Every part has cache lines of its own."""
        rules, ring = self.rules, (ring_size(AHEAD // 2), self.block_columns)
        steps, mean, staged, staged_from = (
            padded_table(rows, self.job.config.dim) for rows in self.desk_rows
        )
        return Desk(
            padded_table(1, rules.kept_size)[0].view(np.int32),
            padded_table(*ring).view(np.int32),
            padded_table(*ring).view(np.int32),
            padded_table(*ring),
            padded_table(1, 2 + 2 * rules.window)[0].view(np.int32),
            padded_table(1, BLOCK * TILE + simd.CACHE_LINE),
            steps,
            mean,
            staged,
            staged_from,
            self.hot,
            shift,
        )

    def pad(self, name: str, table: np.ndarray) -> np.ndarray:
        if name == POSITIONS:
            return padded_copy(table)
        # Both tables get the same shifts. The rows in between are never written, and take no memory.
        padded = padded_copy(table, self.shifts[-1] + self.hot)
        padded[self.shifts[0] :] = np.tile(padded[: self.hot], (self.workers, 1))
        return padded

    def for_every_copy(self, pace: np.ndarray) -> np.ndarray:
        return np.append(pace, np.tile(pace[: self.hot], self.workers))

    def _private_rows(self, name: str) -> list[np.ndarray]:
        return [self.tables[name][shift : shift + self.hot] for shift in self.shifts]

    def after_leg(self) -> None:
        if not self.hot:
            return
        numbers = np.arange(self.hot)
        self.merger.merge(
            Rows(self.tables[name], self._private_rows(name), numbers, np.zeros(self.hot, np.float32))
            for name in (INPUTS, OUTPUTS)
        )

    @contextmanager
    def editing(self, name: str, rows: int) -> Iterator[np.ndarray]:
        yield self.tables[name]
        for copy in self._private_rows(name) if name != POSITIONS else ():
            copy[:rows] = self.tables[name][: min(rows, self.hot)]


def make_engine(job: Job) -> Copy:
    threads = Threads(job.config.threads or 1)
    return (
        glove.FusedGlove(job, threads, _train_glove, desks=range(threads.count))
        if job.config.model == "glove"
        else CpuWord2Vec(job, threads)
    )
