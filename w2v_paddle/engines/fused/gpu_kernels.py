"""The GPU's kernels: each gives a warp its desk, and sets it to take chunks from the queue.

A block is one warp, which makes every address in shared memory a constant.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data.walker import Rules
from w2v_paddle.engines.fused import glove, step
from w2v_paddle.engines.fused.device import Chunks, Device, make_worker
from w2v_paddle.engines.fused.gpu_tile import WARP, lane, make_device, on_device, sync
from w2v_paddle.engines.fused.layout import Desk, Recipe
from w2v_paddle.jit import name_for_cache

MOST_PLANNED_OUTPUTS = 256  # in shared memory, unless one window has more

take_chunks: Any = None  # each kernel gets its own from `_kept_on_disk`


def _kept_on_disk(kernel: Any, make_step: Callable[..., Any], device: Device, *constants: object) -> Any:
    """The worker becomes a global of this kernel alone. As part of a closure it would make the cache miss."""
    names = globals() | {"take_chunks": make_worker(device, make_step(device))}
    function = FunctionType(kernel.__code__, names, closure=kernel.__closure__)
    return cuda.jit(fastmath=True, cache=True)(name_for_cache(function, *constants))


@on_device
def _report(totals: np.ndarray, result: tuple[float, int]) -> None:
    cuda.atomic.add(totals, 0, result[0])
    if lane() == 0:
        cuda.atomic.add(totals, 1, np.float64(result[1]))


@cache
def word2vec_kernel(dim: int, rules: Rules, recipe: Recipe, block_columns: int) -> Any:
    """Here the rules are constants too, since they size the desk."""
    kept_size, inputs_size = rules.kept_size, 2 + 2 * rules.window
    planned = WARP
    while planned > 1 and planned * block_columns > MOST_PLANNED_OUTPUTS:
        planned //= 2

    def train_word2vec(
        shared: Any, desks: Any, chunks: Chunks, queue: np.ndarray, totals: np.ndarray
    ) -> None:
        kept = cuda.shared.array(kept_size, np.int32)
        spans = cuda.shared.array((planned, 2), np.int32)
        outputs = cuda.shared.array((planned, block_columns), np.int32)
        signs = cuda.shared.array((planned, block_columns), np.float32)
        inputs = cuda.shared.array(inputs_size, np.int32)
        inputs[0] = 0
        for k in range(rules.outputs, block_columns):
            outputs[lane() % planned, k], signs[lane() % planned, k] = 0, 0
        sync()
        me = np.uint32(cuda.blockIdx.x)
        near = kept, spans, outputs, signs, inputs, signs  # errors stay in registers
        far = desks[0][me], desks[1][me], desks[2][me], desks[3][me]
        desk = Desk(*(near + far + (0, 0)))
        _report(totals, take_chunks((shared[0], rules, shared[1], recipe), desk, chunks, queue))

    device = make_device(dim, together=1 if recipe.cbow else 2)
    return _kept_on_disk(train_word2vec, step.make_step, device, dim, rules, recipe, block_columns)


@cache
def glove_kernel(dim: int) -> Any:
    def train_glove(shared: Any, desks: Any, chunks: Chunks, queue: np.ndarray, totals: np.ndarray) -> None:
        _report(totals, take_chunks(shared, desks, chunks, queue))

    return _kept_on_disk(train_glove, glove.make_step, make_device(dim), dim)
