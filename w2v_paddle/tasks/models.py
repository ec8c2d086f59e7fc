"""A trained model of each task: all that it takes to answer for new rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.tasks import pairs
from w2v_paddle.tasks.features import article_features, pair_features
from w2v_paddle.tasks.head import Features, Head
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.table import TEXT_COLUMNS, Columns, Table, as_text
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.text.texts import TEXTS_AT_ONCE, Texts, cut
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import word_table


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """Turns articles, or pairs of questions, into features."""

    extract: Callable[[Texts, Vectors, Lexicon, Lexicon], Features]
    vectors: Vectors
    words: Lexicon
    terms: Lexicon  # stems for articles, bigrams for questions

    def __call__(self, texts: Texts) -> Features:
        return Features.joined(
            side_by_side(lambda part: self.extract(part, self.vectors, self.words, self.terms), texts.parts())
        )

    def knows(self, texts: Texts) -> np.ndarray:
        """For each text, whether any of its words has a vector or a weight."""
        has_vector = word_table(self.vectors, texts.words)[0].any(axis=1)
        return texts.tokens() @ (has_vector | self.words.look_up(texts.words).known) > 0


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    task: ClassVar[str]
    extract: ClassVar[Callable[[Texts, Vectors, Lexicon, Lexicon], Features]]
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

    def _in_parts(self, texts: Sequence[str]) -> Iterator[Texts]:
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            yield cut(texts[start : start + TEXTS_AT_ONCE], self.encoder.vectors.tokenizer)


def _chance(logits: Any) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits, dtype=float))


class DuplicateModel(Model):
    task, extract = "duplicates", pair_features

    def __repr__(self) -> str:
        return f"DuplicateModel({len(self.encoder.words.holders):,} weighted words, {self.encoder.vectors!r})"

    def scores(self, texts: Texts) -> np.ndarray:
        """The chance that each pair is a duplicate, which is 0 if a question has no word."""
        return _chance(self.head.logits(self.encoder(texts))[:, 0]) * texts.sizes.reshape(-1, 2).all(axis=1)

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        questions = pairs.as_questions(self._rows(Table(data, column, encoding), pairs.COLUMNS[:2]))
        scores = np.concatenate(side_by_side(self.scores, self._in_parts(questions.ravel().tolist())))
        least = float(_chance(self.threshold))
        return [{"score": score, "duplicate": score >= least} for score in scores.tolist()]


def chosen(logits: np.ndarray, threshold: float) -> np.ndarray:
    """The best category of each row, and all others that reach the threshold."""
    return (logits >= threshold) | (np.arange(logits.shape[1]) == logits.argmax(axis=1, keepdims=True))


def warn_of_unknown(known: np.ndarray) -> None:
    if not known.all():
        warn(f"{(~known).sum():,} of {known.size:,} texts have no known word, and get no category.")


class CategoryModel(Model):
    task, extract = "categorize", article_features

    def __repr__(self) -> str:
        return f"CategoryModel({len(self.outputs):,} categories, {self.encoder.vectors!r})"

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        rows = self._rows(Table(data, column, encoding), TEXT_COLUMNS[:1])
        parts = self._in_parts([as_text(text) for (text,) in rows])
        found = ((self.head.logits(self.encoder(texts)), self.encoder.knows(texts)) for texts in parts)
        logits, known = map(np.concatenate, zip(*found, strict=True))
        warn_of_unknown(known)
        rankings = np.array(self.outputs, object)[np.argsort(-logits, axis=1, kind="stable")].tolist()
        counts = chosen(logits, self.threshold).sum(axis=1) * known
        return [
            {"categories": ranking[:count], "ranking": ranking}
            for ranking, count in zip(rankings, counts, strict=True)
        ]
