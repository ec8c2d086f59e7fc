"""Texts to vectors as a step of a scikit-learn Pipeline."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from w2v_paddle.errors import InputError
from w2v_paddle.text.texts import as_texts, cut
from w2v_paddle.vectors import Vectors, load
from w2v_paddle.vectors.embedding import Pooling


class TextEmbedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """`fit` learns TF-IDF's or SIF's weights. With no `vectors`, it also trains them, by `settings`."""

    def __init__(
        self,
        vectors: Vectors | str | os.PathLike[str] | None = None,
        method: str | None = None,
        stop_words: str | Sequence[str] = (),
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.vectors, self.method, self.stop_words, self.settings = vectors, method, stop_words, settings

    def _vectors_for(self, texts: list[Any]) -> Vectors:
        if self.vectors is None:
            from w2v_paddle.training import train

            return train(iter(texts), **self.settings or {})
        if self.settings:
            raise InputError("settings has no effect with vectors, which are trained already. Remove one.")
        return self.vectors if isinstance(self.vectors, Vectors) else load(self.vectors)

    def fit(self, X: Iterable[Any], y: Any = None) -> "TextEmbedder":
        texts = as_texts(X)
        vectors = self._vectors_for(texts)
        self.pooling_ = Pooling(vectors, self.method, self.stop_words).fitted(cut(texts, vectors.tokenizer))
        self._n_features_out = vectors.dim
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self)
        return self.pooling_.embed(X)

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> np.ndarray:
        texts = as_texts(X)  # a generator can be read only once
        return self.fit(texts).transform(texts)
