"""From spilled blocks, each with ids of its own, to one stream of vocabulary ids."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.spill import Entry, Spill
from w2v_paddle.parallel import map_ahead
from w2v_paddle.text.arrays import strings, to_arrow, to_numpy
from w2v_paddle.text.blocks import LINE_END

UNKNOWN = -2


def _groups(entries: list[Entry], words: int) -> Iterator[list[Entry]]:
    start = size = 0
    for end, entry in enumerate(entries, 1):
        size += entry.counts.size
        if size >= words or end == len(entries):
            yield entries[start:end]
            start, size = end, 0


def lookups(spill: Spill, vocabulary: pa.Array, workers: int) -> Iterator[tuple[Entry, np.ndarray]]:
    """Each block, with a table from its own ids to the vocabulary's, BOUNDARY or UNKNOWN."""
    wanted = pa.concat_arrays([strings([LINE_END]), vocabulary])
    nowhere = to_arrow(np.array([-1], np.int32))[0]

    def look_up(group: list[Entry]) -> list[tuple[Entry, np.ndarray]]:
        words = [spill.words(entry) for entry in group]
        places = to_numpy(pc.coalesce(pc.index_in(pa.concat_arrays(words), value_set=wanted), nowhere))
        return list(zip(group, np.split(places - 1, np.cumsum([len(each) for each in words])), strict=False))

    # Arrow hashes the vocabulary anew for each call, so each call serves several blocks.
    groups = _groups(spill.entries, 3 * len(wanted))
    for group in map_ahead(look_up, groups, workers if len(wanted) < 200_000 else 1):
        yield from group


def vocabulary_ids(spill: Spill, vocabulary: pa.Array, workers: int) -> Iterator[np.ndarray]:
    """The corpus in parts, without unknown words. One BOUNDARY follows each sentence that has a word."""

    def translate(lookup: tuple[Entry, np.ndarray]) -> np.ndarray:
        entry, table = lookup
        ids = table.take(spill.ids(entry))
        ids = ids[ids != UNKNOWN]
        is_boundary = ids == BOUNDARY
        repeated = is_boundary[1:] & is_boundary[:-1]
        return ids[np.append(True, ~repeated)] if repeated.any() else ids

    last = BOUNDARY
    for ids in map_ahead(translate, lookups(spill, vocabulary, workers), workers):
        if ids.size and last == ids[0] == BOUNDARY:
            ids = ids[1:]
        if ids.size:
            last = ids[-1]
            yield ids
