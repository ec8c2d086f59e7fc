"""Pairs of words that belong together, found by normalised pointwise mutual information."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from w2v_paddle.data.counting import Census, totals
from w2v_paddle.data.ids import lookups
from w2v_paddle.data.spill import Spill, Tally
from w2v_paddle.text.arrays import slices, strings
from w2v_paddle.text.blocks import Block
from w2v_paddle.text.tokenizer import PHRASE_JOINER

LEAST_COUNT = 5
LEAST_SCORE = 0.5  # 0 is chance, and 1 is two words that never occur apart


def _pair_keys(ids: np.ndarray) -> np.ndarray:
    """One number for each token and the next; negative unless both are in the vocabulary."""
    return ids[:-1].astype(np.int64) << 32 | ids[1:]


def _pair_tallies(spill: Spill, words: pa.Array) -> Iterator[Tally]:
    last = np.empty(0, np.int32)  # a block may end inside a sentence
    for entry, table in lookups(spill, words, 1):
        ids = np.concatenate([last, table[spill.block(entry).compact_ids()]])
        keys, last = _pair_keys(ids), ids[-1:]
        keys, counts = np.unique(keys[keys >= 0], return_counts=True)
        yield Tally(slices(keys, 8 * np.arange(keys.size + 1, dtype=np.int64)), counts)


def find_phrases(spill: Spill, census: Census, min_count: int, budget: int) -> dict[int, tuple[str, str]]:
    """The two words of each phrase, under their pair's key, by rising key."""
    found = []
    shares = census.kept.counts / census.tokens
    for tally in totals(_pair_tallies(spill, census.kept.words), budget):
        common = tally.counts >= max(min_count, LEAST_COUNT)
        keys = np.frombuffer(tally.words.buffers()[2] or b"", np.int64, len(tally))[common]
        together = tally.counts[common] / census.tokens
        first, second = np.divmod(keys, 1 << 32)
        score = np.log(together / (shares[first] * shares[second])) / -np.log(together)
        found += keys[(score >= LEAST_SCORE) & (first != second)].tolist()
    words = [word.decode(errors="surrogatepass") for word in census.kept.words.to_pylist()]
    return {key: (words[key >> 32], words[key % (1 << 32)]) for key in sorted(found)}


def join_phrases(spill: Spill, census: Census, phrases: dict[int, tuple[str, str]]) -> Iterator[Block]:
    """The blocks with each phrase as one token. Of two that overlap, the earlier wins."""
    keys = np.array([*phrases, np.iinfo(np.int64).max], np.int64)  # the last one ends every search
    names = strings(map(PHRASE_JOINER.join, phrases.values()))
    held_word, held_id = strings([]), np.empty(0, np.int32)  # a block's last token waits for the next block
    for entry, table in lookups(spill, census.kept.words, 1):
        block = spill.block(entry)
        words, table = pa.concat_arrays([held_word, block.words, names]), np.concatenate([held_id, table])
        ids = np.concatenate([np.arange(held_id.size), block.compact_ids().astype(np.int64) + held_id.size])
        pairs = _pair_keys(table[ids])
        which = np.searchsorted(keys, pairs)
        starts = np.flatnonzero(keys[which] == pairs)
        run_starts = np.maximum.accumulate(np.where(np.diff(starts, prepend=-2) > 1, starts, 0))
        starts = starts[(starts - run_starts) % 2 == 0]
        ids[starts] = table.size + which[starts]
        ids = np.delete(ids, starts + 1)
        held_word, held_id = held_word[:0], held_id[:0]
        if ids.size and (last := int(ids[-1])) < table.size and table[last] >= 0:
            held_word, held_id, ids = words[last : last + 1], table[last : last + 1], ids[:-1]
        yield Block(words, ids)
