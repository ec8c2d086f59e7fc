"""The fused engine on the GPU: thousands of warps, each with a chunk of its own."""

import math
import warnings
from functools import cache
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import MARGIN, SHARD
from w2v_paddle.data.walker import Rules, Sampler
from w2v_paddle.engines import contention
from w2v_paddle.engines.base import Copy, Job
from w2v_paddle.engines.fused import glove, step
from w2v_paddle.engines.fused.device import Chunks, make_worker
from w2v_paddle.engines.fused.gpu_tile import WARP, lane, make_device, on_device, sync
from w2v_paddle.engines.fused.layout import Desk, Recipe, Tables
from w2v_paddle.engines.fused.word2vec import FusedWord2Vec
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.ranks import launched_gpu

WARPS_PER_BLOCK, BLOCKS_PER_PROCESSOR = 4, 4
CHUNKS_PER_WARP = 8  # at least, in an epoch: a small corpus must not be in flight all at once
GLOVE_WORDS_PER_WARP = 16

warnings.filterwarnings("ignore", ".*Grid size .* under-utilization")  # few warps are what a small job needs


@cuda.jit
def _do_nothing() -> None:
    pass


def try_launching() -> None:
    """Compiling and launching is the only sure test of the driver, the toolkit and NumPy together."""
    if (index := launched_gpu()) is not None:
        cuda.select_device(index % len(cuda.gpus))
    cuda.get_current_device()
    _do_nothing[1, 1]()
    cuda.synchronize()


@on_device
def _report(totals: np.ndarray, result: tuple[float, int]) -> None:
    cuda.atomic.add(totals, 0, result[0])
    if lane() == 0:
        cuda.atomic.add(totals, 1, np.float64(result[1]))


@cache
def word2vec_kernel(dim: int, rules: Rules, recipe: Recipe, block_columns: int) -> Any:
    """Rules and recipe are constants of the kernel, so that the branches for other models drop out."""
    device = make_device(dim)
    take_chunks = make_worker(device, step.make_step(device))
    kept_size, inputs_size = rules.kept_size, 2 + 2 * rules.window

    @cuda.jit(fastmath=True)
    def train(
        shared: Any, desks: Any, workers: int, chunks: Chunks, queue: np.ndarray, totals: np.ndarray
    ) -> None:
        kept = cuda.shared.array((WARPS_PER_BLOCK, kept_size), np.int32)
        outputs = cuda.shared.array((WARPS_PER_BLOCK, 1, block_columns), np.int32)
        signs = cuda.shared.array((WARPS_PER_BLOCK, 1, block_columns), np.float32)
        inputs = cuda.shared.array((WARPS_PER_BLOCK, inputs_size), np.int32)
        here, me = cuda.threadIdx.x // WARP, cuda.grid(1) // WARP
        if me >= workers:
            return
        inputs[here, 0] = 0
        for k in range(lane(), block_columns, WARP):
            outputs[here, 0, k], signs[here, 0, k] = 0, 0
        sync()
        near = kept[here], outputs[here], signs[here], inputs[here], signs[here]  # errors stay in registers
        far = desks[0][me], desks[1][me], desks[2][me], desks[3][me]
        desk = Desk(*(near + far + (0, 0)))
        _report(totals, take_chunks((shared[0], rules, shared[1], recipe), desk, chunks, queue))

    return train


@cache
def glove_kernel(dim: int) -> Any:
    device = make_device(dim)
    take_chunks = make_worker(device, glove.make_step(device))

    @cuda.jit(fastmath=True)
    def train(
        shared: Any, desks: Any, workers: int, chunks: Chunks, queue: np.ndarray, totals: np.ndarray
    ) -> None:
        if cuda.grid(1) // WARP < workers:
            _report(totals, take_chunks(shared, desks, chunks, queue))

    return train


class Warps:
    def __init__(self, count: int) -> None:
        self.count, self.work_between_pauses = count, 1e6 * count
        self._shard: np.ndarray | None = None

    def place(self, array: np.ndarray) -> Any:
        return cuda.to_device(array)

    def to_host(self, array: Any) -> np.ndarray:
        return array.copy_to_host()

    def run(self, kernel: Any, shared: tuple[Any, ...], desks: Any, chunks: Chunks) -> tuple[float, int]:
        if chunks.items is not self._shard:  # a corpus of many shards streams through
            self._shard, self._items = chunks.items, self.place(chunks.items)
        placed = Chunks(self._items, chunks.seed, *map(self.place, chunks[2:]))
        queue, totals = self.place(np.zeros(1, np.int32)), self.place(np.zeros(2))
        launch = kernel[math.ceil(self.count / WARPS_PER_BLOCK), WARP * WARPS_PER_BLOCK]
        launch(shared, desks, self.count, placed, queue, totals)
        loss, predictions = self.to_host(totals)
        return float(loss), round(predictions)


def _check_fit(job: Job, scratch_bytes: int = 0) -> None:
    needed = table_bytes(job) + scratch_bytes + 2 * job.items[: SHARD + 2 * MARGIN].nbytes
    check_fit(job, needed, cuda.current_context().get_memory_info().free, "the GPU")


class GpuWord2Vec(FusedWord2Vec):
    def __init__(self, job: Job, warps: Warps) -> None:
        super().__init__(job, warps, tile_keeps_pace=not job.config.subwords)
        shapes = [(warps.count, rows, job.config.dim) for rows in self.desk_rows]
        _check_fit(job, 4 * sum(map(math.prod, shapes)))
        self.desks = tuple(cuda.device_array(shape, np.float32) for shape in shapes)
        self.kernel = word2vec_kernel(job.config.dim, self.rules, self.recipe, self.block_columns)

    def share(self, sampler: Sampler, tables: Tables) -> tuple[Any, ...]:
        return sampler, tables  # the kernel holds the rules and the recipe

    def paces(self) -> list[np.ndarray]:
        """Thousands of warps step a frequent row from the same stale value. At full pace it would diverge."""
        job = self.job
        # A staged word holds its steps back while the window passes over it.
        inputs = contention.input_loads(job) * (job.config.window if job.bags else 1)
        outputs = contention.output_loads(job.stream, job.lr)
        return [contention.paces(loads * (self.workers - 1)) for loads in (inputs, outputs)]


def warps_in_flight(job: Job) -> int:
    """Fewer than the GPU could run, if the corpus or the vocabulary is small."""
    most = cuda.get_current_device().MULTIPROCESSOR_COUNT * BLOCKS_PER_PROCESSOR * WARPS_PER_BLOCK
    if job.config.model == "glove":
        by_vocabulary = len(job.corpus.vocabulary) / GLOVE_WORDS_PER_WARP
    else:
        by_vocabulary = contention.windows_at_once(job.stream, job.lr)
    return max(1, int(min(most, by_vocabulary, len(job.items) / CHUNK / CHUNKS_PER_WARP)))


def make_engine(job: Job) -> Copy:
    warps = Warps(warps_in_flight(job))
    if job.config.model != "glove":
        return GpuWord2Vec(job, warps)
    _check_fit(job)
    return glove.FusedGlove(job, warps, glove_kernel(job.config.dim), desks=0)
