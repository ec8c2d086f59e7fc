"""The words of the training texts, with how rare each is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from w2v_paddle.text.arrays import strings, to_arrow, to_numpy
from w2v_paddle.text.texts import Texts, decoded
from w2v_paddle.vectors.embedding import inverse_document_frequency


def _encoded(words: list[str] | pa.Array) -> pa.Array:
    return words if isinstance(words, pa.Array) else strings(words)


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
        counts = texts.counts
        values = (1 + np.log(counts.data)) * self.rarity.take(counts.indices)
        rows = csr_array((values, counts.indices, counts.indptr), counts.shape)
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
        words = decoded(_encoded(texts.words).take(to_arrow(kept)))
        return cls(dict(zip(words, holders[kept].tolist(), strict=True)), len(texts))

    @cached_property
    def _words(self) -> pa.Array:
        return strings(self.holders)

    @cached_property
    def _rarity(self) -> np.ndarray:
        idf = inverse_document_frequency(np.array([*self.holders.values(), 1]), self.texts)
        return idf / idf[-1]

    def look_up(self, words: list[str] | pa.Array) -> Entries:
        """By Arrow, which frees the GIL. The words must be distinct."""
        places = pc.index_in(self._words, value_set=_encoded(words))
        columns = np.full(len(words), len(self.holders), np.int32)
        columns[to_numpy(places.drop_null())] = np.flatnonzero(to_numpy(places.is_valid()))
        return Entries(columns, self._rarity[columns], len(self.holders) + 1)
