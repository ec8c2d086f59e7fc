"""`Vectors`: words, their rows, and the questions that they answer."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.saved.folders import new_run
from w2v_paddle.saved.runs import Trained, save_run
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.vectors.notebook import html_table
from w2v_paddle.vectors.search import highest, inverse_lengths, nearest, unit

Word = str | int
Term = Word | np.ndarray
Query = Term | Sequence[Term]
Neighbours = list[tuple[str, float]]
Method = Literal["add", "mul"]

COSMUL_EPSILON = 1e-6
_WORDS_SEARCHED_FOR_SPELLINGS = 100_000
_LOOKUPS_WITHOUT_INDEX = 8
_SHOWN = 6  # words and dimensions, in a notebook


class UnknownWord(InputError, KeyError):
    def __str__(self) -> str:  # KeyError would put the message in quotes
        return str(self.args[0])


def check_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and (not isinstance(count, Integral) or count < 1):
            raise InputError(f"{name} must be a whole number of at least 1, not {count!r}.")


def check_method(method: str) -> None:
    if method not in ("add", "mul"):
        raise InputError(f"method must be add or mul, not {method!r}.")


def _terms(query: Any) -> list[Term]:
    """The words and vectors to add up. Integers are words; a row of floats is one vector."""
    if isinstance(query, str) or not isinstance(query, Iterable):
        return [query]
    if isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind == "f":
        return [query]
    terms = list(query)
    return [np.array(terms)] if any(isinstance(term, float | np.floating) for term in terms) else terms


def _rows_at(index: slice | np.ndarray, places: np.ndarray) -> np.ndarray:
    """The rows of the whole matrix that stand at these places of `matrix[index]`."""
    return places if isinstance(index, slice) else index[places]


class Vectors:
    """Words and their vectors. With subwords, a word that was never seen has a vector too."""

    def __init__(
        self,
        words: Iterable[Word],
        matrix: np.ndarray,
        *,
        tokenizer: Tokenizer | None = None,
        subwords: Subwords | None = None,
        ngram_matrix: np.ndarray | None = None,
        trained: Trained | None = None,
    ) -> None:
        self.words = list(map(str, words))
        self._matrix = np.asarray(matrix, np.float32).view()
        self._matrix.flags.writeable = False
        if self._matrix.ndim != 2 or len(self._matrix) != len(self.words) or not self._matrix.size:
            raise InputError(
                f"There are {len(self.words):,} words and a matrix of shape {self._matrix.shape}. "
                "Give at least one word, and one row of numbers for each."
            )
        self.tokenizer = Tokenizer() if tokenizer is None else tokenizer
        self.subwords, self.ngram_matrix, self.trained = subwords, ngram_matrix, trained
        self._lookups = 0

    @property
    def matrix(self) -> np.ndarray:
        """One float32 row a word. Read-only, since the rows' lengths are cached."""
        return self._matrix

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def _scales(self) -> np.ndarray:
        scales = inverse_lengths(self.matrix)
        if not np.isfinite(self.matrix[scales == 0]).all():  # NaN and infinity both give a scale of zero
            raise InputError("The vectors hold NaN or infinity. Train them again with a lower lr.")
        return scales

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self.words), reversed(range(len(self))), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"Vectors({len(self):,} words, {self.dim} dimensions)"

    def _repr_html_(self) -> str:
        corner, more = (
            zip(self.words, self.matrix[:_SHOWN, :_SHOWN], strict=False),
            ["…"] * (self.dim > _SHOWN),
        )
        rows = [[word, *(f"{value:.3f}" for value in row), *more] for word, row in corner]
        return html_table(repr(self), rows + [["…"]] * (len(self) > _SHOWN))

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str | Integral) and self.row(str(word)) is not None

    def __getitem__(self, word: Word | Sequence[Word]) -> np.ndarray:
        """A copy of a word's vector, or one row for each word of a list."""
        if not isinstance(word, str) and isinstance(word, Iterable):
            return np.array([self[each] for each in word], np.float32).reshape(-1, self.dim)
        if (row := self.row(word)) is not None:
            return self.matrix[row].copy()
        if self.subwords is not None and self.ngram_matrix is not None:
            _, rows = self.subwords.rows([self.tokenizer.normalize(str(word))])
            if rows.size:
                return self.ngram_matrix[rows].mean(axis=0)
        raise self._unknown(str(word))

    def row(self, word: Word) -> int | None:
        """A word's place in `words`: as it is spelt, or else as the tokenizer would spell it."""
        row = self._find(str(word))
        return self._find(self.tokenizer.normalize(str(word))) if row is None else row

    def _find(self, word: str) -> int | None:
        """A command asks for a few words, which are found in far less time than an index takes to build."""
        if self._lookups >= _LOOKUPS_WITHOUT_INDEX:
            return self._rows.get(word)
        self._lookups += 1
        try:
            return self.words.index(word)
        except ValueError:
            return None

    def _unknown(self, word: str) -> UnknownWord:
        message, spelt = f"{word!r} is not among the {len(self):,} words.", self.tokenizer.normalize(word)
        if self.trained and (count := self.trained.vocabulary.dropped_count(spelt)):
            least = self.trained.settings.get("min_count") or 1
            remedy = f"Lower min_count from {least}" if count < least else "Raise max_vocab"
            message += f" Its count in the corpus was {count:,}, so it was dropped. {remedy} to keep it."
        alike = (
            known for known in self.words[:_WORDS_SEARCHED_FOR_SPELLINGS] if abs(len(known) - len(word)) < 3
        )
        if close := get_close_matches(spelt, list(alike), cutoff=0.7):
            message += f" Close spellings: {', '.join(map(repr, close))}."
        return UnknownWord(message)

    def _vector(self, term: Term) -> np.ndarray:
        """A word's vector at unit length, or a given vector as it is."""
        if isinstance(term, str) or not isinstance(term, Iterable):
            vector = self[term]
            return vector / (math.sqrt(vector @ vector) or 1)
        vector = np.asarray(term)
        if vector.shape != (self.dim,) or vector.dtype.kind not in "fiu" or not np.isfinite(vector).all():
            raise InputError(
                f"A query is a word or {self.dim} finite numbers, not an array of {vector.dtype} "
                f"with shape {vector.shape}. Check it for its size and for NaN."
            )
        return vector.astype(np.float32)

    def _direction(self, positive: list[Term], negative: list[Term]) -> np.ndarray:
        total = np.asarray(sum(map(self._vector, positive)) - sum(map(self._vector, negative)))
        if not total.any():
            raise InputError("The query adds up to a zero vector, which has no neighbours. Change its terms.")
        return total

    def _rows_of(self, terms: Iterable[Term]) -> set[int]:
        rows = (self.row(str(term)) for term in terms if isinstance(term, str | Integral))
        return {row for row in rows if row is not None}

    def _candidates(self, top: int | None, among: Iterable[Word] | None) -> slice | np.ndarray:
        """The rows that may be answers, as an index into the matrix."""
        if among is None:
            return slice(top)
        rows = sorted(row for row in self._rows_of(_terms(among)) if top is None or row < top)
        if not rows:
            raise InputError("None of the words to search among is known. Check their spelling.")
        return np.array(rows)

    def _answers(self, rows: np.ndarray, scores: np.ndarray, asked: Iterable[Term], k: int) -> Neighbours:
        barred, words = self._rows_of(asked), self.words
        found = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(words[row], score) for row, score in found if row not in barred][:k]

    def _search(
        self, sums: list[tuple[list[Term], list[Term]]], k: int, top: int | None, among: Iterable[Word] | None
    ) -> list[Neighbours]:
        check_positive(k=k, top=top)
        if not sums:
            return []
        index = self._candidates(top, among)
        queries = unit(np.array([self._direction(*terms) for terms in sums]))
        asked = [positive + negative for positive, negative in sums]
        places, cosines = nearest(self.matrix[index], self._scales[index], queries, k + max(map(len, asked)))
        return [
            self._answers(found, scores, terms, k)
            for found, scores, terms in zip(_rows_at(index, places), cosines, asked, strict=True)
        ]

    def most_similar(
        self,
        query: Query,
        k: int = 10,
        *,
        negative: Query = (),
        top: int | None = None,
        among: Iterable[Word] | None = None,
    ) -> Neighbours:
        """The k words nearest to a word, a vector or the sum of several, less those in `negative`.

        Answers come from the first `top` words and from `among`, and are never the words asked about.
        """
        return self._search([(_terms(query), _terms(negative))], k, top, among)[0]

    def most_similar_each(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        top: int | None = None,
        among: Iterable[Word] | None = None,
    ) -> list[Neighbours]:
        """`most_similar` for many queries, in one pass over the matrix."""
        return self._search([(_terms(query), []) for query in _terms(queries)], k, top, among)

    def analogy(
        self,
        a: Term,
        b: Term,
        c: Term,
        k: int = 10,
        *,
        method: Method = "add",
        top: int | None = None,
        among: Iterable[Word] | None = None,
    ) -> Neighbours:
        """a is to b as c is to what? By 3CosAdd, or by 3CosMul (Levy and Goldberg 2014)."""
        check_method(method)
        if method == "add":
            return self.most_similar([b, c], k, negative=[a], top=top, among=among)
        check_positive(k=k, top=top)
        index = self._candidates(top, among)
        asked = unit(np.array([self._vector(term) for term in (a, b, c)]))
        to_a, to_b, to_c = (1 + asked @ self.matrix[index].T * self._scales[index]) / 2
        scores = to_b * to_c / (to_a + COSMUL_EPSILON)
        places = highest(scores, k + 3)
        return self._answers(_rows_at(index, places), scores[places], (a, b, c), k)

    def similarity(self, a: Term, b: Term) -> float:
        """The cosine of two words or vectors."""
        x, y = self._vector(a), self._vector(b)
        return float(x.dot(y)) / (math.sqrt(x.dot(x)) * math.sqrt(y.dot(y)) or 1)

    def odd_one_out(self, words: Sequence[Word]) -> str:
        """The word that is furthest from the mean of them all."""
        if isinstance(words, str) or len(words) < 3:
            raise InputError("It takes at least three words for one to be odd. Give them as a list.")
        rows = unit(self[words])
        return str(words[int(np.argmin(rows @ rows.mean(axis=0)))])

    def embed(
        self, texts: Iterable[Any], method: str | None = None, *, stop_words: str | Sequence[str] = ()
    ) -> np.ndarray:
        """One float32 row for each text or token list, by sum, mean, tfidf, sif or infer.

        The default is infer for a doc2vec run, and else the mean. A text with no known word gets zeros.
        """
        from w2v_paddle.vectors.embedding import Pooling

        return Pooling(self, method, stop_words).embed(texts)

    def save(self, output: str | os.PathLike[str]) -> Path:
        """Add a run with everything in it to this folder, and return the run's path."""
        run = new_run(Path(output).expanduser())
        save_run(self, run)
        return run

    def export(
        self,
        path: str | os.PathLike[str],
        format: str = "word2vec",
        *,
        top: int | None = None,
        unit_length: bool = False,
        float16: bool = False,
    ) -> list[Path]:
        """Write one of `EXPORT_FORMATS`, and return the files written."""
        from w2v_paddle.vectors.export import export

        return export(self, path, format, top=top, unit_length=unit_length, float16=float16)

    def to_paddle(self, *, freeze: bool = False) -> Any:
        """A `paddle.nn.Embedding` that holds a copy of the matrix. A word's id is `row(word)`."""
        from w2v_paddle.vectors.formats.paddle_files import embedding_layer

        return embedding_layer(self.matrix, freeze=freeze)
