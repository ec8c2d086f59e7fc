"""The senses of a word. Its vector is close to a weighted sum of theirs (Arora et al. 2018)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.search import highest, nearest, unit
from w2v_paddle.vectors.word_vectors import Vectors, Word, check_positive

_NEIGHBOURHOOD = 500
_WORDS_IN_AN_ATOM = 3
_MOST_SENSES = 5
_LEAST_GAIN = 0.1  # of the word's squared length, that a further sense must explain
_MOST_ALIKE = 0.6  # two atoms with a higher cosine are one sense


@dataclass(frozen=True)
class Sense:
    weight: float  # its share of the word's vector
    neighbours: list[str]

    def __repr__(self) -> str:
        return f"Sense({self.weight:.0%}: {self.neighbours})"


def _sparse_code(target: np.ndarray, atoms: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Matching pursuit: the few atoms that add up to the target, and their positive weights."""
    chosen, weights, rest = atoms[:0], np.empty(0), target
    while len(chosen) < (count or _MOST_SENSES):
        fits = np.where((atoms @ chosen.T > _MOST_ALIKE).any(axis=1), 0, atoms @ rest)
        more = np.vstack([chosen, atoms[fits.argmax()]])
        shares, left = nnls(more.T, target)
        if len(chosen) and (fits.max() <= 0 or (count is None and rest @ rest - left**2 < _LEAST_GAIN)):
            break
        chosen, weights, rest = more, shares, target - shares @ more
    return chosen[weights > 0], weights[weights > 0]


def senses(
    vectors: Vectors, word: Word, k: int = 8, *, count: int | None = None, top: int = 30_000
) -> list[Sense]:
    """Strongest first, with k neighbours each from the `top` words. Up to `count`, or all that stand out."""
    check_positive(k=k, count=count, top=top)
    rows = unit(vectors.matrix[:top])
    mean = rows.mean(axis=0)  # what all words share is no sense
    rows, target, own = unit(rows - mean), unit(unit(vectors[word]) - mean), vectors.row(word)

    def around(direction: np.ndarray, size: int) -> list[int]:
        return [row for row in highest(rows @ direction, size + 1).tolist() if row != own][:size]

    near = rows[around(target, _NEIGHBOURHOOD)]
    if len(near) <= _WORDS_IN_AN_ATOM:
        raise InputError(
            f"{len(rows)} words are too few to tell senses apart. Raise top, or use larger vectors."
        )
    companions, _ = nearest(near, np.ones(len(near), np.float32), near, _WORDS_IN_AN_ATOM)
    atoms, weights = _sparse_code(target, unit(near[companions].sum(axis=1)), count)
    # Half of what no atom explains goes to each sense, which keeps its neighbours close to the word.
    directions = weights[:, None] * atoms + (target - weights @ atoms) / 2
    return [
        Sense(
            float(weights[at] / weights.sum()),
            [vectors.words[row] for row in around(directions[at].astype(np.float32), k)],
        )
        for at in np.argsort(-weights)
    ]
