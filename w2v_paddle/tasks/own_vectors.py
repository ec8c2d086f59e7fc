"""Vectors that a task trains on its own texts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from w2v_paddle.console import note, silence
from w2v_paddle.errors import InputError
from w2v_paddle.training import train
from w2v_paddle.vectors import Vectors

_FEW_TEXTS = 2000
_LITTLE_TEXT, _MUCH_TEXT = 300_000, 3_000_000  # characters


@dataclass(frozen=True, eq=False)
class Training:
    texts: np.ndarray  # of strings
    seed: int
    settings: dict[str, Any]
    for_much_text: dict[str, Any] = field(default_factory=dict)  # which needs fewer epochs

    def run(self) -> Vectors:
        """On one thread, whatever the machine has, so that the same seed gives the same report."""
        text = "\n".join(self.texts.ravel())
        settings: dict[str, Any] = {
            "model": "skipgram",
            "epochs": 30 if len(text) < _LITTLE_TEXT else 8,
            "lr": 0.1,
            "min_count": 1 if self.texts.size < _FEW_TEXTS else 2,
            **self.settings,
            **(self.for_much_text if len(text) >= _MUCH_TEXT else {}),
        }
        note(f"Training {settings['model']} vectors on {self.texts.size:,} texts")
        try:
            with silence():  # a line an epoch would bury the task's own notes
                return train(iter([text]), seed=self.seed, threads=1, repeatable=True, **settings)
        except InputError as error:
            reason = str(error).partition(". ")[0]
            raise InputError(
                f"These texts cannot train {settings['model']} vectors: {reason}. Add text, or give vectors."
            ) from error
