"""Word alignment: each word of a question is matched to the most similar word of the other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.text.subwords import hash_ngrams
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import word_table
from w2v_paddle.vectors.search import unit

MOST_TOKENS = 200  # of a text, since every word meets every word
RARITY_POWER = 3  # one rare word without a match usually makes another question
_PAIRS_AT_ONCE = 256
_SPELLING_DIM = 128
_WORDS_IN_THE_CENTRE = 2000


def meanings(vectors: Vectors, lexicon: Lexicon, words: list[str]) -> np.ndarray:
    """The words' vectors at length one, less what the frequent words of the training texts all share."""
    frequent = dict(islice(lexicon.holders.items(), _WORDS_IN_THE_CENTRE))
    holders = np.array(list(frequent.values()), np.float32)
    centre = holders @ word_table(vectors, list(frequent))[0] / max(holders.sum(), 1)
    table = word_table(vectors, words)[0]
    return unit(table - centre * table.any(axis=1, keepdims=True))


def spellings(words: list[str]) -> np.ndarray:
    """Vectors of character n-grams, which match misspelt and unknown words."""
    owners, hashes = hash_ngrams(words, 3, 4)
    table = np.zeros((len(words), _SPELLING_DIM), np.float32)
    np.add.at(
        table, (owners, (hashes >> 8) % _SPELLING_DIM), np.where(hashes >> 31, 1, -1).astype(np.float32)
    )
    return unit(table)


def _batches(texts: Texts) -> Iterator[list[np.ndarray]]:
    """The places of each side's tokens, for pairs of like length. A short text repeats its last token."""
    sizes, starts = texts.sizes.reshape(-1, 2), texts.starts[:-1].reshape(-1, 2)
    order = np.lexsort((sizes[:, 0], sizes[:, 1], sizes.max(axis=1) // 8))
    order = order[sizes[order].all(axis=1)]
    for first in range(0, order.size, _PAIRS_AT_ONCE):
        pairs = order[first : first + _PAIRS_AT_ONCE]
        yield [
            start[:, None] + np.minimum(np.arange(size.max()), size[:, None] - 1)
            for start, size in zip(starts[pairs].T, sizes[pairs].T, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Alignment:
    """For pairs of texts, which stand one after the other: 0 with 1, 2 with 3, and so on."""

    texts: Texts
    matches: np.ndarray  # for each token, from 0 to 1
    rarity: np.ndarray  # for each token

    @classmethod
    def exact(cls, texts: Texts, rarity: np.ndarray) -> "Alignment":
        """A word matches only itself. `rarity` is for each of the texts' words."""
        texts = texts.first(MOST_TOKENS)
        unmatched = cls(texts, np.zeros(texts.ids.size, np.float32), rarity[texts.ids])
        return unmatched._improved(lambda a, b: a[:, :, None] == b[:, None])

    def also_by(self, table: np.ndarray) -> "Alignment":
        """A word matches the others too, by the cosine of their rows."""
        return self._improved(lambda a, b: table.take(a, axis=0) @ table.take(b, axis=0).swapaxes(1, 2))

    def _improved(self, compare: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> "Alignment":
        best, ids = np.zeros_like(self.matches), self.texts.ids
        for first, second in _batches(self.texts):
            # Pairs go last, since NumPy is slow to reduce along a short last axis.
            likeness = compare(ids[first], ids[second]).transpose(1, 2, 0).copy()
            best[first.T], best[second.T] = likeness.max(axis=1), likeness.max(axis=0)
        return replace(self, matches=best.clip(self.matches, 1))

    def _each_text(self, values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        results = np.zeros(len(self.texts), np.float32)
        filled = self.texts.sizes > 0
        results[filled] = combine.reduceat(values, self.texts.starts[:-1][filled])
        return results

    def scores(self) -> np.ndarray:
        """1 for a pair whose every word has a match, falling with the rarity of those that have none."""
        missed = self._each_text(self.rarity**RARITY_POWER * (1 - self.matches)).reshape(-1, 2).sum(axis=1)
        sizes = self.texts.sizes.reshape(-1, 2)
        return np.exp(-missed / np.sqrt(np.maximum(sizes.sum(axis=1), 1))) * sizes.all(axis=1)

    def summaries(self) -> Iterator[np.ndarray]:
        """Figures for each text on how much of it was matched, and where."""
        for power in (0, 1, RARITY_POWER):
            missed = self._each_text(self.rarity**power * (1 - self.matches))
            yield np.sqrt(missed)
            yield missed / (self._each_text(self.rarity**power) + 1e-9)
        yield self._each_text(self.rarity * (1 - self.matches), np.maximum)
        yield self._each_text(self.rarity * self.matches, np.maximum)
        is_first = self.texts.positions == 0
        yield self._each_text(self.matches * is_first)
        yield self._each_text(self.matches * np.roll(is_first, -1))


def alignment_scores(texts: Texts, vectors: Vectors | None, lexicon: Lexicon) -> np.ndarray:
    """Without vectors, words match by spelling alone."""
    alignment = Alignment.exact(texts, lexicon.look_up(texts.words).rarity).also_by(spellings(texts.words))
    return (alignment.also_by(meanings(vectors, lexicon, texts.words)) if vectors else alignment).scores()
