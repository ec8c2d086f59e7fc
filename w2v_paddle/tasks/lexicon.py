"""The words of the training texts, with how rare each is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.embedding import inverse_document_frequency


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    holders: dict[str, int]  # how many texts have the word; its place here is its column
    texts: int

    @classmethod
    def of(cls, texts: Texts, most: int) -> "Lexicon":
        """The most frequent words. One that is in a single text says nothing about any other."""
        holders = texts.holders()
        kept = np.argsort(-holders, kind="stable")[: min(most, np.count_nonzero(holders > 1))]
        return cls({texts.words[word]: int(holders[word]) for word in kept}, len(texts))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.holders)}

    def rarity(self, words: Sequence[str]) -> np.ndarray:
        """IDF, scaled so that a word which is not here gets 1."""
        holders = np.array([*(self.holders.get(word, 1) for word in words), 1])
        idf = inverse_document_frequency(holders, self.texts)
        return idf[:-1] / idf[-1]

    def columns(self, words: Sequence[str]) -> csr_array:
        """A product with this moves columns from `words` to the lexicon's, and drops those that it lacks."""
        columns = np.array([self._columns.get(word, -1) for word in words], np.int64)
        known = np.flatnonzero(columns >= 0)
        ones = np.ones(known.size, np.float32)
        return csr_array((ones, (known, columns[known])), (len(words), len(self.holders) + 1))

    def tfidf(self, texts: Texts) -> csr_array:
        """Rows of length one over `texts.words`, with the log of each count."""
        rows = texts.counts()
        rows.data = (1 + np.log(rows.data)) * self.rarity(texts.words)[rows.indices]
        rows.data /= np.repeat(np.sqrt((rows * rows).sum(axis=1)), np.diff(rows.indptr))
        return rows
