"""The fused engine on the CPU: lock-free threads over a queue of chunks.

Threads that share a frequent row keep taking it out of each other's caches. So each has a private copy
of those rows, further down the same table, and the copies are merged after every leg.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.engines.base import INPUTS, OUTPUTS, POSITIONS, Engine, Job
from w2v_paddle.engines.fused import glove, simd, step
from w2v_paddle.engines.fused.cpu_tile import AHEAD, CPU
from w2v_paddle.engines.fused.device import Chunks, make_worker
from w2v_paddle.engines.fused.engine import padded_copy, padded_table
from w2v_paddle.engines.fused.layout import BLOCK, TILE, Desk, ring_size
from w2v_paddle.engines.fused.simd import WIDTH, load, splat, store
from w2v_paddle.engines.fused.word2vec import FusedWord2Vec
from w2v_paddle.jit import kernel

HOT_ROWS = 4096
PRIVATE_BYTES = 100e6
PAIRS_BETWEEN_MERGES = 1e7
LEAST_MERGES = 8  # an epoch; with fewer, the copies drift apart and accuracy falls

word2vec_chunk = step.make_step(CPU)
_word2vec_worker = make_worker(CPU, word2vec_chunk)
_glove_worker = make_worker(CPU, glove.make_step(CPU))


@kernel
def _train_word2vec(*arguments: Any) -> tuple[float, int]:
    return _word2vec_worker(*arguments)


@kernel
def _train_glove(*arguments: Any) -> tuple[float, int]:
    return _glove_worker(*arguments)


@kernel
def _merge(table: np.ndarray, shifts: np.ndarray, first: int, last: int) -> None:
    """Give a row and its copies the copies' summed change, scaled down as far as they made the same one."""
    for row in range(first, last):
        apart = together = splat(0)
        for d in range(0, table.shape[1], WIDTH):
            shared, change = load(table, row, d), splat(0)
            for shift in shifts:
                own = load(table, row + shift, d) - shared
                change, apart = change + own, apart + own * own
            together += change * change
            store(table, row + shifts[0], d, change)
        squares, square = simd.total(apart), simd.total(together)
        scale = squares / square if square > squares else np.float32(1)
        for d in range(0, table.shape[1], WIDTH):
            merged = load(table, row, d) + load(table, row + shifts[0], d) * scale
            store(table, row, d, merged)
            for shift in shifts:
                store(table, row + shift, d, merged)


class Threads:
    def __init__(self, count: int) -> None:
        self.count, self.pool = count, ThreadPoolExecutor(count)
        self.work_between_pauses = PAIRS_BETWEEN_MERGES * max(1, count / 8)

    def place(self, array: np.ndarray) -> np.ndarray:
        return array

    def to_host(self, array: np.ndarray) -> np.ndarray:
        return array

    def run(self, kernel: Any, shared: tuple[Any, ...], desks: Any, chunks: Chunks) -> tuple[float, int]:
        job = chunks, np.zeros(1, np.int64)
        others = [self.pool.submit(kernel, shared, desk, *job) for desk in desks[1:] if kernel.signatures]
        # The caller works too. It makes the first call alone, so that Ctrl-C can stop the compiler.
        results = [kernel(shared, desks[0], *job), *(other.result() for other in others)]
        return sum(loss for loss, _ in results), sum(predictions for _, predictions in results)


class CpuWord2Vec(FusedWord2Vec):
    def __init__(self, job: Job, threads: Threads) -> None:
        super().__init__(job, threads, tile_keeps_pace=job.frozen is None or job.config.subwords)
        merges = len(job.items) / CHUNK / self.leg_size(sys.maxsize)
        affordable = int(PRIVATE_BYTES / (8 * job.config.dim * self.workers))
        is_worth_it = self.workers > 1 and merges >= LEAST_MERGES
        self.hot = min(HOT_ROWS, len(job.corpus.vocabulary), affordable) if is_worth_it else 0
        self.shifts = job.shapes[INPUTS][0] + self.hot * np.arange(self.workers)
        self.pool, self.kernel = threads.pool, _train_word2vec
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

    def _merge_part(self, part: int) -> None:
        for name in (INPUTS, OUTPUTS):
            _merge(
                self.tables[name], self.shifts, *(self.hot * end // self.workers for end in (part, part + 1))
            )

    def after_leg(self) -> None:
        if self.hot:
            list(self.pool.map(self._merge_part, range(self.workers)))


def make_engine(job: Job) -> Engine:
    threads = Threads(job.config.threads or 1)
    return (
        glove.FusedGlove(job, threads, _train_glove, desks=range(threads.count))
        if job.config.model == "glove"
        else CpuWord2Vec(job, threads)
    )
