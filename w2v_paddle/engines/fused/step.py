"""Trains on one chunk: the Layers' encoders, written once for both devices.

Each window becomes a tile: some input rows against some output rows. A device supplies the product of
the two, a block of outputs at a time, and how to read and write a vector's worth of a row.
"""

from collections.abc import Callable

import numpy as np

from w2v_paddle.config import POSITION_RATE
from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.walker import Rules, Sampler, make_walker
from w2v_paddle.engines.fused.device import Device
from w2v_paddle.engines.fused.layout import BLOCK, TILE, Desk, Recipe, Tables, place_in_plans
from w2v_paddle.engines.fused.staging import make_staging


def make_step(device: Device) -> Callable[..., tuple[np.float32, int]]:
    compiled, lanes, lane, _, sync = device.team
    keep_words, window_at, draw_outputs, _ = make_walker(device.team)
    width, ahead, own, step_block = device.width, device.ahead, device.own, device.step_block
    columns, splat, load, store, add = device.columns, device.splat, device.load, device.store, device.add
    plan_of = compiled(place_in_plans)
    ring_row, slide_ring, position_row, stage_positions, unstage_positions = make_staging(device)

    @compiled
    def average(
        rules: Rules, recipe: Recipe, desk: Desk, source: np.ndarray, count: int, before: int
    ) -> None:
        share = np.float32(1) / np.float32(count)
        for d in range(0, columns(source), width):
            mean = splat(0)
            for j in range(count):
                x = load(source, desk.inputs[1 + j], d)
                if recipe.position_weights:
                    x *= load(desk.staged, position_row(rules, desk, j - before), d)
                mean += x
            store(desk.mean, 0, d, mean * share)

    @compiled
    def pace_of(tables: Tables, recipe: Recipe, row: int) -> np.float32:
        # Subwords are paced as they leave the ring.
        return np.float32(1) if recipe.subwords else tables.pace[np.uint32(row)]

    @compiled
    def step_context(
        tables: Tables, rules: Rules, recipe: Recipe, desk: Desk, source: np.ndarray, count: int, before: int
    ) -> None:
        """Each word of the context takes the step of their mean."""
        position_rate = np.float32(POSITION_RATE)
        for j in range(count):
            row = desk.inputs[1 + j]
            pace = pace_of(tables, recipe, row)
            if pace == 0 and not recipe.position_weights:
                continue  # a frozen row is not written, so threads can share it
            for d in range(0, columns(source), width):
                step = load(desk.steps, 0, d)
                if recipe.position_weights:
                    position = position_row(rules, desk, j - before)
                    weights = load(desk.staged, position, d)
                    store(desk.staged, position, d, weights + step * load(source, row, d) * position_rate)
                    step *= weights
                add(source, row, d, step * pace)

    @compiled
    def step_inputs(
        tables: Tables, recipe: Recipe, desk: Desk, source: np.ndarray, begin: int, size: int
    ) -> None:
        for j in range(size):
            row = desk.inputs[begin + j]
            pace = pace_of(tables, recipe, row)
            for d in range(0, columns(source), width):
                add(source, row, d, load(desk.steps, j, d) * pace)

    @compiled
    def plan_windows(
        sampler: Sampler, rules: Rules, desk: Desk, seed: int, start: int, first: int, last: int
    ) -> None:
        """Each lane plans a window of its own, so that a warp draws for many in the time of one."""
        centre = first + lane()
        if centre < last:
            plan = plan_of(desk, centre)
            desk.spans[plan, 0], desk.spans[plan, 1] = window_at(rules, seed, start, desk.kept, centre)
            draw_outputs(sampler, rules, seed, start, desk.kept, centre, desk.outputs, desk.signs, plan)
        sync()

    @compiled
    def list_inputs(
        rules: Rules, recipe: Recipe, desk: Desk, low: int, centre: int, high: int, document: int
    ) -> int:
        """inputs[0] is always 0, the row of CBOW's mean. The window's rows follow it."""
        for first in range(0, 2 * rules.window, lanes):  # more than the window holds, but a constant count
            j = first + lane()
            if j < 2 * rules.window:
                slot = min(low + j + (low + j >= centre), high)
                desk.inputs[1 + j] = (
                    ring_row(rules, desk, slot) if recipe.subwords else own(desk, desk.kept[np.uint32(slot)])
                )
        if rules.documents:
            sync()  # so that the document replaces what a lane left there
            desk.inputs[1 + high - low] = document
        sync()
        return high - low + rules.documents

    @compiled
    def train_window(
        tables: Tables,
        rules: Rules,
        recipe: Recipe,
        desk: Desk,
        centre: int,
        count: int,
        before: int,
        lr: np.float32,
    ) -> tuple[np.float32, int]:
        source = desk.staged if recipe.subwords else tables.embedding
        tile_rows, first, last = (desk.mean, 0, 1) if recipe.cbow else (source, 1, 1 + count)
        if recipe.cbow:
            average(rules, recipe, desk, source, count, before)
        loss, drawn = np.float32(0), plan_of(desk, centre)
        for begin in range(first, last, TILE):
            size = min(TILE, last - begin)
            for block in range(0, rules.outputs, BLOCK):
                if rules.hierarchical and desk.signs[drawn, block] == 0:
                    break
                loss += step_block(tables, rules, recipe, desk, tile_rows, begin, size, centre, block, lr)
            if recipe.cbow:
                step_context(tables, rules, recipe, desk, source, count, before)
            elif not recipe.in_place:
                step_inputs(tables, recipe, desk, source, begin, size)
        return loss, last - first

    @compiled
    def train_chunk(
        shared: tuple[Sampler, Rules, Tables, Recipe],
        desk: Desk,
        tokens: np.ndarray,
        seed: int,
        start: int,
        document: int,
        lr: np.float32,
    ) -> tuple[np.float32, int]:
        """Returns this lane's part of the summed loss, and how many predictions were made."""
        sampler, rules, tables, recipe = shared
        first, last = keep_words(sampler, rules, tokens, seed, start, desk.kept)
        if recipe.position_weights:
            stage_positions(tables, desk)
        loss, predictions = np.float32(0), 0
        margin = 2 * rules.window + 1 if recipe.subwords else 0  # the ring fills before, and drains after
        at_once = min(lanes, desk.outputs.shape[0])
        for centre in range(first - max(margin, ahead), last + margin):
            if recipe.subwords and centre >= first - 2 * rules.window:
                slide_ring(tables, rules, desk, first, last, centre + rules.window)
            upcoming = centre + ahead
            if first <= upcoming and (upcoming - first) & (at_once - 1) == 0:
                plan_windows(sampler, rules, desk, seed, start, upcoming, min(upcoming + at_once, last))
            if first <= centre < last:
                low, high = desk.spans[plan_of(desk, centre), 0], desk.spans[plan_of(desk, centre), 1]
                if desk.kept[np.uint32(centre)] == BOUNDARY:
                    document += 1
                elif low < high or rules.documents:
                    count = list_inputs(rules, recipe, desk, low, centre, high, document)
                    window_loss, made = train_window(
                        tables, rules, recipe, desk, centre, count, centre - low, lr
                    )
                    loss, predictions = loss + window_loss, predictions + made
            sync()
        if recipe.position_weights:
            unstage_positions(tables, desk)
        return loss, predictions

    return train_chunk
