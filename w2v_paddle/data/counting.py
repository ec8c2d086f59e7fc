"""Exact counts within a memory budget, and the vocabulary that follows from them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2v_paddle.console import note
from w2v_paddle.data.spill import Spill, Tally
from w2v_paddle.errors import InputError
from w2v_paddle.text.arrays import strings, to_arrow, to_numpy
from w2v_paddle.text.blocks import LINE_END, among

MAX_VOCABULARY = 50_000_000
MAX_DROPPED = 200_000
_BYTES_AN_ENTRY = 300  # besides its text: offsets, counts and the hash table while it grows
_SMALL_MERGE_BYTES = 85_000_000
_PART_BITS = 5


def _empty() -> Tally:
    return Tally(strings([]), np.empty(0, np.int64))


def _pick(tally: Tally, which: np.ndarray) -> Tally:
    """The rows that a mask or a list of places selects."""
    places = np.flatnonzero(which) if which.dtype == bool else which
    return Tally(tally.words.take(to_arrow(places)), tally.counts[places])


def _chain(tallies: Sequence[Tally]) -> Tally:
    words = pa.concat_arrays([tally.words for tally in tallies])
    return Tally(words, np.concatenate([tally.counts for tally in tallies]))


def _merge(tallies: Sequence[Tally]) -> Tally:
    chained = _chain(tallies)
    if _cost(chained) > 2 * _SMALL_MERGE_BYTES:
        pa.default_memory_pool().release_unused()  # Arrow would keep the last large table's pages
    coded = chained.words.dictionary_encode()
    return Tally(coded.dictionary, np.bincount(to_numpy(coded.indices), chained.counts).astype(np.int64))


def _cost(tally: Tally) -> int:
    return len(tally) * _BYTES_AN_ENTRY + 3 * tally.words.nbytes


def _checksums(words: pa.Array) -> np.ndarray:
    return np.fromiter(map(crc32, words.to_pylist()), np.uint32, len(words))


def _totals_by_parts(tallies: Iterable[Tally], budget: int, depth: int) -> Iterator[Tally]:
    with ExitStack() as stack:
        parts = [stack.enter_context(closing(Spill())) for _ in range(1 << _PART_BITS)]
        for tally in tallies:
            homes = (_checksums(tally.words) >> depth * _PART_BITS) % len(parts)
            for number, part in enumerate(parts):
                part.entries.append(part.write(_pick(tally, homes == number)))
        for part in parts:
            yield from totals(map(part.tally, part.entries), budget, depth + 1)
            part.close()


def totals(tallies: Iterable[Tally], budget: int, depth: int = 0) -> Iterator[Tally]:
    """Every word once, with its total. What does not fit in `budget` bytes is split by checksum, on disk."""
    tallies = iter(tallies)
    held, cost = [_empty()], 0
    for tally in tallies:
        held.append(tally)
        cost += _cost(tally)
        # Merging only once the load has tripled keeps the time linear.
        if cost < min(budget, max(3 * _cost(held[0]), _SMALL_MERGE_BYTES)):
            continue
        held = [_merge(held)]
        cost = _cost(held[0])
        if cost > 0.75 * budget and len(held[0]) > 1000 and depth * _PART_BITS < 32:
            if not depth:
                note(f"Counting on disk to stay within memory: {budget // 10**6}. The counts stay exact.")
            yield from _totals_by_parts(chain(held, tallies), budget, depth)
            return
    yield _merge(held)


def _ranked(tally: Tally) -> Tally:
    """By falling count, and then by bytes."""
    table = pa.record_batch([to_arrow(tally.counts), tally.words], names=["count", "word"])
    return _pick(tally, to_numpy(pc.sort_indices(table, [("count", "descending"), ("word", "ascending")])))


def _top(tally: Tally, most: int | None) -> tuple[Tally, Tally]:
    """The most frequent words, in no set order, and the rest. Only the tie at the edge needs sorting."""
    if most is None or len(tally) <= most:
        return tally, _empty()
    edge = np.partition(tally.counts, -most)[-most]
    chosen, tied = tally.counts > edge, np.flatnonzero(tally.counts == edge)
    order = to_numpy(pc.sort_indices(tally.words.take(to_arrow(tied))))
    chosen[tied[order[: most - np.count_nonzero(chosen)]]] = True
    return _pick(tally, chosen), _pick(tally, ~chosen)


@dataclass(frozen=True)
class Census:
    kept: Tally  # by falling count
    dropped: Tally  # the most frequent of the others
    tokens: int
    distinct: int


def take_census(
    tallies: Iterable[Tally], min_count: int, max_vocab: int | None, known_words: Sequence[str], budget: int
) -> Census:
    """Add up the tallies and choose the words to keep. Known words are kept whatever their count."""
    known = strings(dict.fromkeys(known_words))
    frequent, dropped, found = _empty(), _empty(), [_empty()]
    tokens = distinct = 0
    for tally in totals(tallies, budget):
        occurs = (tally.counts > 0) & ~among(tally.words, strings([b"", LINE_END]))
        tokens, distinct = tokens + int(tally.counts[occurs].sum()), distinct + int(occurs.sum())
        found.append(_pick(tally, occurs & among(tally.words, known)) if len(known) else _empty())
        enough = occurs & (tally.counts >= min_count)
        frequent, others = _top(_chain([frequent, _pick(tally, enough)]), max_vocab)
        others = _chain([dropped, others, _pick(tally, occurs & ~enough)])
        dropped, _ = _top(_pick(others, ~among(others.words, known)) if len(known) else others, MAX_DROPPED)
        if len(frequent) > MAX_VOCABULARY:
            raise InputError(
                f"The vocabulary is above the limit of {MAX_VOCABULARY:,} words. "
                "Raise min_count, or set max_vocab."
            )
    if not len(known):
        return Census(_ranked(frequent), dropped, tokens, distinct)
    kept = _ranked(_chain([_pick(frequent, ~among(frequent.words, known)), *found]))
    unseen = _pick(Tally(known, np.zeros(len(known), np.int64)), ~among(known, kept.words))
    return Census(_chain([kept, unseen]), dropped, tokens, distinct)
