"""Word pairs that people rated for how alike they are."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from w2v_paddle.vectors.evaluation.matching import UNKNOWN, match
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import Vectors


@dataclass(frozen=True)
class PairScore:
    value: float  # Spearman's rho
    answered: int
    total: int
    top: int

    @property
    def exists(self) -> bool:
        """Whether enough pairs are known to rank. If not, `value` is zero."""
        return self.answered >= 2

    @property
    def interval(self) -> tuple[float, float]:
        """95% confidence, by Fisher's transform with Bonett and Wright's variance for ranks."""
        if self.answered <= 3:
            return -1.0, 1.0
        centre = math.atanh(min(max(self.value, -1 + 1e-12), 1 - 1e-12))
        margin = 1.96 * math.sqrt((1 + self.value**2 / 2) / (self.answered - 3))
        return math.tanh(centre - margin), math.tanh(centre + margin)

    def __str__(self) -> str:
        counts = f"{self.answered:,} of {self.total:,} pairs"
        if not self.exists:
            return f"no score ({counts})"
        low, high = self.interval
        return f"Spearman {self.value:.3f} (95%: {low:.3f} to {high:.3f}; {counts})"

    def __repr__(self) -> str:
        return f"PairScore({self})"

    def to_json(self) -> dict[str, Any]:
        counts = {"answered": self.answered, "total": self.total, "top": self.top}
        return {"spearman": self.value if self.exists else None, "interval": self.interval, **counts}


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Importing `scipy.stats` for this would take longer than the scoring."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


@dataclass(frozen=True)
class RatedPairs:
    name: str
    pairs: list[tuple[str, str]]
    ratings: list[float]

    def __repr__(self) -> str:
        return f"RatedPairs({self.name!r}, {len(self.pairs):,} pairs)"

    def score(self, vectors: Vectors, top: int | None = None) -> PairScore:
        """Pairs with a word outside the first `top` are left out."""
        rows, stands_for = match(vectors, chain.from_iterable(self.pairs), top)
        rows = rows.reshape(-1, 2)
        known = (rows != UNKNOWN).all(axis=1)
        cosines = unit(vectors.matrix[rows[known]]).prod(axis=1).sum(axis=1)
        ranks = np.array([_ranks(cosines), _ranks(np.array(self.ratings)[known])])
        ours, theirs = unit(ranks - (known.sum() + 1) / 2)
        return PairScore(float(ours @ theirs), int(known.sum()), len(self.pairs), len(stands_for))
