"""One vector for a whole text, pooled from its words' vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.text.stop_words import stop_words as expand_stop_words
from w2v_paddle.text.texts import Texts, as_texts, cut
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import Vectors

METHODS = ("sum", "mean", "tfidf", "sif", "infer")
SIF_SMOOTHING = 1e-3  # `a` in Arora, Liang and Ma (2017)
_ASSUMED_TOKENS_A_TEXT = 100  # a run counts words, not the documents that hold them
_TEXTS_AT_ONCE = 100_000


def word_table(vectors: Vectors, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's vector, from its n-grams if need be or else zero; and its row, which is -1 if unseen."""
    rows = np.array([-1 if row is None else row for row in map(vectors.row, words)], np.int64)
    table, unseen = vectors.matrix[rows], np.flatnonzero(rows < 0)
    table[unseen] = 0
    if vectors.subwords is not None and vectors.ngram_matrix is not None and unseen.size:
        owners, ngrams = vectors.subwords.rows([words[place] for place in unseen.tolist()])
        shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
        bags = csr_array((shares, (owners, ngrams)), (unseen.size, len(vectors.ngram_matrix)))
        table[unseen] = bags @ vectors.ngram_matrix
    if not np.isfinite(table).all():
        raise InputError("The vectors hold NaN or infinity. Train them again with a lower lr.")
    return table, rows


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

    def _weights(self, words: list[str], rows: np.ndarray) -> np.ndarray:
        if self.method not in ("tfidf", "sif"):
            return np.ones(len(words))
        if self.learnt is not None:
            return np.array([self.learnt.get(word, self.unseen_weight) for word in words])
        shares = self._shares[rows]  # an unseen word counts as the last, which is the rarest
        if self.method == "sif":
            return _sif_weights(shares)
        return 1 - np.log(-np.expm1(-_ASSUMED_TOKENS_A_TEXT * shares))

    def pool(self, texts: Texts) -> np.ndarray:
        table, rows = word_table(self.vectors, texts.words)
        used = table.any(axis=1) & np.array([word not in self._left_out for word in texts.words], bool)
        if self.method == "infer" and (trained := self.vectors.trained):
            from w2v_paddle.engines.fused.inference import infer

            texts = texts.where(used[texts.ids])
            ids, starts = rows[texts.ids].astype(np.int32), texts.starts.astype(np.int64)
            return infer(trained, self.vectors.tokenizer, ids, starts)
        weights = (used * self._weights(texts.words, rows)).astype(np.float32)
        if self.method == "sif":
            table -= (table * self._common_direction).sum(axis=1, keepdims=True) * self._common_direction
        tokens = texts.tokens()
        pooled = tokens @ (table * weights[:, None])
        if self.method == "sum":
            return pooled
        totals = tokens @ (weights if self.method == "tfidf" else used.astype(np.float32))
        return pooled / np.maximum(totals, 1)[:, None]

    def fitted(self, texts: Texts) -> "Pooling":
        """With TF-IDF's or SIF's weights, and SIF's common direction, learnt from these texts."""
        if self.method == "tfidf":
            *idf, unseen = inverse_document_frequency(np.append(texts.holders(), 0), len(texts)).tolist()
            return replace(self, learnt=dict(zip(texts.words, idf, strict=True)), unseen_weight=unseen)
        if self.method != "sif":
            return self
        shares = np.bincount(texts.ids, minlength=len(texts.words)) / max(texts.ids.size, 1)
        weighted = replace(self, learnt=dict(zip(texts.words, _sif_weights(shares).tolist(), strict=True)))
        whole = replace(weighted, learnt_direction=np.zeros(self.vectors.dim, np.float32)).pool(texts)
        return replace(weighted, learnt_direction=np.linalg.eigh(whole.T @ whole)[1][:, -1])

    def embed(self, texts: Iterable[Any]) -> np.ndarray:
        texts = as_texts(texts)
        rows = np.empty((len(texts), self.vectors.dim), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            rows[part] = self.pool(cut(texts[part], self.vectors.tokenizer))
        if empty := np.count_nonzero(~rows.any(axis=1)):
            warn(f"{empty:,} of {len(rows):,} texts have no known word, and get a zero vector.")
        return rows
