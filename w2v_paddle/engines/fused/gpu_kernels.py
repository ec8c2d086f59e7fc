"""The GPU's kernels: each gives a warp its desk, and sets it to take chunks from the queue."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data.walker import Rules
from w2v_paddle.engines.fused import glove, step
from w2v_paddle.engines.fused.device import Chunks, make_worker
from w2v_paddle.engines.fused.gpu_tile import WARP, lane, make_device, on_device, sync
from w2v_paddle.engines.fused.layout import Desk, Recipe
from w2v_paddle.jit import name_for_cache

WARPS_PER_BLOCK = 4

take_chunks: Any = None  # each kernel gets its own from `_kept_on_disk`


def _kept_on_disk(kernel: Any, make_step: Callable[..., Any], dim: int, *constants: object) -> Any:
    """The worker becomes a global of this kernel alone. As part of a closure it would make the cache miss."""
    device = make_device(dim)
    names = globals() | {"take_chunks": make_worker(device, make_step(device))}
    function = FunctionType(kernel.__code__, names, closure=kernel.__closure__)
    return cuda.jit(fastmath=True, cache=True)(name_for_cache(function, dim, *constants))


@on_device
def _report(totals: np.ndarray, result: tuple[float, int]) -> None:
    cuda.atomic.add(totals, 0, result[0])
    if lane() == 0:
        cuda.atomic.add(totals, 1, np.float64(result[1]))


@cache
def word2vec_kernel(dim: int, rules: Rules, recipe: Recipe, block_columns: int) -> Any:
    """Rules and recipe are constants of the kernel, so that the branches for other models drop out."""
    kept_size, inputs_size = rules.kept_size, 2 + 2 * rules.window

    def train_word2vec(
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

    return _kept_on_disk(train_word2vec, step.make_step, dim, rules, recipe, block_columns)


@cache
def glove_kernel(dim: int) -> Any:
    def train_glove(
        shared: Any, desks: Any, workers: int, chunks: Chunks, queue: np.ndarray, totals: np.ndarray
    ) -> None:
        if cuda.grid(1) // WARP < workers:
            _report(totals, take_chunks(shared, desks, chunks, queue))

    return _kept_on_disk(train_glove, glove.make_step, dim)
