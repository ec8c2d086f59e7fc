"""How a test set's words are found in a vocabulary."""

from collections.abc import Iterable
from itertools import compress, count

import numpy as np

from w2v_paddle.vectors.word_vectors import Vectors, check_positive

UNKNOWN = -1


def match(vectors: Vectors, words: Iterable[str], top: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each word's row; and for each row within `top`, the row that stands for it.

    Case is ignored, as in the original scorer and gensim: a word's most frequent spelling stands for all.
    """
    check_positive(top=top)
    words, vocabulary = list(words), vectors.words[:top]
    spellings = {
        word: (word.upper(), vectors.tokenizer.normalize(word).upper(), word.replace(" ", "_").upper())
        for word in set(words)
    }
    wanted = {spelling for each in spellings.values() for spelling in each}
    first: dict[str, int] = {}
    stands_for = np.arange(len(vocabulary))
    for row in compress(count(), map(wanted.__contains__, map(str.upper, vocabulary))):
        stands_for[row] = first.setdefault(vocabulary[row].upper(), row)
    rows = {
        word: next((first[spelling] for spelling in each if spelling in first), UNKNOWN)
        for word, each in spellings.items()
    }
    return np.array([rows[word] for word in words], np.int64), stands_for
