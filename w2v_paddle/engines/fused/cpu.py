"""The fused engine on the CPU: lock-free threads over a queue of chunks.

Threads that share a frequent row keep taking it out of each other's caches. So each has a private copy
of those rows, further down the same table, and the copies are merged after every leg.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2v_paddle.data.order import Leg
from w2v_paddle.data.walker import Rules, Sampler
from w2v_paddle.engines.base import INPUTS, OUTPUTS, POSITIONS, Job, Weights
from w2v_paddle.engines.fused import simd
from w2v_paddle.engines.fused.cpu_tile import AHEAD, CPU
from w2v_paddle.engines.fused.engine import FusedEngine, padded_table
from w2v_paddle.engines.fused.simd import WIDTH, load, splat, store
from w2v_paddle.engines.fused.step import BLOCK, TILE, Desk, Recipe, Tables, make_step, ring_size
from w2v_paddle.jit import kernel

HOT_ROWS = 4096
PRIVATE_BYTES = 100e6
PAIRS_BETWEEN_MERGES = 1e7
LEAST_MERGES = 8  # an epoch; with fewer, the copies drift apart and accuracy falls

train_chunk = make_step(CPU)


@kernel
def _work(
    sampler: Sampler,
    rules: Rules,
    tables: Tables,
    recipe: Recipe,
    desk: Desk,
    leg: Leg,
    rates: np.ndarray,
    queue: np.ndarray,
) -> tuple[float, int]:
    loss, predictions = 0.0, 0  # float64: a float32 total would stop growing
    k = simd.claim(queue)
    while k < leg.starts.size:
        summed, made = train_chunk(
            sampler, rules, tables, recipe, desk, leg.tokens, leg.seed, leg.starts[k], rates[k]
        )
        loss, predictions, k = loss + summed, predictions + made, simd.claim(queue)
    return loss, predictions


@kernel
def _merge(table: np.ndarray, shifts: np.ndarray, first: int, last: int) -> None:
    """Give each row and its copies the copies' summed change, scaled down as far as they all made the same one."""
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


class CpuEngine(FusedEngine):
    def __init__(self, job: Job) -> None:
        config, stream = job.config, job.stream
        super().__init__(job, config.threads or 1, tile_keeps_pace=job.frozen is None or config.subwords)
        self.pool = ThreadPoolExecutor(self.workers)
        self.pairs_between_pauses = PAIRS_BETWEEN_MERGES * max(1, self.workers / 8)
        words = len(job.corpus.vocabulary)
        merges = job.corpus.tokens.size / 256 / self.leg_size(2**62)
        affordable = int(PRIVATE_BYTES / (8 * config.dim * self.workers))
        self.hot = min(HOT_ROWS, words, affordable) if self.workers > 1 and merges >= LEAST_MERGES else 0
        self.shared_rows = job.shapes[INPUTS][0]
        self.shifts = self.shared_rows + self.hot * np.arange(self.workers)
        self.desks = [self._desk(int(shift)) for shift in self.shifts]
        self.sampler = stream.sampler

    def _desk(self, shift: int) -> Desk:
        rules, ring = self.rules, (ring_size(AHEAD // 2), self.block_columns)
        return Desk(
            padded_table(1, rules.kept_size)[0].view(np.int32),
            padded_table(*ring).view(np.int32),
            padded_table(*ring),
            padded_table(1, 1 + 2 * rules.window)[0].view(np.int32),
            padded_table(1, BLOCK * TILE + simd.CACHE_LINE),
            *(padded_table(rows, self.job.config.dim) for rows in self.row_counts),
            self.hot,
            shift,
        )

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        padded = {}
        for name, table in weights:
            rows, dim = table.shape
            # Both tables get the same shifts. Rows that nothing writes take no memory.
            padded[name] = padded_table(rows if name == POSITIONS else self.shifts[-1] + self.hot, dim)
            padded[name][:rows, :dim] = table
            del table
        for name in (INPUTS, OUTPUTS):
            padded[name][self.shared_rows :] = np.tile(padded[name][: self.hot], (self.workers, 1))
        self.tables = self.host_tables(padded, np.ones(self.shared_rows), np.ones(1))

    def run(self, leg: Leg, rates: np.ndarray) -> tuple[float, int]:
        queue = np.zeros(1, np.int64)

        def work(desk: Desk) -> tuple[float, int]:
            return _work(self.sampler, self.rules, self.tables, self.recipe, desk, leg, rates, queue)

        def merge(part: int) -> None:
            for table in self.tables[:2]:
                _merge(
                    table, self.shifts, self.hot * part // self.workers, self.hot * (part + 1) // self.workers
                )

        # The first call compiles. Here, in the caller's thread, Ctrl-C can stop that.
        if not _work.signatures:
            _work(
                self.sampler,
                self.rules,
                self.tables,
                self.recipe,
                self.desks[0],
                leg,
                rates,
                queue + rates.size,
            )
        losses, predictions = zip(*self.pool.map(work, self.desks), strict=True)
        if self.hot:
            list(self.pool.map(merge, range(self.workers)))
        return sum(losses), sum(predictions)
