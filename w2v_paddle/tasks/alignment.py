"""Word alignment: each word of a question is matched to the most similar word of the other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from w2v_paddle.text.subwords import hash_ngrams
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.search import unit

MOST_TOKENS = 200  # of a text, since every word meets every word
RARITY_POWER = 3  # one rare word without a match usually makes another question
_TOKENS_AT_ONCE = 1500  # of one side of a batch, whose rows then stay in the cache
_SPELLING_DIM = 128


def spellings(words: list[str]) -> np.ndarray:
    """Vectors of character n-grams, which match misspelt and unknown words."""
    owners, hashes = hash_ngrams(words, 3, 4)
    table = np.zeros((len(words), _SPELLING_DIM), np.float32)
    cells = owners.astype(int) * _SPELLING_DIM + (hashes >> 8) % _SPELLING_DIM
    np.add.at(table.ravel(), cells, np.where(hashes >> 31, 1, -1).astype(np.float32))
    return unit(table)


def _batches(texts: Texts) -> Iterator[list[np.ndarray]]:
    """The places of each side's tokens, for pairs of like length. A short text repeats its last token."""
    sizes, starts = (each.reshape(-1, 2).T for each in (texts.sizes, texts.starts[:-1]))
    short = sizes.astype(np.uint8)  # which holds MOST_TOKENS, and sorts by radix
    order = np.lexsort((*short, short.max(axis=0) // 8))
    order = order[short.min(axis=0)[order] > 0]
    sizes, starts = sizes[:, order], starts[:, order]
    ends = np.flatnonzero(np.diff(sizes.max(axis=0).cumsum() // _TOKENS_AT_ONCE, append=-1)) + 1
    for first, end in pairwise([0, *ends.tolist()]):
        yield [
            start[:, None] + np.minimum(np.arange(size.max()), size[:, None] - 1)
            for start, size in zip(starts[:, first:end], sizes[:, first:end], strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Alignment:
    """For pairs of texts, which stand one after the other: 0 with 1, 2 with 3, and so on."""

    texts: Texts
    matches: np.ndarray  # for each token, from 0 to 1
    rarity: np.ndarray  # for each token
    batches: list[list[np.ndarray]]

    @classmethod
    def unmatched(cls, texts: Texts, rarity: np.ndarray) -> "Alignment":
        """`rarity` is for each of the texts' words."""
        return cls(texts, np.zeros(texts.ids.size, np.float32), rarity[texts.ids], list(_batches(texts)))

    @classmethod
    def exact(cls, texts: Texts, rarity: np.ndarray) -> "Alignment":
        """A word matches only itself."""
        return cls.unmatched(texts.first(MOST_TOKENS), rarity)._improved(
            lambda a, b: a[:, :, None] == b[:, None]
        )

    def also_by(self, table: np.ndarray) -> "Alignment":
        """A word matches the others too, by the cosine of their rows."""
        return self._improved(lambda a, b: table.take(a, axis=0) @ table.take(b, axis=0).swapaxes(1, 2))

    def _improved(self, compare: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> "Alignment":
        best, ids = np.zeros_like(self.matches), self.texts.ids
        for first, second in self.batches:
            # Pairs go last, since NumPy is slow to reduce along a short last axis.
            likeness = compare(ids[first], ids[second]).transpose(1, 2, 0).copy()
            best[first.T], best[second.T] = likeness.max(axis=1), likeness.max(axis=0)
        return replace(self, matches=best.clip(self.matches, 1))

    def _each_text(self, values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        results = np.zeros(len(self.texts), np.float32)
        filled = self.texts.sizes > 0
        results[filled] = combine.reduceat(values, self.texts.starts[:-1][filled])
        return results

    def scores(self, sizes: np.ndarray) -> np.ndarray:
        """1 for a pair of these sizes whose every word has a match, falling with the rarity of the others."""
        missed = self._each_text(self.rarity**RARITY_POWER * (1 - self.matches))
        first, second = sizes[::2], sizes[1::2]
        scores = np.exp(-(missed[::2] + missed[1::2]) / np.sqrt(np.maximum(first + second, 1)))
        return scores * (np.minimum(first, second) > 0)

    def summaries(self) -> Iterator[np.ndarray]:
        """Figures for each text on how much of it was matched, and where."""
        for power in (0, 1, RARITY_POWER):
            costs = self.rarity**power
            missed = self._each_text(costs * (1 - self.matches))
            yield np.sqrt(missed)
            yield missed / (self._each_text(costs) + 1e-9)
        yield self._each_text(self.rarity * (1 - self.matches), np.maximum)
        yield self._each_text(self.rarity * self.matches, np.maximum)
        starts, matches = self.texts.starts, np.append(self.matches, np.float32(0))
        for places in (starts[:-1], starts[1:] - 1):
            yield matches[places] * (self.texts.sizes > 0)


def spelling_scorer(texts: Texts, rarity: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Scores pairs of rows without vectors. Only the words that a pair does not share are aligned."""
    texts = texts.first(MOST_TOKENS)
    present, table = texts.counts.sign(), spellings(texts.words)

    def score(pairs: np.ndarray) -> np.ndarray:
        either = present[pairs[:, 0]] - present[pairs[:, 1]]  # -1 for words of the second alone
        owners = 2 * np.repeat(np.arange(len(pairs)), np.diff(either.indptr)) + (either.data < 0)
        starts = np.append(0, np.bincount(owners, minlength=pairs.size).cumsum())
        rest = Texts(texts.words, either.indices[np.argsort(owners, kind="stable")], starts)
        return Alignment.unmatched(rest, rarity).also_by(table).scores(texts.sizes[pairs.ravel()])

    return score
