"""Questions of the form: a is to b as c is to d."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from w2v_paddle.vectors.evaluation.matching import UNKNOWN, match
from w2v_paddle.vectors.notebook import html_table
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import COSMUL_EPSILON, Method, Vectors, check_method

_COSINES_AT_ONCE = 1 << 22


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

    def __repr__(self) -> str:
        return f"Tally({self})"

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
    def exists(self) -> bool:
        """Whether any question could be answered. If not, `value` is zero."""
        return self.overall.answered > 0

    @property
    def groups(self) -> dict[str, Tally]:
        """Semantic and syntactic, in a set that marks the latter by names that start with `gram`."""
        groups = {"semantic": Tally(), "syntactic": Tally()}
        for name, tally in self.sections.items():
            groups["syntactic" if name.lower().startswith("gram") else "semantic"] += tally
        return groups if groups["syntactic"].total else {}

    def __str__(self) -> str:
        return f"{self.overall} within the top {self.top:,} words"

    def __repr__(self) -> str:
        return f"AnalogyScore({self})"

    def _repr_html_(self) -> str:
        parts = [*self.groups.items(), *self.sections.items()]
        return html_table(f"Analogies: {self}", ((name, str(tally)) for name, tally in parts))

    def to_json(self) -> dict[str, Any]:
        return {
            **self.overall.to_json(),
            "top": self.top,
            **{name: tally.to_json() for name, tally in self.groups.items()},
            "sections": {name: tally.to_json() for name, tally in self.sections.items()},
        }


def _alike(keys: np.ndarray) -> list[np.ndarray]:
    """The places that hold each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _terms(
    matrix: np.ndarray, stands_for: np.ndarray, words: np.ndarray, method: Method
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each block of candidates: what a word adds to their scores as b or c, and what it adds as a."""
    asked, block = unit(matrix[words]), slice(0, 0)
    while block.stop < len(matrix):  # small blocks first, until there are answers to beat
        block = slice(
            block.stop, min(4 * block.stop + 256, block.stop + _COSINES_AT_ONCE // max(asked.shape))
        )
        toward = asked @ unit(matrix[block]).T
        away = -toward
        if method == "mul":  # a product is the sum of the logarithms
            shifted = np.maximum((1 + toward) / 2, np.finfo(np.float32).tiny)
            toward, away = np.log(shifted), -np.log(shifted + COSMUL_EPSILON)
        own = np.flatnonzero(np.isin(stands_for[block], words))
        barred = np.searchsorted(words, stands_for[block][own]), own
        toward[barred] = away[barred] = -np.inf  # no spelling of a, b or c is an answer
        yield stands_for[block], toward, away


def _answer(
    matrix: np.ndarray, stands_for: np.ndarray, questions: np.ndarray, sections: np.ndarray, method: Method
) -> np.ndarray:
    """The best row for each (a, b, c).

    A section's questions share their words. So each word's cosines are computed once, and each (a, b) looks
    only at the rows that could beat an answer so far, given the section's most favourable c.
    """
    words, places = np.unique(questions, return_inverse=True)
    a, b, c = places.reshape(questions.shape).T
    plan = [
        (np.unique(c[part]), [part[at] for at in _alike(a[part] * len(words) + b[part])])
        for part in _alike(sections)
    ]
    answers, best = np.full(len(questions), UNKNOWN), np.full(len(questions), -np.inf, np.float32)
    for rows, toward, away in _terms(matrix, stands_for, words, method):
        for every_c, groups in plan:
            ceiling = toward[every_c].max(axis=0)
            for group in groups:
                shift = toward[b[group[0]]] + away[a[group[0]]]
                rivals = np.flatnonzero(shift + ceiling > best[group].min())
                if rivals.size:
                    scores = toward.take(c[group, None] * len(rows) + rivals) + shift[rivals]
                    highest = scores.max(axis=1)
                    better = highest > best[group]
                    answers[group[better]] = rows[rivals[scores[better].argmax(axis=1)]]
                    best[group[better]] = highest[better]
    return answers


@dataclass(frozen=True)
class Analogies:
    name: str
    sections: dict[str, list[tuple[str, ...]]]

    def __repr__(self) -> str:
        return f"Analogies({self.name!r}, {sum(map(len, self.sections.values())):,} questions)"

    def score(self, vectors: Vectors, top: int | None = None, method: Method = "add") -> AnalogyScore:
        """Questions with a word outside the first `top` are not answered, and answers come from those."""
        check_method(method)
        totals = list(map(len, self.sections.values()))
        asked = (word for part in self.sections.values() for words in part for word in words)
        rows, stands_for = match(vectors, asked, top)
        rows = rows.reshape(-1, 4)
        known = (rows != UNKNOWN).all(axis=1)
        rows, sections = rows[known], np.repeat(np.arange(len(totals)), totals)[known]
        right = np.zeros(len(rows), bool)
        if len(rows):
            right = rows[:, 3] == _answer(vectors.matrix[:top], stands_for, rows[:, :3], sections, method)
        correct, answered = (
            np.bincount(part, minlength=len(totals)).tolist() for part in (sections[right], sections)
        )
        tallies = dict(zip(self.sections, map(Tally, correct, answered, totals), strict=True))
        return AnalogyScore(tallies, len(stands_for))
