"""Trains on one chunk: the Layers' encoders, written once for both devices.

Each window becomes a tile: some input rows against some output rows. A device supplies the product of
the two, a block of outputs at a time, and how to read and write a vector's worth of a row.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.walker import Rules, Sampler, make_walker
from w2v_paddle.engines.fused.device import Device

BLOCK = 6  # outputs scored together: a centre and five negatives, and all that AVX2's registers hold
TILE = 16  # most inputs stepped together; many more, all from one stale output row, would overshoot


class Tables(NamedTuple):
    embedding: np.ndarray
    embedding_out: np.ndarray
    positions: np.ndarray
    pace: np.ndarray  # the share of its step that each input row takes: less if contested, none if frozen
    pace_out: np.ndarray
    bag_starts: np.ndarray  # with subwords, word w is the mean of bag_rows[bag_starts[w] : bag_starts[w + 1]]
    bag_rows: np.ndarray


class Recipe(NamedTuple):
    cbow: bool
    subwords: bool
    position_weights: bool
    in_place: bool  # a tile may step its inputs itself, as no further block, mean or pace lies between
    position_rate: float
    position_pace: float
    steps_outputs: bool  # all but doc2vec's inference


class Desk(NamedTuple):
    """One worker's scratch space."""

    kept: np.ndarray
    outputs: np.ndarray  # a ring of windows' outputs, drawn ahead so that their rows can be fetched
    signs: np.ndarray
    inputs: np.ndarray
    errors: np.ndarray  # label minus prediction, times the rate, for each input and output of a block
    steps: np.ndarray  # the step of each input, where the tile does not take it in place
    mean: np.ndarray  # CBOW's one input
    staged: np.ndarray  # working copies: a ring of words made from their subwords, then the position weights
    staged_from: np.ndarray  # the same rows as they were when staged
    hot: int  # rows below this have a private copy, ...
    shift: int  # ... this many rows further down the table


def ring_size(window: int) -> int:
    """A power of two, so that a slot's place in the ring is a mask away."""
    return 1 << (2 * window).bit_length()


def make_step(device: Device) -> Callable[..., tuple[np.float32, int]]:
    compiled, lanes, lane, _, sync = device.team
    keep_words, window_at, draw_outputs, _ = make_walker(device.team)
    width, ahead, own, step_block = device.width, device.ahead, device.own, device.step_block
    splat, load, store, add, fetch = device.splat, device.load, device.store, device.add, device.fetch

    @compiled
    def ring_row(rules: Rules, desk: Desk, slot: int) -> int:
        return slot & (desk.staged.shape[0] - 2 * rules.window - 1)

    @compiled
    def stage_word(tables: Tables, desk: Desk, word: int, row: int, upcoming: int) -> None:
        """Average a word's subwords once, as it enters the window, rather than for each tile that it is in."""
        first, last = tables.bag_starts[word], tables.bag_starts[word + 1]
        share = np.float32(1) / np.float32(last - first)
        for d in range(0, desk.staged.shape[1], width):
            for k in range(tables.bag_starts[upcoming], tables.bag_starts[upcoming + 1]):
                fetch(tables.embedding, own(desk, tables.bag_rows[np.uint64(k)]), d)
            mean = splat(0)
            for k in range(first, last):
                mean += load(tables.embedding, own(desk, tables.bag_rows[np.uint64(k)]), d)
            store(desk.staged, row, d, mean * share)
            store(desk.staged_from, row, d, mean * share)

    @compiled
    def unstage_word(tables: Tables, desk: Desk, word: int, row: int) -> None:
        for d in range(0, desk.staged.shape[1], width):
            store(desk.staged, row, d, load(desk.staged, row, d) - load(desk.staged_from, row, d))
        for member in tables.bag_rows[tables.bag_starts[word] : tables.bag_starts[word + 1]]:
            target, pace = own(desk, member), tables.pace[member]
            for d in range(0, desk.staged.shape[1], width):
                add(tables.embedding, target, d, load(desk.staged, row, d) * pace)

    @compiled
    def slide_ring(tables: Tables, rules: Rules, desk: Desk, first: int, last: int, slot: int) -> None:
        """`slot` enters the ring of staged words, and the one that no window can reach any more leaves."""
        leaving = slot - 2 * rules.window - 1
        if leaving >= first - rules.window and desk.kept[leaving] != BOUNDARY:
            unstage_word(tables, desk, desk.kept[leaving], ring_row(rules, desk, leaving))
        if slot < last + rules.window and desk.kept[slot] != BOUNDARY:
            stage_word(
                tables, desk, desk.kept[slot], ring_row(rules, desk, slot), max(desk.kept[slot + 1], 0)
            )

    @compiled
    def stage_positions(tables: Tables, desk: Desk) -> None:
        for position in range(tables.positions.shape[0]):
            for d in range(0, desk.staged.shape[1], width):
                row, weights = desk.staged.shape[0] - 1 - position, load(tables.positions, position, d)
                store(desk.staged, row, d, weights)
                store(desk.staged_from, row, d, weights)

    @compiled
    def unstage_positions(tables: Tables, recipe: Recipe, desk: Desk) -> None:
        for position in range(tables.positions.shape[0]):
            for d in range(0, desk.staged.shape[1], width):
                row = desk.staged.shape[0] - 1 - position
                change = load(desk.staged, row, d) - load(desk.staged_from, row, d)
                add(tables.positions, position, d, change * np.float32(recipe.position_pace))

    @compiled
    def position_row(rules: Rules, desk: Desk, offset: int) -> int:
        """`offset` counts a window's inputs, from 0 for the first after the centre."""
        return desk.staged.shape[0] - 1 - (rules.window + offset)

    @compiled
    def average(
        rules: Rules, recipe: Recipe, desk: Desk, source: np.ndarray, count: int, before: int
    ) -> None:
        share = np.float32(1) / np.float32(count)
        for d in range(0, source.shape[1], width):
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
        return np.float32(1) if recipe.subwords else tables.pace[row]

    @compiled
    def step_context(
        tables: Tables, rules: Rules, recipe: Recipe, desk: Desk, source: np.ndarray, count: int, before: int
    ) -> None:
        """Each word of the context takes the step of their mean."""
        position_rate = np.float32(recipe.position_rate)
        for j in range(count):
            row = desk.inputs[1 + j]
            pace = pace_of(tables, recipe, row)
            if pace == 0 and not recipe.position_weights:
                continue  # a frozen row is not written, so threads can share it
            for d in range(0, source.shape[1], width):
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
            for d in range(0, source.shape[1], width):
                add(source, row, d, load(desk.steps, j, d) * pace)

    @compiled
    def list_inputs(
        rules: Rules, recipe: Recipe, desk: Desk, low: int, centre: int, high: int, document: int
    ) -> int:
        """inputs[0] is always 0, the row of CBOW's mean. The window's rows follow it."""
        for j in range(lane(), high - low, lanes):
            slot = low + j + (low + j >= centre)
            desk.inputs[1 + j] = (
                ring_row(rules, desk, slot) if recipe.subwords else own(desk, desk.kept[slot])
            )
        if rules.documents:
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
        loss, drawn = np.float32(0), centre & (desk.outputs.shape[0] - 1)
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
        for centre in range(first - max(margin, ahead), last + margin):
            if recipe.subwords and centre >= first - 2 * rules.window:
                slide_ring(tables, rules, desk, first, last, centre + rules.window)
            if first <= centre + ahead < last:
                ring = (centre + ahead) & (desk.outputs.shape[0] - 1)
                draw_outputs(
                    sampler, rules, seed, start, desk.kept, centre + ahead, desk.outputs, desk.signs, ring
                )
            if first <= centre < last:
                low, high = window_at(rules, seed, start, desk.kept, centre)
                if desk.kept[centre] == BOUNDARY:
                    document += 1
                elif low < high or rules.documents:
                    count = list_inputs(rules, recipe, desk, low, centre, high, document)
                    window_loss, made = train_window(
                        tables, rules, recipe, desk, centre, count, centre - low, lr
                    )
                    loss, predictions = loss + window_loss, predictions + made
            sync()
        if recipe.position_weights:
            unstage_positions(tables, recipe, desk)
        return loss, predictions

    return train_chunk
