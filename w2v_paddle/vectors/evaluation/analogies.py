"""Questions of the form: a is to b as c is to d."""

from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np

from w2v_paddle.vectors.evaluation.matching import UNKNOWN, Matcher
from w2v_paddle.vectors.search import inverse_lengths, unit
from w2v_paddle.vectors.word_vectors import COSMUL_EPSILON, Method, Vectors, check_method

_COSINES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Tally:
    correct: int = 0
    answered: int = 0  # the questions whose four words are known
    total: int = 0

    @property
    def value(self) -> float:
        return self.correct / self.answered if self.answered else 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.correct + other.correct, self.answered + other.answered, self.total + other.total)

    def __str__(self) -> str:
        share = f"{self.value:.1%}" if self.answered else "no score"
        return f"{share} ({self.correct:,} correct, {self.answered:,} answered, {self.total:,} total)"

    def to_json(self) -> dict[str, Any]:
        return {"accuracy": self.value if self.answered else None, **asdict(self)}


@dataclass(frozen=True)
class AnalogyScore:
    sections: dict[str, Tally]
    top: int  # questions and answers were held to this many words

    @property
    def overall(self) -> Tally:
        return sum(self.sections.values(), Tally())

    @property
    def value(self) -> float:
        return self.overall.value

    @property
    def groups(self) -> dict[str, Tally]:
        """Semantic and syntactic, in a set that marks the latter by names that start with `gram`."""
        groups = {"semantic": Tally(), "syntactic": Tally()}
        for name, tally in self.sections.items():
            groups["syntactic" if name.lower().startswith("gram") else "semantic"] += tally
        return groups if groups["syntactic"].total else {}

    def __str__(self) -> str:
        return f"{self.overall} within the top {self.top:,} words"

    def to_json(self) -> dict[str, Any]:
        return {
            **self.overall.to_json(),
            "top": self.top,
            **{name: tally.to_json() for name, tally in self.groups.items()},
            "sections": {name: tally.to_json() for name, tally in self.sections.items()},
        }


def _answer(
    matrix: np.ndarray, scales: np.ndarray, stands_for: np.ndarray, questions: np.ndarray, method: Method
) -> np.ndarray:
    """The best row for each (a, b, c), barring any spelling of those three.

    A section's questions share their words. So each word's cosines are computed once, and each (a, b) looks
    only at the rows that could beat an answer so far even with the most favourable c.
    """
    words, places = np.unique(questions, return_inverse=True)
    a, b, c = places.reshape(questions.shape).T
    asked = unit(matrix[words])
    pairs = a * len(words) + b
    order = np.argsort(pairs, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1)
    answers, best = np.full(len(questions), UNKNOWN), np.full(len(questions), -np.inf, np.float32)
    block = slice(0, 0)
    while words.size and block.stop < len(matrix):  # small blocks first, until there are answers to beat
        block = slice(block.stop, min(3 * block.stop + 256, block.stop + _COSINES_AT_ONCE // len(words)))
        toward = asked @ matrix[block].T * scales[block]
        away = -toward
        if method == "mul":  # a product is the sum of the logarithms
            shifted = np.maximum((1 + toward) / 2, np.finfo(np.float32).tiny)
            toward, away = np.log(shifted), -np.log(shifted + COSMUL_EPSILON)
        own = np.flatnonzero(np.isin(stands_for[block], words))
        barred = np.searchsorted(words, stands_for[block][own]), own
        toward[barred] = away[barred] = -np.inf
        ceiling = toward[np.unique(c)].max(axis=0)
        for group in groups:
            shift = toward[b[group[0]]] + away[a[group[0]]]
            rivals = np.flatnonzero(shift + ceiling > best[group].min())
            if rivals.size:
                scores = toward.take(c[group, None] * toward.shape[1] + rivals) + shift[rivals]
                better = scores.max(axis=1) > best[group]
                answers[group[better]] = stands_for[block][rivals[scores[better].argmax(axis=1)]]
                best[group[better]] = scores[better].max(axis=1)
    return answers


@dataclass(frozen=True, repr=False)
class Analogies:
    name: str
    sections: dict[str, list[tuple[str, ...]]]

    def score(self, vectors: Vectors, top: int | None = None, method: Method = "add") -> AnalogyScore:
        """Questions with a word outside the first `top` are not answered, and answers come from those."""
        check_method(method)
        matcher = Matcher(vectors, top)
        matrix = vectors.matrix[:top]
        scales, tallies = inverse_lengths(matrix), {}
        for name, questions in self.sections.items():
            rows = matcher.rows(chain.from_iterable(questions)).reshape(-1, 4)
            known = rows[(rows != UNKNOWN).all(axis=1)]
            answers = _answer(matrix, scales, matcher.stands_for, known[:, :3], method)
            tallies[name] = Tally(int((known[:, 3] == answers).sum()), len(known), len(questions))
        return AnalogyScore(tallies, len(matrix))
