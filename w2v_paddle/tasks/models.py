"""A trained model of each task: all that it takes to answer for new rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from w2v_paddle.console import warn
from w2v_paddle.tasks import pairs
from w2v_paddle.tasks.head import Features, Head
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.table import TEXT_COLUMNS, Columns, Table, as_text
from w2v_paddle.text.texts import Texts, cut
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import word_table

ROWS_AT_ONCE = 20_000


def in_parts(rows: np.ndarray, vectors: Vectors) -> Iterator[Texts]:
    """The texts of some thousand rows at a time, which bounds the memory that features take."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        yield cut(rows[start : start + ROWS_AT_ONCE].ravel(), vectors.tokenizer)


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """Turns articles, or pairs of questions, into features."""

    extract: Callable[[Texts, Vectors, Lexicon, Lexicon], Features]
    vectors: Vectors
    words: Lexicon
    terms: Lexicon  # stems for articles, bigrams for questions

    def __call__(self, rows: np.ndarray) -> Features:
        parts = in_parts(rows, self.vectors)
        return Features.joined(self.extract(texts, self.vectors, self.words, self.terms) for texts in parts)

    def knows(self, rows: np.ndarray) -> np.ndarray:
        """For each article, whether any of its words has a vector or a weight. The others are counted."""
        found = []
        for texts in in_parts(rows, self.vectors):
            has_weight = np.array([word in self.words.holders for word in texts.words], bool)
            found.append(texts.tokens() @ (has_weight | word_table(self.vectors, texts.words)[0].any(axis=1)))
        known = np.concatenate(found) > 0
        if not known.all():
            warn(f"{(~known).sum():,} of {known.size:,} texts have no known word, and get no category.")
        return known


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    task: ClassVar[str]
    encoder: Encoder
    head: Head
    outputs: list[str]
    threshold: float  # on the logits
    columns: list[str]  # of the texts, as the training file named them

    @abstractmethod
    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        """One answer for each row of a file, a data frame or a list, in order."""

    def _rows(self, table: Table, *usual: tuple[str, ...]) -> list[Any]:
        return table.rows(*map(table.columns, (self.columns, *usual)))


class DuplicateModel(Model):
    task = "duplicates"

    def scores(self, questions: np.ndarray) -> np.ndarray:
        """The chance that each pair is a duplicate, which is 0 if a question has no word."""
        chances = expit(self.head.logits(self.encoder(questions))[:, 0].astype(float))
        sizes = np.concatenate([texts.sizes for texts in in_parts(questions, self.encoder.vectors)])
        return chances * sizes.reshape(-1, 2).all(axis=1)

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        rows = self._rows(Table(data, column, encoding), pairs.COLUMNS[:2])
        scores, least = self.scores(pairs.as_questions(rows)).tolist(), float(expit(self.threshold))
        return [{"score": score, "duplicate": score >= least} for score in scores]


def chosen(logits: np.ndarray, threshold: float) -> np.ndarray:
    """The best category of each row, and all others that reach the threshold."""
    return (logits >= threshold) | (np.arange(logits.shape[1]) == logits.argmax(axis=1, keepdims=True))


class CategoryModel(Model):
    task = "categorize"

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        rows = self._rows(Table(data, column, encoding), TEXT_COLUMNS[:1])
        texts = np.array([as_text(text) for (text,) in rows], object)
        logits, known = self.head.logits(self.encoder(texts)), self.encoder.knows(texts)
        rankings = np.array(self.outputs, object)[np.argsort(-logits, axis=1, kind="stable")].tolist()
        counts = chosen(logits, self.threshold).sum(axis=1) * known
        return [
            {"categories": ranking[:count], "ranking": ranking}
            for ranking, count in zip(rankings, counts, strict=True)
        ]
