"""Counts how often each word stands near each other one, a block of rows at a time.

The corpus is taken in segments that fit the memory budget. Within one, a row is summed in a dense array over
the places where its word occurs, so nothing is sorted or hashed. Several segments' counts meet on disk.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.data import BOUNDARY, CHUNK
from w2v_paddle.data.scratch import piled
from w2v_paddle.data.stream import Stream
from w2v_paddle.data.walker import THREAD, Rules, Sampler, make_walker
from w2v_paddle.jit import kernel
from w2v_paddle.parallel import map_ahead

BYTES_A_TOKEN = 16  # the token and its place in the index, and as much again for the blocks
BYTES_A_CELL = 64  # of a block in flight, with what its consumer makes of it
MOST_CELLS = 1_000_000  # in a block; larger ones are no quicker
MOST_SPILLS = 16  # before they are added up, which frees their files

keep_words = make_walker(THREAD).keep_words


@kernel
def _subsample(
    sampler: Sampler, rules: Rules, tokens: np.ndarray, seed: int, start: int, stop: int, kept: np.ndarray
) -> np.ndarray:
    """The tokens that are kept, with a window's worth more on each side."""
    window = rules.window
    segment, size = np.empty(stop - start + 2 * window, np.int32), window
    for chunk in range(start, stop, CHUNK):
        first, last = keep_words(sampler, rules, tokens, seed, chunk, kept)
        for slot in range(first - window * (chunk == start), last + window):
            segment[size + slot - first] = kept[slot]
        size += last - first
    return segment[: size + window]


@kernel
def _index(segment: np.ndarray, window: int, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Word w occurs at places[starts[w] : starts[w + 1]]."""
    starts = np.zeros(words + 2, np.int64)
    for word in segment[window:-window]:
        starts[word + 2] += word != BOUNDARY
    for word in range(1, starts.size):  # with np.cumsum, loading this kernel would import SciPy's BLAS
        starts[word] += starts[word - 1]
    places = np.empty(starts[-1], np.uint32)
    for place in range(window, segment.size - window):
        if segment[place] != BOUNDARY:
            places[starts[segment[place] + 1]] = place
            starts[segment[place] + 1] += 1
    return starts[:-1], places


@kernel
def _sum_rows(
    segment: np.ndarray, starts: np.ndarray, places: np.ndarray, weights: np.ndarray, words: int, room: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, columns = np.empty(room, np.float32), np.empty(room + 1, np.int32)
    ends, sums, size = np.zeros(starts.size, np.int32), np.zeros(words), 0
    for row in range(starts.size - 1):
        for place in places[starts[row] : starts[row + 1]]:
            for direction in (-1, 1):
                for distance in range(weights.size):
                    word = segment[np.uint64(place + direction * (distance + 1))]
                    if word == BOUNDARY:
                        break
                    columns[np.uint64(size)] = word
                    size += sums[np.uint32(word)] == 0
                    sums[np.uint32(word)] += weights[distance]
        for cell in range(ends[row], size):
            values[cell], sums[columns[cell]] = sums[columns[cell]], 0
        ends[row + 1] = size
    return values[:size], columns[:size], ends


def _window_weights(shape: str, window: int) -> np.ndarray:
    distances = np.arange(1, window + 1)
    return {"flat": np.ones(window), "ramp": window + 1.0 - distances, "harmonic": 1 / distances}[shape]


def _row_ranges(costs: np.ndarray, most: float) -> Iterator[tuple[int, int]]:
    cuts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // most)) + 1
    return pairwise([0, *cuts.tolist(), costs.size])


def block_cells(stream: Stream) -> float:
    in_flight = (stream.config.threads or 1) + 2
    return min(MOST_CELLS, stream.config.memory * 1e6 / 2 / BYTES_A_CELL / in_flight)


def _segment_blocks(stream: Stream, tokens: np.ndarray, start: int, stop: int) -> Iterator[csr_array]:
    config, window, words = stream.config, stream.rules.window, stream.word_shares.size
    kept = np.empty(stream.rules.kept_size, np.int32)
    segment = _subsample(stream.sampler, stream.rules, tokens, config.seed, start, stop, kept)
    starts, places = _index(segment, window, words)
    weights, pairs = _window_weights(config.window_shape, window), 2 * window * np.diff(starts)
    room = np.minimum(pairs, words)

    def count(rows: tuple[int, int]) -> csr_array:
        first, last = rows
        parts = _sum_rows(segment, starts[first : last + 1], places, weights, words, room[first:last].sum())
        return csr_array(parts, shape=(last - first, words))

    # A frequent word's row has few cells for its work, so the work counts too.
    return map_ahead(count, _row_ranges(room + pairs / 16, block_cells(stream)), config.threads or 1)


class MappedMatrix:
    """A sparse matrix on disk, from blocks of its rows."""

    def __init__(self, blocks: Iterable[csr_array], words: int) -> None:
        parts = (
            (b.data, b.indices.astype(np.int32, copy=False), np.diff(b.indptr).astype(np.int64))
            for b in blocks
        )
        self.values, self.columns, self.sizes = piled(parts)
        self.starts, self.words = np.append(0, np.cumsum(self.sizes)), words

    def rows(self, first: int, last: int) -> csr_array:
        block = csr_array((last - first, self.words), dtype=np.float32)
        cells = slice(self.starts[first], self.starts[last])
        # Set afterwards, since SciPy's constructor copies a small view of a large array.
        block.data, block.indices = self.values[cells], self.columns[cells]
        block.indptr = (self.starts[first : last + 1] - self.starts[first]).astype(np.int32)
        return block

    def blocks(self, cells: float) -> Iterator[tuple[slice, csr_array]]:
        return ((slice(*rows), self.rows(*rows)) for rows in _row_ranges(self.sizes, cells))


def _added(matrices: list[MappedMatrix], stream: Stream) -> Iterator[csr_array]:
    def add(rows: tuple[int, int]) -> csr_array:
        first, *others = (matrix.rows(*rows) for matrix in matrices)
        return sum(others, first)

    sizes = np.sum([matrix.sizes for matrix in matrices], axis=0)
    return map_ahead(add, _row_ranges(sizes, block_cells(stream)), stream.config.threads or 1)


def count_blocks(stream: Stream, tokens: np.ndarray) -> Iterator[csr_array]:
    """The rows of the matrix, in order. Within a row the columns are in no order."""
    size, words = (
        max(1, stream.config.memory * 10**6 // BYTES_A_TOKEN // CHUNK) * CHUNK,
        stream.word_shares.size,
    )
    if tokens.size <= size:
        return _segment_blocks(stream, tokens, 0, tokens.size)
    spilled: list[MappedMatrix] = []
    for start, stop in pairwise([*range(0, tokens.size, size), tokens.size]):
        if len(spilled) == MOST_SPILLS:
            spilled = [MappedMatrix(_added(spilled, stream), words)]
        spilled.append(MappedMatrix(_segment_blocks(stream, tokens, start, stop), words))
    return _added(spilled, stream)
