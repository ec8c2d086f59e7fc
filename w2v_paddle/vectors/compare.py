"""Which words moved between two sets of vectors."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.notebook import html_table
from w2v_paddle.vectors.search import highest, unit
from w2v_paddle.vectors.word_vectors import Vectors, check_positive


@dataclass(frozen=True)
class Move:
    word: str
    cosine: float  # between its two vectors, once aligned
    before: list[str]  # its neighbours in each
    after: list[str]

    def cells(self) -> list[str]:
        return [self.word, f"{self.cosine:.3f}", ", ".join(self.before), ", ".join(self.after)]

    def __repr__(self) -> str:
        return f"Move({self.word!r}, cosine {self.cosine:.3f}, from {self.before} to {self.after})"


@dataclass(frozen=True)
class Comparison:
    shared: int
    mean_cosine: float
    moved: list[Move]  # furthest first

    def __str__(self) -> str:
        return f"{self.shared:,} shared words, with a mean cosine of {self.mean_cosine:.3f} once aligned"

    def __repr__(self) -> str:
        return f"Comparison({self}; moved most: {[move.word for move in self.moved]})"

    def _repr_html_(self) -> str:
        return html_table(str(self), map(Move.cells, self.moved), ("word", "cosine", "before", "after"))


def _directions(vectors: Vectors, dim: int) -> np.ndarray:
    """Centred, since every run has an offset of its own, and padded with zeros to `dim`."""
    rows = unit(vectors.matrix)
    return np.pad(unit(rows - rows.mean(axis=0)), ((0, 0), (0, dim - vectors.dim)))


def _shared_words(before: Vectors, after: Vectors, top: int) -> list[str]:
    """Those whose later place in the two vocabularies is earliest."""
    seen_before: set[str | None] = set()
    seen_after: set[str | None] = set()
    shared: dict[str, None] = {}
    for old, new in zip_longest(before.words, after.words):
        seen_before.add(old)
        seen_after.add(new)
        for word, others in (new, seen_before), (old, seen_after):
            if word in others:
                shared[word] = None
        if len(shared) >= top:
            break
    return list(shared)[:top]


def compare(before: Vectors, after: Vectors, k: int = 20, *, top: int = 5000) -> Comparison:
    """Rotate one space onto the other (orthogonal Procrustes), and find the k words that fit worst.

    Only the `top` most frequent shared words are used: rare words move between any two runs.
    """
    check_positive(k=k, top=top)
    words, dim = _shared_words(before, after, top), max(before.dim, after.dim)
    if len(words) <= dim:
        raise InputError(
            f"Only {len(words):,} shared words are compared, and in {dim} dimensions a rotation can fit any "
            "that few. Raise top, or compare vectors with more words in common or fewer dimensions."
        )
    sides = [Vectors(words, vectors[words]) for vectors in (before, after)]
    old, new = (_directions(side, dim) for side in sides)
    left, _, right = np.linalg.svd(old.T @ new)
    cosines = (old @ (left @ right) * new).sum(axis=1)

    def neighbours(side: Vectors, word: str) -> list[str]:
        return [other for other, _ in side.most_similar(word, 5)] if side[word].any() else []

    moved = [
        Move(words[row], float(cosines[row]), *(neighbours(side, words[row]) for side in sides))
        for row in highest(-cosines, k)
    ]
    return Comparison(len(words), float(cosines.mean()), moved)
