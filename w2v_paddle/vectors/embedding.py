"""One vector for a whole text, pooled from its words' vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.saved.runs import Trained
from w2v_paddle.text.stop_words import stop_words as expand_stop_words
from w2v_paddle.text.texts import Texts, as_texts, cut_in_parts
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import Vectors

METHODS = ("sum", "mean", "tfidf", "sif", "infer")
SIF_SMOOTHING = 1e-3  # `a` in Arora, Liang and Ma (2017)
_ASSUMED_TOKENS_A_TEXT = 100  # a run counts words, not the documents that hold them


@dataclass(frozen=True, eq=False, repr=False)
class WordTable:
    words: Sequence[str]
    matrix: np.ndarray  # each word's vector, from its n-grams if need be, or else zero
    rows: np.ndarray  # in the vectors; -1 if unseen
    has_vector: np.ndarray


def word_table(vectors: Vectors, words: Sequence[str]) -> WordTable:
    rows = np.array([-1 if row is None else row for row in map(vectors.row, words)], np.int64)
    table, unseen = vectors.matrix.take(rows, axis=0), np.flatnonzero(rows < 0)
    table[unseen] = 0
    if vectors.subwords is not None and vectors.ngram_matrix is not None and unseen.size:
        owners, ngrams = vectors.subwords.rows([words[place] for place in unseen.tolist()])
        shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
        bags = csr_array((shares, (owners, ngrams)), (unseen.size, len(vectors.ngram_matrix)))
        table[unseen] = bags @ vectors.ngram_matrix
    squares = np.einsum("ij,ij->i", table, table)
    if not np.isfinite(table[~np.isfinite(squares)]).all():
        raise InputError("The vectors hold NaN or infinity. Train them again with a lower lr.")
    return WordTable(words, table, rows, squares > 0)


def inverse_document_frequency(holders: np.ndarray, texts: int) -> np.ndarray:
    """Smoothed as in scikit-learn."""
    return (1 + np.log((1 + texts) / (1 + holders))).astype(np.float32)


def _sif_weights(shares: np.ndarray) -> np.ndarray:
    return SIF_SMOOTHING / (SIF_SMOOTHING + shares)


@dataclass(frozen=True, eq=False)
class Pooling:
    """Word weights come from the run's counts, so each text stands alone, until `fitted` learns others."""

    vectors: Vectors
    method: str | None = None
    stop_words: str | Sequence[str] = ()
    learnt: dict[str, float] | None = None
    unseen_weight: float = 1.0  # of a word that `learnt` lacks
    learnt_direction: np.ndarray | None = None

    def __post_init__(self) -> None:
        is_doc2vec = self.vectors.trained and self.vectors.trained.settings.get("model") == "doc2vec"
        object.__setattr__(self, "method", self.method or ("infer" if is_doc2vec else "mean"))
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        if self.method == "infer" and not is_doc2vec:
            raise InputError("method infer needs a run of model: doc2vec. Train one, or use mean.")

    @cached_property
    def _left_out(self) -> frozenset[str]:
        entries = self.stop_words.split(",") if isinstance(self.stop_words, str) else list(self.stop_words)
        return expand_stop_words(entries, self.vectors.tokenizer)

    @cached_property
    def _shares(self) -> np.ndarray:
        """Of the corpus, for each row. A vector file has no counts, so Zipf's law stands in."""
        trained = self.vectors.trained
        counts = (
            np.maximum(trained.vocabulary.counts, 1) if trained else 1 / (2.7 + np.arange(len(self.vectors)))
        )
        return counts / counts.sum()

    @cached_property
    def _common_direction(self) -> np.ndarray:
        """What SIF removes. Unless it was learnt, it is the direction of the corpus taken as one text."""
        if self.learnt_direction is not None:
            return self.learnt_direction
        return unit((self._shares * _sif_weights(self._shares)).astype(np.float32) @ self.vectors.matrix)

    def _weights(self, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
        if self.method not in ("tfidf", "sif"):
            return np.ones(len(words))
        if self.learnt is not None:
            return np.array([self.learnt.get(word, self.unseen_weight) for word in words])
        shares = self._shares[rows]  # an unseen word counts as the last, which is the rarest
        if self.method == "sif":
            return _sif_weights(shares)
        return 1 - np.log(-np.expm1(-_ASSUMED_TOKENS_A_TEXT * shares))

    def pooler(self, table: WordTable) -> Callable[[Texts], np.ndarray]:
        """A function that pools any texts that are made of the table's words."""
        used, matrix = table.has_vector, table.matrix
        if self._left_out:
            used = used & np.array([word not in self._left_out for word in table.words], bool)
        if self.method == "infer" and (trained := self.vectors.trained):
            return partial(self._infer, trained, np.where(used, table.rows, -1).astype(np.int32))
        weights = (used * self._weights(table.words, table.rows)).astype(np.float32)
        if self.method == "sif":
            common = self._common_direction
            matrix = matrix - (matrix * common).sum(axis=1, keepdims=True) * common
        weighted = matrix * weights[:, None]
        shares = weights if self.method == "tfidf" else used.astype(np.float32)

        def pool(texts: Texts) -> np.ndarray:
            tokens = texts.tokens()
            pooled = tokens @ weighted
            if self.method != "sum":
                pooled /= np.maximum(tokens @ shares, 1)[:, None]
            return pooled

        return pool

    def _infer(self, trained: Trained, rows: np.ndarray, texts: Texts) -> np.ndarray:
        from w2v_paddle.engines.fused.inference import infer

        texts = texts.where(rows[texts.ids] >= 0)
        return infer(trained, self.vectors.tokenizer, rows[texts.ids], texts.starts.astype(np.int64))

    def pool(self, texts: Texts) -> np.ndarray:
        return self.pooler(word_table(self.vectors, texts.words))(texts)

    def fitted(self, texts: Texts, table: WordTable | None = None) -> "Pooling":
        """With TF-IDF's or SIF's weights, and SIF's common direction, learnt from these texts.

        `table` is of their words, if that is at hand.
        """
        if self.method == "tfidf":
            *idf, unseen = inverse_document_frequency(np.append(texts.holders(), 0), len(texts)).tolist()
            return replace(self, learnt=dict(zip(texts.words, idf, strict=True)), unseen_weight=unseen)
        if self.method != "sif":
            return self
        shares = np.bincount(texts.ids, minlength=len(texts.words)) / max(texts.ids.size, 1)
        weighted = replace(self, learnt=dict(zip(texts.words, _sif_weights(shares).tolist(), strict=True)))
        keeping_all = replace(weighted, learnt_direction=np.zeros(self.vectors.dim, np.float32))
        whole = keeping_all.pooler(table or word_table(self.vectors, texts.words))(texts)
        return replace(weighted, learnt_direction=np.linalg.eigh(whole.T @ whole)[1][:, -1])

    def embed(self, texts: Iterable[Any]) -> np.ndarray:
        texts = as_texts(texts)
        rows = np.empty((len(texts), self.vectors.dim), np.float32)
        done = 0
        for part in cut_in_parts(texts, self.vectors.tokenizer):
            rows[done : done + len(part)] = self.pool(part)
            done += len(part)
        if empty := np.count_nonzero(~rows.any(axis=1)):
            warn(f"{empty:,} of {len(rows):,} texts have no known word, and get a zero vector.")
        return rows
