"""What the heads see of a pair of questions, and of an article."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack

from w2v_paddle.tasks.alignment import Alignment, meanings, spellings
from w2v_paddle.tasks.head import Features
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import word_table
from w2v_paddle.vectors.search import unit

OPENINGS = (50, 12)  # tokens: an article says what it is about at its start
_WEIGHT_OF_AN_OPENING, _WEIGHT_OF_STEMS = 0.5, 0.7
_STEM_LETTERS = 5


def pair_cosines(rows: np.ndarray) -> np.ndarray:
    """Of rows 0 and 1, 2 and 3, and so on."""
    return (unit(rows[::2]) * unit(rows[1::2])).sum(axis=1)


def tfidf_cosines(texts: Texts, lexicon: Lexicon) -> np.ndarray:
    rows = lexicon.tfidf(texts)
    return (rows[::2] * rows[1::2]).sum(axis=1)


def _overlap(texts: Texts) -> tuple[csr_array, csr_array, csr_array]:
    """Each pair's words: those in both texts, in the first only, and in the second only."""
    present = texts.counts().sign()
    shared = present[::2] * present[1::2]
    return shared, present[::2] - shared, present[1::2] - shared


def _overlap_figures(shared: np.ndarray, differing: np.ndarray) -> list[np.ndarray]:
    return [np.log1p(shared), np.log1p(differing), shared / np.maximum(shared + differing, 1)]


def _figures_of_each_text(texts: Texts, lexicon: Lexicon, table: np.ndarray) -> Iterator[np.ndarray]:
    yield np.log1p(texts.sizes)
    for tables in ([], [table], [table, spellings(texts.words)]):
        yield from Alignment.of(texts, lexicon, *tables).summaries()


def pair_features(texts: Texts, vectors: Vectors, words: Lexicon, bigrams: Lexicon) -> Features:
    """The texts of a pair stand one after the other. Nothing depends on which comes first."""
    sparse, figures = [], [tfidf_cosines(texts, words)]
    for terms, lexicon in ((texts, words), (texts.bigrams(), bigrams)):
        shared, first, second = _overlap(terms)
        columns = lexicon.columns(terms.words) * lexicon.rarity(terms.words)[:, None]
        sparse += [shared @ columns, (first + second) @ columns]
        figures += _overlap_figures(shared.sum(axis=1), (first + second).sum(axis=1))

    shared, first, second = _overlap(texts)
    is_number = np.array([any(map(str.isdigit, word)) for word in texts.words], np.float32)
    figures += _overlap_figures(shared @ is_number, (first + second) @ is_number)
    table = meanings(vectors, words, texts.words)
    for each in _figures_of_each_text(texts, words, table):
        figures += [np.minimum(each[::2], each[1::2]), np.maximum(each[::2], each[1::2])]

    weighted = table * words.rarity(texts.words)[:, None]
    topic, first, second = (unit(part @ weighted) for part in (shared, first, second))
    figures += [pair_cosines(texts.tokens() @ weighted), (first * second).sum(axis=1)]
    return Features(hstack(sparse), np.column_stack([*figures, topic, first + second]))


def topics(texts: Texts, vectors: Vectors, words: Lexicon) -> np.ndarray:
    """The direction of each text's TF-IDF weighted vectors."""
    return unit(texts.tokens() @ (word_table(vectors, texts.words)[0] * words.rarity(texts.words)[:, None]))


def stemmed(texts: Texts) -> Texts:
    """Each word cut to its first letters, so that its forms count together in most languages."""
    stems, ids = np.unique(
        np.array([word[:_STEM_LETTERS] for word in texts.words], object), return_inverse=True
    )
    return Texts(stems.tolist(), ids[texts.ids], texts.starts)


def article_features(texts: Texts, vectors: Vectors, words: Lexicon, stems: Lexicon) -> Features:
    spans = {texts: 1.0} | {texts.first(size): _WEIGHT_OF_AN_OPENING for size in OPENINGS}
    columns = words.columns(texts.words)
    sparse = [weight * words.tfidf(span) @ columns for span, weight in spans.items()]
    short = stemmed(texts)
    sparse.append(_WEIGHT_OF_STEMS * stems.tfidf(short) @ stems.columns(short.words))
    return Features(hstack(sparse), np.hstack([topics(span, vectors, words) for span in spans]))
