"""What both tasks do before they learn, and what they give back."""

import io
import os
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.console import note, warn
from w2v_paddle.engines.choice import choose_engine
from w2v_paddle.errors import InputError, import_paddle
from w2v_paddle.tasks.models import Model
from w2v_paddle.text.texts import Texts
from w2v_paddle.training import train
from w2v_paddle.vectors import Vectors, load
from w2v_paddle.vectors.embedding import word_table

VectorSource = Vectors | str | os.PathLike[str] | None
FEW_TEXTS = 2000


@dataclass(frozen=True, eq=False)
class Result:
    report: dict[str, Any]  # as `--json` prints it
    model: Model
    folder: Path | None


def use_device(device: str, seed: int) -> None:
    config = choose_engine(configure(engine="paddle", device=device, seed=seed))
    import_paddle().set_device(config.device)


def open_vectors(source: VectorSource) -> Vectors | None:
    return source if source is None or isinstance(source, Vectors) else load(source)


def train_on(texts: np.ndarray, seed: int, model: str = "skipgram", **settings: Any) -> Vectors:
    """On one CPU thread, so that the same seed gives the same report."""
    note(f"Training {model} vectors on {texts.size:,} texts")
    least = 1 if texts.size < FEW_TEXTS else 2
    settings |= {"epochs": 15, "min_count": least, "device": "cpu", "threads": 1}
    try:
        with redirect_stderr(io.StringIO()):  # a line an epoch would bury the task's own notes
            return train(iter(texts.ravel()), model=model, seed=seed, **settings)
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
