"""Questions of the form: a is to b as c is to d."""

from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np

from w2v_paddle.vectors.evaluation.matching import UNKNOWN, Matcher
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import COSMUL_EPSILON, Method, Vectors, check_method

_WORDS_IN_A_BLOCK = 4096
_QUESTIONS_AT_ONCE = 2048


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
        return (
            f"{self.value:.1%} ({self.correct:,} correct, {self.answered:,} answered, {self.total:,} total)"
        )

    def to_json(self) -> dict[str, Any]:
        return {"accuracy": self.value, **asdict(self)}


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


def _answer(matrix: np.ndarray, stands_for: np.ndarray, questions: np.ndarray, method: Method) -> np.ndarray:
    """The best row for each (a, b, c), barring any spelling of those three.

    Questions share their words, so each word's cosines are computed once, and each (a, b) is compared once.
    """
    words, places = np.unique(questions, return_inverse=True)
    a, b, c = places.reshape(questions.shape).T
    asked = unit(matrix[words])
    pairs = a * len(words) + b
    order = np.argsort(pairs, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1)
    answers, best = np.full(len(questions), UNKNOWN), np.full(len(questions), -np.inf, np.float32)
    found, scores = np.empty_like(answers), np.empty_like(best)
    for start in range(0, len(matrix), _WORDS_IN_A_BLOCK):
        block = slice(start, start + _WORDS_IN_A_BLOCK)
        toward = asked @ unit(matrix[block]).T
        away = -toward
        if method == "mul":  # a product is the sum of the logarithms
            shifted = np.maximum((1 + toward) / 2, np.finfo(np.float32).tiny)
            toward, away = np.log(shifted), -np.log(shifted + COSMUL_EPSILON)
        columns = np.flatnonzero(np.isin(stands_for[block], words))
        barred = np.searchsorted(words, stands_for[block][columns]), columns
        toward[barred] = away[barred] = -np.inf
        for group in groups:
            sums = toward[c[group]]
            sums += toward[b[group[0]]] + away[a[group[0]]]
            found[group] = sums.argmax(axis=1)
        scores = toward[c, found] + (toward[b, found] + away[a, found])
        better = scores > best
        answers[better], best[better] = stands_for[block][found[better]], scores[better]
    return answers


@dataclass(frozen=True, repr=False)
class Analogies:
    name: str
    sections: dict[str, list[tuple[str, ...]]]

    def score(self, vectors: Vectors, top: int | None = None, method: Method = "add") -> AnalogyScore:
        """Questions with a word outside the first `top` are not answered, and answers come from those."""
        check_method(method)
        matcher = Matcher(vectors, top)
        tallies = {}
        for name, questions in self.sections.items():
            rows = matcher.rows(chain.from_iterable(questions)).reshape(-1, 4)
            known = rows[(rows != UNKNOWN).all(axis=1)]
            parts = (known[at : at + _QUESTIONS_AT_ONCE] for at in range(0, len(known), _QUESTIONS_AT_ONCE))
            correct = sum(
                int(
                    (
                        _answer(vectors.matrix[:top], matcher.stands_for, part[:, :3], method) == part[:, 3]
                    ).sum()
                )
                for part in parts
            )
            tallies[name] = Tally(correct, len(known), len(questions))
        return AnalogyScore(tallies, len(matcher.stands_for))
