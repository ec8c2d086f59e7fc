"""The fused engine on the GPU: thousands of warps, each with a chunk of its own."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import MARGIN, SHARD, Leg
from w2v_paddle.data.walker import Rules, Sampler
from w2v_paddle.engines import contention
from w2v_paddle.engines.base import Job, Weights
from w2v_paddle.engines.fused.engine import FusedEngine, padded_table
from w2v_paddle.engines.fused.gpu_tile import WARP, claim, lane, make_device, sync
from w2v_paddle.engines.fused.step import Desk, Recipe, Tables, make_step
from w2v_paddle.engines.memory import check_fit, table_bytes

WARPS_PER_BLOCK, BLOCKS_PER_PROCESSOR = 4, 4
CHUNKS_PER_WARP = 8  # at least, in an epoch: a small corpus must not be in flight all at once


@cache
def make_kernel(dim: int, rules: Rules, recipe: Recipe, block_columns: int) -> Any:
    """Rules and recipe are constants of the kernel, so that the branches for other models drop out."""
    train_chunk = make_step(make_device(dim))
    kept_size, inputs_size = rules.kept_size, 1 + 2 * rules.window

    @cuda.jit(fastmath=True)
    def work(
        sampler: Sampler,
        tables: Tables,
        scratch: tuple[np.ndarray, ...],
        tokens: np.ndarray,
        seed: int,
        starts: np.ndarray,
        rates: np.ndarray,
        queue: np.ndarray,
        totals: np.ndarray,
    ) -> None:
        kept = cuda.shared.array((WARPS_PER_BLOCK, kept_size), np.int32)
        outputs = cuda.shared.array((WARPS_PER_BLOCK, 1, block_columns), np.int32)
        signs = cuda.shared.array((WARPS_PER_BLOCK, 1, block_columns), np.float32)
        inputs = cuda.shared.array((WARPS_PER_BLOCK, inputs_size), np.int32)
        here, worker = cuda.threadIdx.x // WARP, cuda.grid(1) // WARP
        if worker >= scratch[0].shape[0]:
            return
        inputs[here, 0] = 0
        for k in range(lane(), block_columns, WARP):
            outputs[here, 0, k], signs[here, 0, k] = 0, 0
        sync()
        steps, mean, staged, staged_from = (
            scratch[0][worker],
            scratch[1][worker],
            scratch[2][worker],
            scratch[3][worker],
        )
        desk = Desk(
            kept[here], outputs[here], signs[here], inputs[here], mean, steps, mean, staged, staged_from, 0, 0
        )

        loss, predictions = 0.0, 0
        k = claim(queue)
        while k < starts.size:
            summed, made = train_chunk(
                sampler, rules, tables, recipe, desk, tokens, seed, starts[k], rates[k]
            )
            loss, predictions, k = loss + np.float64(summed), predictions + made, claim(queue)
        cuda.atomic.add(totals, 0, loss)
        if lane() == 0:
            cuda.atomic.add(totals, 1, np.float64(predictions))

    return work


def workers_in_flight(job: Job, most: int) -> int:
    """Fewer than the GPU could run, if the corpus or the vocabulary is small."""
    by_vocabulary = contention.windows_at_once(job.stream, job.lr)
    return max(1, int(min(most, by_vocabulary, job.corpus.tokens.size / CHUNK / CHUNKS_PER_WARP)))


def paces(job: Job, workers: int) -> list[np.ndarray]:
    """Thousands of warps step a frequent row from the same stale value. At full pace it would diverge."""
    inputs = contention.input_loads(job.stream, job.lr)
    if job.bags:  # a staged word holds its steps back while the window passes over it
        held_back = np.repeat(inputs * job.config.window, np.diff(job.bags.starts))
        inputs = np.bincount(job.bags.rows, held_back, job.bags.table_rows)
    outputs = contention.output_loads(job.stream, job.lr)
    return [contention.paces(loads * (workers - 1)) for loads in (inputs, outputs)]


class GpuEngine(FusedEngine):
    def __init__(self, job: Job) -> None:
        processors = cuda.get_current_device().MULTIPROCESSOR_COUNT
        workers = workers_in_flight(job, processors * BLOCKS_PER_PROCESSOR * WARPS_PER_BLOCK)
        super().__init__(job, workers, tile_keeps_pace=not job.config.subwords)
        self.pairs_between_pauses = 1e6 * workers
        dim = job.config.dim
        uses = (
            not self.recipe.in_place,
            self.recipe.cbow,
            *[self.recipe.subwords or self.recipe.position_weights] * 2,
        )
        shapes = [
            (workers, rows if used else 1, dim) for rows, used in zip(self.row_counts, uses, strict=True)
        ]
        shard_bytes = 4 * min(job.corpus.tokens.size, SHARD + 2 * MARGIN)
        needed = table_bytes(job) + 4 * sum(map(np.prod, shapes)) + 2 * shard_bytes
        check_fit(job, needed, cuda.current_context().get_memory_info().free, "the GPU")

        self.scratch = tuple(cuda.device_array(shape, np.float32) for shape in shapes)
        self.sampler = Sampler(*map(cuda.to_device, job.stream.sampler))
        self.kernel = make_kernel(dim, self.rules, self.recipe, self.block_columns)
        self.shard: np.ndarray | None = None

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        padded = {}
        for name, table in weights:
            padded[name] = padded_table(*table.shape)
            padded[name][:, : table.shape[1]] = table
            del table
        self.tables = Tables(*map(cuda.to_device, self.host_tables(padded, *paces(self.job, self.workers))))

    def run(self, leg: Leg, rates: np.ndarray) -> tuple[float, int]:
        if leg.tokens is not self.shard:
            self.shard, self.tokens = leg.tokens, cuda.to_device(leg.tokens)
        starts, rates, queue, totals = map(
            cuda.to_device, (leg.starts, rates, np.zeros(1, np.int32), np.zeros(2))
        )
        launch = self.kernel[-(-self.workers // WARPS_PER_BLOCK), WARP * WARPS_PER_BLOCK]
        launch(self.sampler, self.tables, self.scratch, self.tokens, leg.seed, starts, rates, queue, totals)
        loss, predictions = totals.copy_to_host()
        return float(loss), round(predictions)

    def to_host(self, table: Any) -> np.ndarray:
        return table.copy_to_host()
