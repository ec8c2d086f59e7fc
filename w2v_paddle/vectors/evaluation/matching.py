"""How a test set's words are found in a vocabulary."""

from collections.abc import Iterable

import numpy as np

from w2v_paddle.vectors.word_vectors import Vectors, check_positive

UNKNOWN = -1


class Matcher:
    """Ignores case, as the original scorer and gensim do: the most frequent spelling stands for all."""

    def __init__(self, vectors: Vectors, top: int | None) -> None:
        check_positive(top=top)
        self._normalize = vectors.tokenizer.normalize
        self._rows: dict[str, int] = {}
        first = [self._rows.setdefault(word.upper(), row) for row, word in enumerate(vectors.words[:top])]
        self.stands_for = np.array(first)  # for each row within `top`, the row that stands for it

    def _row(self, word: str) -> int:
        for spelling in (word, self._normalize(word), word.replace(" ", "_")):
            if (row := self._rows.get(spelling.upper())) is not None:
                return row
        return UNKNOWN

    def rows(self, words: Iterable[str]) -> np.ndarray:
        words = list(words)
        known = {word: self._row(word) for word in set(words)}
        return np.array([known[word] for word in words], np.int64)
