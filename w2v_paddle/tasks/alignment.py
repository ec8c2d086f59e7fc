"""Word alignment: each word of a question is matched to the most similar word of the other."""

from collections.abc import Iterator
from dataclasses import dataclass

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
    frequent = dict(list(lexicon.holders.items())[:_WORDS_IN_THE_CENTRE])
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


def _padded(texts: Texts) -> np.ndarray:
    ids = np.full((len(texts), max(texts.sizes.max(), 1)), -1)
    ids[np.arange(ids.shape[1]) < texts.sizes[:, None]] = texts.ids
    return ids


@dataclass(frozen=True, eq=False)
class Alignment:
    """For pairs of texts, which stand one after the other: 0 with 1, 2 with 3, and so on."""

    texts: Texts
    matches: np.ndarray  # for each token, from 0 to 1
    rarity: np.ndarray  # for each token

    @classmethod
    def of(cls, texts: Texts, lexicon: Lexicon, *tables: np.ndarray) -> "Alignment":
        """A word matches itself fully, and others by their highest cosine in any of the tables."""
        texts = texts.first(MOST_TOKENS)
        matches = np.zeros(texts.ids.size, np.float32)
        for pairs in _batches(texts):
            a, b = _padded(texts[2 * pairs]), _padded(texts[2 * pairs + 1])
            cosines = (a[:, :, None] == b[:, None]).astype(np.float32)
            for table in tables:
                np.maximum(cosines, table[a] @ table[b].swapaxes(1, 2), out=cosines)
            cosines *= (a >= 0)[:, :, None] & (b >= 0)[:, None]
            for side, (ids, best) in enumerate([(a, cosines.max(axis=2)), (b, cosines.max(axis=1))]):
                places = texts.starts[2 * pairs + side, None] + np.arange(ids.shape[1])
                matches[places[ids >= 0]] = best[ids >= 0]
        return cls(texts, np.minimum(matches, 1), lexicon.rarity(texts.words)[texts.ids])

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


def _batches(texts: Texts) -> Iterator[np.ndarray]:
    """Pairs of like length together, so that little is padding."""
    longest = texts.sizes.reshape(-1, 2).max(axis=1)
    order = np.argsort(longest)[np.count_nonzero(longest == 0) :]
    return (order[start : start + _PAIRS_AT_ONCE] for start in range(0, order.size, _PAIRS_AT_ONCE))


def alignment_scores(texts: Texts, vectors: Vectors | None, lexicon: Lexicon) -> np.ndarray:
    """Without vectors, words match by spelling alone."""
    by_meaning = [meanings(vectors, lexicon, texts.words)] if vectors else []
    return Alignment.of(texts, lexicon, spellings(texts.words), *by_meaning).scores()
