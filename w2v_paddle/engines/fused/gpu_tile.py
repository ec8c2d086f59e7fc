"""The tile on a warp, in numba-cuda's public kernel API alone. Each lane owns every 32nd column."""

import math
from typing import Any

import numpy as np
from numba import cuda

from w2v_paddle.data.walker import Rules, Team
from w2v_paddle.engines.fused.device import Device
from w2v_paddle.engines.fused.layout import BLOCK, Desk, Recipe, Tables

WARP, ALL_LANES = 32, 0xFFFFFFFF
SLOTS = 8  # BLOCK, rounded up to a power of two
LANES_PER_SLOT = WARP // SLOTS
f32 = np.float32

on_device = cuda.jit(device=True, fastmath=True, forceinline=True)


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
def sum_over_lanes(parts: np.ndarray) -> np.float32:
    """Each lane gets the warp's sum of parts[its slot]. Halving the slots takes 9 shuffles, not 30."""
    for level in range(3):
        half, distance = SLOTS >> (level + 1), WARP >> (level + 1)
        upper = (lane() & distance) != 0
        for k in range(half):
            low, high = parts[k], parts[k + half]
            parts[k] = (high if upper else low) + cuda.shfl_xor_sync(
                ALL_LANES, low if upper else high, distance
            )
    pair = parts[0] + cuda.shfl_xor_sync(ALL_LANES, parts[0], 2)
    return pair + cuda.shfl_xor_sync(ALL_LANES, pair, 1)


def make_device(dim: int) -> Device:
    """`dim` is a constant of the kernel, so that a tile's output rows stay in registers."""
    per_lane = -(-dim // WARP)

    @on_device
    def load(table: np.ndarray, row: int, d: int) -> np.float32:
        return table[np.uint32(row), d + lane()] if d + lane() < dim else f32(0)

    @on_device
    def store(table: np.ndarray, row: int, d: int, value: np.float32) -> None:
        if d + lane() < dim:
            table[np.uint32(row), d + lane()] = value

    @on_device
    def add(table: np.ndarray, row: int, d: int, value: np.float32) -> None:
        """Atomic, since plain stores are slower and lose six points of accuracy."""
        if d + lane() < dim:
            cuda.atomic.add(table, (np.uint32(row), d + lane()), value)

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
        x, step = cuda.local.array(per_lane, f32), cuda.local.array(per_lane, f32)
        scores = cuda.local.array(SLOTS, f32)
        for k in range(BLOCK):
            for v in range(per_lane):
                outputs[k, v] = load(tables.embedding_out, desk.outputs[0, block + k], v * WARP)
                changes[k, v] = 0
        slot = lane() // LANES_PER_SLOT
        loss, sign = f32(0), desk.signs[0, block + slot] if slot < BLOCK else f32(0)

        for j in range(size):
            row = desk.inputs[begin + j]
            for v in range(per_lane):
                x[v] = load(source, row, v * WARP)
                step[v] = load(desk.steps, j, v * WARP) if block and not recipe.in_place else f32(0)
            for k in range(SLOTS):
                scores[k] = 0
            for k in range(BLOCK):
                for v in range(per_lane):
                    scores[k] += x[v] * outputs[k, v]
            margin = sum_over_lanes(scores) * sign
            e = f32(math.exp(-abs(margin)))
            loss += f32(math.log(f32(1) + e)) + (f32(0) if margin > 0 else -margin)
            own_error = (f32(1) if margin < 0 else e) / (f32(1) + e) * sign * lr
            for k in range(BLOCK):
                error = cuda.shfl_sync(ALL_LANES, own_error, k * LANES_PER_SLOT)
                for v in range(per_lane):
                    step[v] += error * outputs[k, v]
                    changes[k, v] += error * x[v]
            pace = tables.pace[row] if recipe.in_place else f32(1)
            for v in range(per_lane):
                if recipe.in_place:
                    add(source, row, v * WARP, step[v] * pace)
                else:
                    store(desk.steps, j, v * WARP, step[v])

        for k in range(BLOCK):
            if recipe.steps_outputs and desk.signs[0, block + k] != 0:
                row = desk.outputs[0, block + k]
                pace = tables.pace_out[row]
                for v in range(per_lane):
                    add(tables.embedding_out, row, v * WARP, changes[k, v] * pace)
        return loss * abs(sign) * f32(1 / LANES_PER_SLOT)

    team = Team(on_device, WARP, lane, vote, sync)
    memory, arithmetic = (load, store, add, add_number, fetch), (total, maximum, inverse_root)
    return Device(team, WARP, 0, claim, splat, *memory, *arithmetic, own, step_block)
