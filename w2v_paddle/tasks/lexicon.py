"""The words of the training texts, with how rare each is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.embedding import inverse_document_frequency


@dataclass(frozen=True, eq=False, repr=False)
class Entries:
    """What a lexicon says of a list of words, for any texts that are made of them."""

    columns: np.ndarray  # the last one for a word that the lexicon lacks
    rarity: np.ndarray  # IDF, scaled so that such a word gets 1
    width: int

    @property
    def known(self) -> np.ndarray:
        return self.columns < self.width - 1

    def tfidf(self, texts: Texts) -> csr_array:
        """Rows of length one over the words, with the log of each count."""
        rows = texts.counts()
        rows.data = (1 + np.log(rows.data)) * self.rarity[rows.indices]
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
        return rows

    def in_columns(self, rows: csr_array, weights: np.ndarray | float) -> csr_array:
        """Rows over the words as weighted rows over the lexicon, less the words that it lacks."""
        values = rows.data * (self.known * weights).astype(np.float32)[rows.indices]
        moved = csr_array(
            (values, self.columns[rows.indices], rows.indptr.copy()), (rows.shape[0], self.width)
        )
        moved.eliminate_zeros()
        return moved


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    holders: dict[str, int]  # how many texts have the word; its place here is its column
    texts: int

    @classmethod
    def of(cls, texts: Texts, most: int = 500_000) -> "Lexicon":
        """The most frequent words. One that is in a single text says nothing about any other."""
        holders = texts.holders()
        kept = np.argsort(-holders, kind="stable")[: min(most, np.count_nonzero(holders > 1))]
        words = map(texts.words.__getitem__, kept.tolist())
        return cls(dict(zip(words, holders[kept].tolist(), strict=True)), len(texts))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.holders, count(), strict=False))

    @cached_property
    def _rarity(self) -> np.ndarray:
        idf = inverse_document_frequency(np.array([*self.holders.values(), 1]), self.texts)
        return idf / idf[-1]

    def look_up(self, words: Sequence[str]) -> Entries:
        columns = np.fromiter(map(self._columns.get, words, repeat(len(self.holders))), np.int32, len(words))
        return Entries(columns, self._rarity[columns], len(self.holders) + 1)
