"""The vectors that a task works with: given, or trained on its own texts."""

import os
from typing import Any

import numpy as np

from w2v_paddle.console import note, silence, warn
from w2v_paddle.errors import InputError
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors import Vectors, load
from w2v_paddle.vectors.embedding import word_table

VectorSource = Vectors | str | os.PathLike[str] | None
FEW_TEXTS = 2000
_LITTLE_TEXT = 300_000  # characters


def open_vectors(source: VectorSource) -> Vectors | None:
    return source if source is None or isinstance(source, Vectors) else load(source)


def train_on(texts: np.ndarray, seed: int, model: str = "skipgram", **settings: Any) -> Vectors:
    """Repeatably on two threads, whatever the machine has, so that the same seed gives the same report."""
    from w2v_paddle.training import train

    note(f"Training {model} vectors on {texts.size:,} texts")
    epochs = 30 if sum(map(len, texts.ravel())) < _LITTLE_TEXT else 8
    usual: dict[str, Any] = {"epochs": epochs, "lr": 0.1, "min_count": 1 if texts.size < FEW_TEXTS else 2}
    try:
        with silence():  # a line an epoch would bury the task's own notes
            return train(
                iter(texts.ravel()), model=model, seed=seed, threads=2, repeatable=True, **usual | settings
            )
    except InputError as error:
        reason = str(error).partition(". ")[0]
        raise InputError(
            f"These texts cannot train {model} vectors: {reason}. Add text, or give vectors."
        ) from error


def check_coverage(texts: Texts, vectors: Vectors) -> None:
    known = texts.tokens() @ word_table(vectors, texts.words)[0].any(axis=1) > 0
    if not known.any():
        raise InputError("The vectors know no word of these texts. Give others, or none to train them here.")
    if not known.all():
        warn(f"{(~known).sum():,} of {known.size:,} training texts have no word that the vectors know.")
