"""Which words moved between two sets of vectors."""

from dataclasses import dataclass

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.search import highest, unit
from w2v_paddle.vectors.word_vectors import Vectors, check_positive


@dataclass(frozen=True)
class Move:
    word: str
    cosine: float  # between its two vectors, once aligned
    before: list[str]  # its neighbours in each
    after: list[str]


@dataclass(frozen=True)
class Comparison:
    shared: int
    mean_cosine: float
    moved: list[Move]  # furthest first


def _directions(vectors: Vectors, dim: int) -> np.ndarray:
    """Centred, since every run has an offset of its own, and padded with zeros to `dim`."""
    rows = unit(vectors.matrix)
    return np.pad(unit(rows - rows.mean(axis=0)), ((0, 0), (0, dim - vectors.dim)))


def compare(before: Vectors, after: Vectors, k: int = 20, *, top: int = 5000) -> Comparison:
    """Rotate one space onto the other (orthogonal Procrustes), and find the k words that fit worst.

    Only the `top` most frequent shared words are used: rare words move between any two runs.
    """
    from scipy.linalg import orthogonal_procrustes

    check_positive(k=k, top=top)
    places = {word: place for place, word in enumerate(after.words)}
    rarity = {word: max(place, places[word]) for place, word in enumerate(before.words) if word in places}
    words, dim = sorted(rarity, key=rarity.__getitem__)[:top], max(before.dim, after.dim)
    if len(words) <= dim:
        raise InputError(
            f"Only {len(words):,} shared words are compared, and in {dim} dimensions a rotation can fit any "
            "that few. Raise top, or compare vectors with more words in common or fewer dimensions."
        )
    sides = [Vectors(words, vectors[words]) for vectors in (before, after)]
    old, new = (_directions(side, dim) for side in sides)
    cosines = (old @ orthogonal_procrustes(old, new)[0] * new).sum(axis=1)

    def neighbours(side: Vectors, word: str) -> list[str]:
        return [other for other, _ in side.most_similar(word, 5)] if side[word].any() else []

    moved = [
        Move(words[row], float(cosines[row]), *(neighbours(side, words[row]) for side in sides))
        for row in highest(-cosines, k)
    ]
    return Comparison(len(words), float(cosines.mean()), moved)
