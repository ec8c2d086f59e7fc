"""Small vectors for tests, and the same in gensim."""

import numpy as np
from gensim.models import KeyedVectors

from w2v_paddle import Vectors


def random_vectors(words=300, dim=12, seed=0, **parts):
    words = [f"w{row}" for row in range(words)] if isinstance(words, int) else words
    return Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)), **parts)


def in_gensim(vectors):
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    return keyed


def assert_same(found, expected):
    assert found.words == expected.words
    np.testing.assert_array_equal(found.matrix, expected.matrix)
