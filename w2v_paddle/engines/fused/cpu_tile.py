"""The tile on the CPU: two small matrix products in SIMD registers."""

from typing import Any

import numpy as np

from w2v_paddle.data.walker import THREAD, Rules
from w2v_paddle.engines.fused import simd
from w2v_paddle.engines.fused.device import Device
from w2v_paddle.engines.fused.layout import BLOCK, Desk, Recipe, Tables
from w2v_paddle.engines.fused.simd import CACHE_LINE, WIDTH, add, load, splat, store
from w2v_paddle.jit import inline

AHEAD = 2


@inline
def own(desk: Desk, row: int) -> int:
    return row + desk.shift * (row < desk.hot)


@inline
def block_of(ring: np.ndarray, centre: int, block: int) -> tuple[Any, ...]:
    row, k = np.uint64(centre & (ring.shape[0] - 1)), np.uint64(block)
    u = np.uint64
    return (
        ring[row, k],
        ring[row, k + u(1)],
        ring[row, k + u(2)],
        ring[row, k + u(3)],
        ring[row, k + u(4)],
        ring[row, k + u(5)],
    )


@inline
def own_rows(desk: Desk, centre: int, block: int) -> tuple[int, ...]:
    a, b, c, d, e, f = block_of(desk.outputs, centre, block)
    return own(desk, a), own(desk, b), own(desk, c), own(desk, d), own(desk, e), own(desk, f)


@inline
def fetch(table: np.ndarray, row: Any, d: int) -> None:
    if d % CACHE_LINE == 0:
        simd.fetch(table, row, d)


@inline
def add_number(column: np.ndarray, row: int, number: np.float32) -> None:
    column[row, 0] += number


@inline
def inverse_root(x: Any) -> Any:
    """Two of Newton's steps are exact to 5e-6, and far quicker than a root and a division."""
    half, y = x * 0.5, simd.rough_inverse_root(x)
    y *= 1.5 - half * y * y
    return y * (1.5 - half * y * y)


@inline
def miss_and_loss(margin: Any) -> tuple[Any, Any]:
    """sigmoid(-margin) and log(1 + exp(-margin)), each to about 1e-5."""
    y = simd.maximum(-0.5, abs(margin) * (-1 / 32))
    e = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24))))
    for _ in range(5):
        e *= e  # ends as exp(-|margin|)
    log1p = e * (
        0.9999918 + e * (-0.4993721 + e * (0.3252918 + e * (-0.2102852 + e * (0.1014908 - e * 0.0239759))))
    )
    return simd.where_negative(margin, 1, e) / (1 + e), log1p + simd.maximum(0, 0 - margin)


@inline
def step_block(
    tables: Tables,
    rules: Rules,
    recipe: Recipe,
    desk: Desk,
    source: np.ndarray,
    begin: int,
    size: int,
    centre: int,
    block: int,
    lr: np.float32,
) -> float:
    """Score `size` inputs against a block of outputs, step the outputs, and return the summed loss."""
    out, inputs, errors = tables.embedding_out, desk.inputs[begin:], desk.errors
    rows, signs = own_rows(desk, centre, block), block_of(desk.signs, centre, block)
    zeros = splat((0, 0, 0, 0, 0, 0))

    # Two inputs at a time: twelve scores fill one vector, and each output load serves twice.
    loss, two, one = simd.pack((0,)), simd.pack(signs + signs), simd.pack(signs)
    for j in range(0, size, 2):
        left, right = inputs[np.uint64(j)], inputs[np.uint64(min(j + 1, size - 1))]
        left_scores = right_scores = zeros
        for d in range(0, out.shape[1], WIDTH):
            outputs = load(out, rows, d)
            left_scores = simd.multiply_add(load(source, left, d), outputs, left_scores)
            right_scores = simd.multiply_add(load(source, right, d), outputs, right_scores)
        sign = two if j + 1 < size else one
        miss, losses = miss_and_loss(simd.sums(left_scores + right_scores) * sign)
        store(errors, 0, BLOCK * j, miss * (sign * lr))
        loss += losses * abs(sign)

    next_rows = own_rows(desk, centre + AHEAD, block)
    next_word = own(desk, max(desk.kept[np.uint64(centre + rules.window + 1)], 0))
    for d in range(0, out.shape[1], WIDTH):
        fetch(out, next_rows, d)
        fetch(tables.embedding, next_word, d)
        outputs, changes = load(out, rows, d), zeros
        for j in range(size):
            row, error = inputs[np.uint64(j)], splat(block_of(errors, 0, BLOCK * j))
            x = load(source, row, d)
            changes = simd.multiply_add(x, error, changes)
            if recipe.in_place:
                store(source, row, d, simd.combine(error, outputs, x))
            else:
                so_far = load(desk.steps, j, d) if block else zeros[0]
                store(desk.steps, j, d, simd.combine(error, outputs, so_far))
        if recipe.steps_outputs:
            add(out, rows, d, changes)
    return simd.total(loss)


CPU = Device(
    THREAD,
    WIDTH,
    AHEAD,
    inline(lambda table: table.shape[1]),
    simd.claim,
    splat,
    load,
    store,
    add,
    add_number,
    fetch,
    simd.total,
    simd.maximum,
    inverse_root,
    own,
    step_block,
)
