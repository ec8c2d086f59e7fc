"""A trained model of each task: all that it takes to answer for new rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.tasks import pairs
from w2v_paddle.tasks.features import ArticleExtractor, Extractor, PairExtractor
from w2v_paddle.tasks.glossary import Glossary
from w2v_paddle.tasks.head import Features, Head
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.table import TEXT_COLUMNS, Columns, Table, as_text
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.text.texts import Texts, cut_in_parts
from w2v_paddle.vectors import Vectors

Kind = TypeVar("Kind", bound=Extractor)


@dataclass(frozen=True, eq=False, repr=False)
class Encoder(Generic[Kind]):
    """Turns articles, or pairs of questions, into features."""

    extractor: type[Kind]
    vectors: Vectors
    words: Lexicon
    terms: Lexicon  # stems for articles, bigrams for questions

    def over(self, words: list[str]) -> Kind:
        return self.extractor(Glossary(words, self.vectors, self.words), self.terms)

    def __call__(self, texts: Texts) -> Features:
        return self.over(texts.words)(texts)


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    task: ClassVar[str]
    extractor: ClassVar[type[Extractor]]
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

    def _cut(self, texts: Sequence[str]) -> Iterator[tuple[Texts, Extractor]]:
        for part in cut_in_parts(texts, self.encoder.vectors.tokenizer):
            yield part, self.encoder.over(part.words)

    def logits(self, texts: Texts, extractor: Extractor) -> np.ndarray:
        return np.vstack(side_by_side(lambda part: self.head.logits(extractor.of_part(part)), texts.parts()))


def _chance(logits: Any) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits, dtype=float))


class DuplicateModel(Model):
    task, extractor = "duplicates", PairExtractor

    def __repr__(self) -> str:
        return f"DuplicateModel({len(self.encoder.words.holders):,} weighted words, {self.encoder.vectors!r})"

    def scores(self, texts: Texts, extractor: Extractor) -> np.ndarray:
        """The chance that each pair is a duplicate, which is 0 if a question has no word."""
        return _chance(self.logits(texts, extractor)[:, 0]) * texts.sizes.reshape(-1, 2).all(axis=1)

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        questions = pairs.as_questions(self._rows(Table(data, column, encoding), pairs.COLUMNS[:2]))
        scores = np.concatenate([self.scores(*part) for part in self._cut(questions.ravel().tolist())])
        least = float(_chance(self.threshold))
        return [{"score": score, "duplicate": score >= least} for score in scores.tolist()]


def chosen(logits: np.ndarray, threshold: float) -> np.ndarray:
    """The best category of each row, and all others that reach the threshold."""
    return (logits >= threshold) | (np.arange(logits.shape[1]) == logits.argmax(axis=1, keepdims=True))


def warn_of_unknown(known: np.ndarray) -> None:
    if not known.all():
        warn(f"{(~known).sum():,} of {known.size:,} texts have no known word, and get no category.")


class CategoryModel(Model):
    task, extractor = "categorize", ArticleExtractor

    def __repr__(self) -> str:
        return f"CategoryModel({len(self.outputs):,} categories, {self.encoder.vectors!r})"

    def predict(
        self, data: Any, *, column: Columns = (), encoding: str | None = None
    ) -> list[dict[str, Any]]:
        rows = self._rows(Table(data, column, encoding), TEXT_COLUMNS[:1])
        parts = self._cut([as_text(text) for (text,) in rows])
        found = (
            (self.logits(texts, extractor), extractor.glossary.knows(texts)) for texts, extractor in parts
        )
        logits, known = map(np.concatenate, zip(*found, strict=True))
        warn_of_unknown(known)
        rankings = np.array(self.outputs, object)[np.argsort(-logits, axis=1, kind="stable")].tolist()
        counts = chosen(logits, self.threshold).sum(axis=1) * known
        return [
            {"categories": ranking[:count], "ranking": ranking}
            for ranking, count in zip(rankings, counts.tolist(), strict=True)
        ]
