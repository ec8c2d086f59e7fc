"""The tile on a warp, in numba-cuda's public kernel API alone. Each lane owns every 32nd column."""

import math
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data.walker import Rules, Team
from w2v_paddle.engines.fused.device import Device
from w2v_paddle.engines.fused.layout import BLOCK, Desk, Recipe, Tables, place_in_plans

WARP, ALL_LANES = 32, 0xFFFFFFFF
HALF = BLOCK // 2
f32, u32 = np.float32, np.uint32

on_device = cuda.jit(device=True, fastmath=True, forceinline=True)
plan_of = on_device(place_in_plans)


@on_device
def lane() -> Any:
    return np.int32(cuda.threadIdx.x & (WARP - 1))


@on_device
def vote(flag: bool) -> tuple[int, int]:
    raised = cuda.ballot_sync(ALL_LANES, flag)
    return cuda.popc(raised & cuda.lanemask_lt()), cuda.popc(raised)


@on_device
def sync() -> None:
    cuda.syncwarp()


@on_device
def claim(queue: np.ndarray) -> int:
    """The next chunk, for the whole warp."""
    ticket = cuda.atomic.add(queue, 0, 1) if lane() == 0 else np.int32(0)
    return cuda.shfl_sync(ALL_LANES, ticket, 0)


@on_device
def splat(number: float) -> np.float32:
    return f32(number)


@on_device
def add_number(column: np.ndarray, row: int, number: np.float32) -> None:
    cuda.atomic.add(column, (row, 0), number)


@on_device
def total(part: np.float32) -> np.float32:
    for level in range(5):
        part += cuda.shfl_xor_sync(ALL_LANES, part, 1 << level)
    return part


@on_device
def maximum(a: np.float32, b: np.float32) -> np.float32:
    return a if a > b else b


@on_device
def inverse_root(x: np.float32) -> np.float32:
    return f32(1) / f32(math.sqrt(x))


@on_device
def own(desk: Desk, row: int) -> int:
    return row


@on_device
def fetch(table: np.ndarray, row: int, d: int) -> None:
    """Other warps hide the wait."""


@on_device
def fold(low: np.float32, high: np.float32, distance: int) -> np.float32:
    """Two lanes halve two sums in one shuffle: the lower gets both their `low`s, the upper both `high`s."""
    upper = (lane() & distance) != 0
    return (high if upper else low) + cuda.shfl_xor_sync(ALL_LANES, low if upper else high, distance)


@on_device
def sum_over_half(parts: np.ndarray) -> np.float32:
    """Of 16 lanes, `lane_of(k)` and the next get the sum of parts[k]: in 7 shuffles, not 24."""
    a, b, c = fold(parts[0], parts[3], 8), fold(parts[1], parts[4], 8), fold(parts[2], parts[5], 8)
    pair = fold(fold(a, b, 2), c + cuda.shfl_xor_sync(ALL_LANES, c, 2), 4)
    return pair + cuda.shfl_xor_sync(ALL_LANES, pair, 1)


@on_device
def lane_of(k: int) -> int:
    return 8 * (k // HALF) + 2 * (k % HALF)


@on_device
def own_output() -> int:
    """The inverse of `lane_of`. The lanes that are left over repeat their neighbours'."""
    return HALF * ((lane() >> 3) & 1) + min((lane() >> 1) & 3, HALF - 1)


@on_device
def miss_and_loss(margin: np.float32) -> tuple[np.float32, np.float32]:
    """sigmoid(-margin) and log(1 + exp(-margin))."""
    e = f32(math.exp(-abs(margin)))
    loss = f32(math.log(f32(1) + e)) + (f32(0) if margin > 0 else -margin)
    return (f32(1) if margin < 0 else e) / (f32(1) + e), loss


def make_device(dim: int, together: int = 1) -> Device:
    """`dim` is a constant of the kernel, so that a tile's output rows stay in registers.

    With `together` 2, a tile takes two inputs at a time, and each half of the warp sums one's scores.
    """
    per_lane = -(-dim // WARP)

    @on_device
    def columns(table: np.ndarray) -> int:
        return dim

    @on_device
    def load(table: np.ndarray, row: int, d: int) -> np.float32:
        return table[u32(row)][np.uint64(d + lane())] if d + lane() < dim else f32(0)

    @on_device
    def store(table: np.ndarray, row: int, d: int, value: np.float32) -> None:
        if d + lane() < dim:
            table[u32(row)][np.uint64(d + lane())] = value

    @on_device
    def add(table: np.ndarray, row: int, d: int, value: np.float32) -> None:
        """Atomic, since plain stores are slower and lose six points of accuracy."""
        if d + lane() < dim:
            cuda.atomic.add(table[u32(row)], np.uint64(d + lane()), value)

    @on_device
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
    ) -> np.float32:
        outputs, changes = cuda.local.array((BLOCK, per_lane), f32), cuda.local.array((BLOCK, per_lane), f32)
        x, step = cuda.local.array((together, per_lane), f32), cuda.local.array(per_lane, f32)
        scores, rows = cuda.local.array((together, BLOCK), f32), cuda.local.array(together, np.int32)
        plan, half = plan_of(desk, centre), (lane() >> 4) & (together - 1)
        for k in range(BLOCK):
            for v in range(per_lane):
                outputs[k, v] = load(tables.embedding_out, desk.outputs[plan, u32(block + k)], v * WARP)
                changes[k, v] = 0
        mine = u32(block + own_output())
        own_sign = desk.signs[plan, mine] if (lane() & 14) == lane_of(own_output()) else f32(0)
        own_pace = tables.pace_out[u32(desk.outputs[plan, mine])] * abs(own_sign)

        loss, j = f32(0), np.int32(0)
        while j < size:  # a range would count in 64 bits
            for i in range(together):  # each half takes its own input first, so one shuffle trades the other
                rows[i] = desk.inputs[u32(begin + min(j + (i ^ half), size - 1))]
                for v in range(per_lane):
                    x[i, v] = load(source, rows[i], v * WARP)
                for k in range(BLOCK):
                    scores[i, k] = 0
                    for v in range(per_lane):
                        scores[i, k] += x[i, v] * outputs[k, v]
            for k in range(BLOCK):
                scores[0, k] += cuda.shfl_xor_sync(ALL_LANES, scores[together - 1, k], 16)
            sign = own_sign if j + half < size else f32(0)
            miss, lost = miss_and_loss(sum_over_half(scores[0]) * sign)
            loss += lost * abs(sign)
            for i in range(together):
                place = u32(j + (i ^ half))
                goes_on = block and not recipe.in_place and place < size
                for v in range(per_lane):
                    step[v] = load(desk.steps, place, v * WARP) if goes_on else f32(0)
                for k in range(BLOCK):
                    error = cuda.shfl_sync(ALL_LANES, miss * sign * lr, 16 * (i ^ half) + lane_of(k))
                    for v in range(per_lane):
                        step[v] += error * outputs[k, v]
                        changes[k, v] += error * x[i, v]
                if place < size:
                    pace = tables.pace[u32(rows[i])] if recipe.in_place else f32(1)
                    for v in range(per_lane):
                        if recipe.in_place:
                            add(source, rows[i], v * WARP, step[v] * pace)
                        else:
                            store(desk.steps, place, v * WARP, step[v])
            j = np.int32(j + together)

        for k in range(BLOCK):
            pace = cuda.shfl_sync(ALL_LANES, own_pace, lane_of(k))
            if recipe.steps_outputs and pace != 0:
                row = desk.outputs[plan, u32(block + k)]
                for v in range(per_lane):
                    add(tables.embedding_out, row, v * WARP, changes[k, v] * pace)
        return loss * f32(together / 4)  # two lanes of each half hold each score

    team = Team(on_device, WARP, lane, vote, sync)
    memory, arithmetic = (load, store, add, add_number, fetch), (total, maximum, inverse_root)
    return Device(team, WARP, 0, columns, claim, splat, *memory, *arithmetic, own, step_block)
