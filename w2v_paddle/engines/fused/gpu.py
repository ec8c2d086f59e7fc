"""The fused engine on the GPU: thousands of warps, each with a chunk of its own."""

import math
import warnings
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import MARGIN, SHARD
from w2v_paddle.data.walker import Sampler
from w2v_paddle.engines import contention
from w2v_paddle.engines.base import Copy, Job
from w2v_paddle.engines.fused import glove
from w2v_paddle.engines.fused.device import Chunks
from w2v_paddle.engines.fused.gpu_kernels import glove_kernel, word2vec_kernel
from w2v_paddle.engines.fused.gpu_tile import WARP
from w2v_paddle.engines.fused.layout import Tables
from w2v_paddle.engines.fused.word2vec import FusedWord2Vec
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.ranks import launched_gpu

WARPS_PER_PROCESSOR = 16
CHUNKS_PER_WARP = 8  # at least, in an epoch: a small corpus must not be in flight all at once
GLOVE_WORDS_PER_WARP = 16

warnings.filterwarnings("ignore", ".*Grid size .* under-utilization")  # few warps are what a small job needs


@cuda.jit(cache=True)
def _do_nothing() -> None:
    pass


def try_launching() -> None:
    """Compiling and launching is the only sure test of the driver, the toolkit and NumPy together."""
    if (index := launched_gpu()) is not None:
        cuda.select_device(index % len(cuda.gpus))
    cuda.get_current_device()
    _do_nothing[1, 1]()
    cuda.synchronize()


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
        kernel[self.count, WARP](shared, desks, placed, queue, totals)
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
        return sampler, tables  # the kernel holds the rules

    def paces(self) -> list[np.ndarray]:
        """Thousands of warps step a frequent row from the same stale value. At full pace it would diverge."""
        job = self.job
        # A staged word holds its steps back while the window passes over it.
        inputs = contention.input_loads(job) * (job.config.window if job.bags else 1)
        outputs = contention.output_loads(job.stream, job.lr)
        return [contention.paces(loads * (self.workers - 1)) for loads in (inputs, outputs)]


def warps_in_flight(job: Job) -> int:
    """Fewer than the GPU could run, if the corpus or the vocabulary is small."""
    most = cuda.get_current_device().MULTIPROCESSOR_COUNT * WARPS_PER_PROCESSOR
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
