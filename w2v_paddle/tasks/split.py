"""Holding rows out, so that no text is on both sides."""

from collections.abc import Iterable

import numpy as np
from sklearn.model_selection import GroupShuffleSplit

from w2v_paddle.errors import InputError
from w2v_paddle.text.texts import cut
from w2v_paddle.text.tokenizer import Tokenizer

HELD_OUT_SHARE = 0.2
_DRAWS = 50


def identities(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, the same for those that differ only in case, spacing or punctuation."""
    numbers: dict[tuple[str, ...], int] = {}
    return np.array(
        [numbers.setdefault(tuple(tokens), len(numbers)) for tokens in cut(texts, Tokenizer()).lists()]
    )


def hold_out(groups: np.ndarray, labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to learn from, and those of a fifth of the groups. Labels vary on both sides."""
    if (count := np.unique(groups).size) > 1:
        draws = GroupShuffleSplit(_DRAWS, test_size=HELD_OUT_SHARE, random_state=seed % 2**32)
        for kept, held in draws.split(groups, groups=groups):
            if kept.size >= held.size and all(
                (labels[rows] != labels[rows[0]]).any() for rows in (kept, held)
            ):
                return kept, held
    raise InputError(
        f"The {groups.size:,} rows form {count:,} groups with no text in common: too few to hold out a fifth "
        "with differing labels on both sides. Add rows with other texts."
    )
