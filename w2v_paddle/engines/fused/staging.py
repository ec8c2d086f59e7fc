"""Rows that a worker copies to its desk, steps there many times, and then adds back as one change.

They are the words in reach of the window, each the mean of its subwords, and CBOW's position weights.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.walker import Rules
from w2v_paddle.engines.fused.device import Device
from w2v_paddle.engines.fused.layout import Desk, Tables


class Staging(NamedTuple):
    ring_row: Callable[..., int]
    slide_ring: Callable[..., None]
    position_row: Callable[..., int]
    stage_positions: Callable[..., None]
    unstage_positions: Callable[..., None]


def make_staging(device: Device) -> Staging:
    compiled, width, columns, own = device.team.compile, device.width, device.columns, device.own
    splat, load, store, add, fetch = device.splat, device.load, device.store, device.add, device.fetch

    @compiled
    def ring_row(rules: Rules, desk: Desk, slot: int) -> int:
        return slot & (desk.staged.shape[0] - 2 * rules.window - 1)

    @compiled
    def stage_word(tables: Tables, desk: Desk, word: int, row: int, upcoming: int) -> None:
        """Average a word's subwords once, as it enters the window, and not for each of its tiles."""
        first, last = tables.bag_starts[word], tables.bag_starts[word + 1]
        share = np.float32(1) / np.float32(last - first)
        for d in range(0, columns(desk.staged), width):
            for k in range(tables.bag_starts[upcoming], tables.bag_starts[upcoming + 1]):
                fetch(tables.embedding, own(desk, tables.bag_rows[np.uint64(k)]), d)
            mean = splat(0)
            for k in range(first, last):
                mean += load(tables.embedding, own(desk, tables.bag_rows[np.uint64(k)]), d)
            store(desk.staged, row, d, mean * share)
            store(desk.staged_from, row, d, mean * share)

    @compiled
    def unstage_word(tables: Tables, desk: Desk, word: int, row: int) -> None:
        for d in range(0, columns(desk.staged), width):
            store(desk.staged, row, d, load(desk.staged, row, d) - load(desk.staged_from, row, d))
        for member in tables.bag_rows[tables.bag_starts[word] : tables.bag_starts[word + 1]]:
            target, pace = own(desk, member), tables.pace[member]
            for d in range(0, columns(desk.staged), width):
                add(tables.embedding, target, d, load(desk.staged, row, d) * pace)

    @compiled
    def slide_ring(tables: Tables, rules: Rules, desk: Desk, first: int, last: int, slot: int) -> None:
        """`slot` enters the ring of staged words, and the one that no window can reach any more leaves."""
        leaving = slot - 2 * rules.window - 1
        if leaving >= first - rules.window and desk.kept[leaving] != BOUNDARY:
            unstage_word(tables, desk, desk.kept[leaving], ring_row(rules, desk, leaving))
        if slot < last + rules.window and desk.kept[slot] != BOUNDARY:
            upcoming = max(desk.kept[slot + 1], 0)
            stage_word(tables, desk, desk.kept[slot], ring_row(rules, desk, slot), upcoming)

    @compiled
    def stage_positions(tables: Tables, desk: Desk) -> None:
        for position in range(tables.positions.shape[0]):
            for d in range(0, columns(desk.staged), width):
                row, weights = desk.staged.shape[0] - 1 - position, load(tables.positions, position, d)
                store(desk.staged, row, d, weights)
                store(desk.staged_from, row, d, weights)

    @compiled
    def unstage_positions(tables: Tables, desk: Desk) -> None:
        for position in range(tables.positions.shape[0]):
            for d in range(0, columns(desk.staged), width):
                row = desk.staged.shape[0] - 1 - position
                change = load(desk.staged, row, d) - load(desk.staged_from, row, d)
                add(tables.positions, position, d, change * tables.position_pace)

    @compiled
    def position_row(rules: Rules, desk: Desk, offset: int) -> int:
        """`offset` counts a window's inputs, from 0 for the first after the centre."""
        return desk.staged.shape[0] - 1 - (rules.window + offset)

    return Staging(ring_row, slide_ring, position_row, stage_positions, unstage_positions)
