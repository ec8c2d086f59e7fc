"""The one rule by which copies of a table become one again, for threads and for ranks.

The mean of the copies' changes learns too slowly, and their sum diverges. So a row takes the sum, scaled
down as far as the copies made the same change: by the sum of their squared norms over the squared norm of
their sum, if that is below one. Across ranks this needs only sums. Small changes in the same direction do
add up, though, so the scale never falls below one that is known to be safe.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from w2v_paddle.jit import kernel, reducing
from w2v_paddle.parallel import Crew
from w2v_paddle.ranks import ALONE, Ranks

FLOATS_IN_A_PIECE = 1 << 17  # one thread's work, which stays in its cache
FLOATS_IN_A_MESSAGE = 1 << 20


class Rows(NamedTuple):
    """Some rows of a table."""

    merged: np.ndarray  # as the last merge left it
    copies: Sequence[np.ndarray]  # this process's; they may have columns of padding more
    numbers: np.ndarray
    safe_scales: np.ndarray  # for each of those rows, one at which the sum cannot overshoot; 0 if unknown

    @property
    def floats(self) -> int:
        """In their sums: for each row, the summed change and then the summed squared norms."""
        return self.numbers.size * (self.merged.shape[1] + 1)


@reducing
def _add_change(copy: np.ndarray, merged: np.ndarray, sums: np.ndarray, is_first: bool) -> None:
    dim, square = sums.size - 1, np.float32(0)
    for d in range(dim):
        change = copy[d] - merged[d]
        sums[d] = change if is_first else sums[d] + change
        square += change * change
    sums[dim] = square if is_first else sums[dim] + square


@reducing
def _settle(merged: np.ndarray, sums: np.ndarray, safe_scale: np.float32) -> None:
    dim, together = sums.size - 1, np.float32(0)
    for d in range(dim):
        together += sums[d] * sums[d]
    scale = max(safe_scale, sums[dim] / together) if together > sums[dim] else np.float32(1)
    for d in range(dim):
        merged[d] += scale * sums[d]


@kernel
def _add_changes(
    copy: np.ndarray, merged: np.ndarray, numbers: np.ndarray, sums: np.ndarray, is_first: bool
) -> None:
    for k, row in enumerate(numbers):
        _add_change(copy[row], merged[row], sums[k], is_first)


@kernel
def _settle_rows(merged: np.ndarray, numbers: np.ndarray, sums: np.ndarray, safe_scales: np.ndarray) -> None:
    for k, row in enumerate(numbers):
        _settle(merged[row], sums[k], safe_scales[k])


@kernel
def _copy_rows(merged: np.ndarray, numbers: np.ndarray, copy: np.ndarray) -> None:
    for row in numbers:
        source, target = merged[row], copy[row]
        for d in range(source.size):
            target[d] = source[d]


@kernel
def mark_changed(copy: np.ndarray, merged: np.ndarray, changed: np.ndarray) -> None:
    for row in range(changed.size):
        for d in range(merged.shape[1]):
            if copy[row, d] != merged[row, d]:
                changed[row] = 1
                break


def _messages(tables: Iterable[Rows]) -> Iterator[list[Rows]]:
    """The rows in pieces, and those in groups that are sent together."""
    pieces: list[Rows] = []
    for table in tables:
        size = max(1, FLOATS_IN_A_PIECE // table.merged.shape[1])
        for start in range(0, table.numbers.size, size):
            part = slice(start, start + size)
            pieces.append(table._replace(numbers=table.numbers[part], safe_scales=table.safe_scales[part]))
            if sum(piece.floats for piece in pieces) >= FLOATS_IN_A_MESSAGE:
                yield pieces
                pieces = []
    if pieces:
        yield pieces


def _collect(rows: Rows, sums: np.ndarray) -> None:
    for index, copy in enumerate(rows.copies):
        _add_changes(copy, rows.merged, rows.numbers, sums, index == 0)


def _apply(rows: Rows, sums: np.ndarray) -> None:
    _settle_rows(rows.merged, rows.numbers, sums, rows.safe_scales)
    for copy in rows.copies:
        _copy_rows(rows.merged, rows.numbers, copy)


class Merger:
    def __init__(self, crew: Crew, ranks: Ranks = ALONE) -> None:
        self._crew, self._ranks, self._buffer = crew, ranks, np.empty(0, np.float32)

    def merge(self, tables: Iterable[Rows]) -> None:
        for pieces in _messages(tables):
            ends = np.cumsum([piece.floats for piece in pieces])
            if self._buffer.size < ends[-1]:
                self._buffer = np.empty(ends[-1], np.float32)
            sums = [
                self._buffer[end - piece.floats : end].reshape(piece.numbers.size, -1)
                for piece, end in zip(pieces, ends, strict=True)
            ]
            self._crew.map(_collect, pieces, sums)
            self._ranks.add(self._buffer[: ends[-1]])
            self._crew.map(_apply, pieces, sums)
