"""Holding rows out, so that no text is on both sides."""

import math
from collections.abc import Iterable

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.text.arrays import slices, to_numpy
from w2v_paddle.text.texts import cut
from w2v_paddle.text.tokenizer import Tokenizer

HELD_OUT_SHARE = 0.2
_DRAWS = 50


def identities(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, the same for those that differ only in case, spacing or punctuation."""
    tokens = cut(texts, Tokenizer())
    return to_numpy(slices(tokens.ids, tokens.starts * tokens.ids.itemsize).dictionary_encode().indices)


def hold_out(groups: np.ndarray, labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to learn from, and those of a fifth of the groups. Labels vary on both sides."""
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    count = distinct.size
    random = np.random.RandomState(seed % 2**32)  # frozen by NumPy, so a seed keeps its split
    for _ in range(_DRAWS):
        is_held = np.isin(group_of_row, random.permutation(count)[: math.ceil(HELD_OUT_SHARE * count)])
        kept, held = np.flatnonzero(~is_held), np.flatnonzero(is_held)
        if kept.size >= held.size and all((labels[rows] != labels[rows[0]]).any() for rows in (kept, held)):
            return kept, held
    raise InputError(
        f"Groups of rows with no text in common: {count:,}. That is too few to hold out a fifth "
        "with differing labels on both sides. Add rows with other texts."
    )
