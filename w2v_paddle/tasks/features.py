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
    return np.einsum("ij,ij->i", unit(rows[::2]), unit(rows[1::2]))


def tfidf_cosines(texts: Texts, lexicon: Lexicon) -> np.ndarray:
    rows = lexicon.look_up(texts.words).tfidf(texts)
    return (rows[::2] * rows[1::2]).sum(axis=1)


def _overlap(texts: Texts) -> tuple[csr_array, csr_array, csr_array]:
    """Each pair's words: those in both texts, in the first only, and in the second only."""
    present = texts.counts().sign()
    first, second = present[::2], present[1::2]
    shared = first * second
    return shared, first - shared, second - shared


def _overlap_figures(shared: np.ndarray, differing: np.ndarray) -> list[np.ndarray]:
    return [np.log1p(shared), np.log1p(differing), shared / np.maximum(shared + differing, 1)]


def _figures_of_each_text(texts: Texts, rarity: np.ndarray, table: np.ndarray) -> Iterator[np.ndarray]:
    yield np.log1p(texts.sizes, dtype=np.float32)
    exact = Alignment.exact(texts, rarity)
    by_meaning = exact.also_by(table)
    for alignment in (exact, by_meaning, by_meaning.also_by(spellings(texts.words))):
        yield from alignment.summaries()


def pair_features(texts: Texts, vectors: Vectors, words: Lexicon, bigrams: Lexicon) -> Features:
    """The texts of a pair stand one after the other. Nothing depends on which comes first."""
    of_words, in_twos = words.look_up(texts.words), texts.bigrams()
    overlaps = {of_words: _overlap(texts), bigrams.look_up(in_twos.words): _overlap(in_twos)}
    sparse, figures = [], [tfidf_cosines(texts, words)]
    for entries, (shared, first, second) in overlaps.items():
        differing = first + second
        sparse += [entries.in_columns(part, entries.rarity) for part in (shared, differing)]
        figures += _overlap_figures(shared.sum(axis=1), differing.sum(axis=1))

    shared, first, second = overlaps[of_words]
    is_number = np.array([any(map(str.isdigit, word)) for word in texts.words], np.float32)
    figures += _overlap_figures(shared @ is_number, (first + second) @ is_number)
    table = meanings(vectors, words, texts.words)
    for each in _figures_of_each_text(texts, of_words.rarity, table):
        figures += [np.minimum(each[::2], each[1::2]), np.maximum(each[::2], each[1::2])]

    weighted = table * of_words.rarity[:, None]
    topic, first, second = (unit(part @ weighted) for part in (shared, first, second))
    figures += [pair_cosines(texts.tokens() @ weighted), (first * second).sum(axis=1)]
    return Features(hstack(sparse), np.hstack([np.array(figures, np.float32).T, topic, first + second]))


def topics(texts: Texts, vectors: Vectors, words: Lexicon, *spans: Texts) -> np.ndarray:
    """The direction of each text's TF-IDF weighted vectors; beside it, that of each of its spans."""
    weighted = word_table(vectors, texts.words)[0] * words.look_up(texts.words).rarity[:, None]
    return np.hstack([unit(span.tokens() @ weighted) for span in (texts, *spans)])


def stemmed(texts: Texts) -> Texts:
    """Each word cut to its first letters, so that its forms count together in most languages."""
    stems: dict[str, int] = {}
    ids = np.array([stems.setdefault(word[:_STEM_LETTERS], len(stems)) for word in texts.words], np.int32)
    return Texts(list(stems), ids[texts.ids], texts.starts)


def article_features(texts: Texts, vectors: Vectors, words: Lexicon, stems: Lexicon) -> Features:
    openings, short = [texts.first(size) for size in OPENINGS], stemmed(texts)
    of_words, of_stems = words.look_up(texts.words), stems.look_up(short.words)
    blocks = [
        (of_words, texts, 1.0),
        *((of_words, opening, _WEIGHT_OF_AN_OPENING) for opening in openings),
        (of_stems, short, _WEIGHT_OF_STEMS),
    ]
    sparse = [entries.in_columns(entries.tfidf(span), weight) for entries, span, weight in blocks]
    return Features(hstack(sparse), topics(texts, vectors, words, *openings))
