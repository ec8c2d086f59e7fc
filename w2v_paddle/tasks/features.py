"""What the heads see of a pair of questions, and of an article."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack

from w2v_paddle.tasks.alignment import Alignment
from w2v_paddle.tasks.glossary import Glossary
from w2v_paddle.tasks.head import Features
from w2v_paddle.tasks.lexicon import Entries, Lexicon
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.search import inverse_lengths, unit

OPENINGS = (50, 12)  # tokens: an article says what it is about at its start
_WEIGHT_OF_AN_OPENING, _WEIGHT_OF_STEMS = 0.5, 0.7
_STEM_LETTERS = 5


class Extractor(ABC):
    """Gives the features of any texts that are made of the glossary's words."""

    def __init__(self, glossary: Glossary, terms: Lexicon) -> None:
        self.glossary, self.terms = glossary, terms

    @abstractmethod
    def of_part(self, texts: Texts) -> Features: ...

    def __call__(self, texts: Texts) -> Features:
        return Features.joined(side_by_side(self.of_part, texts.parts()))


def pair_cosines(rows: np.ndarray) -> np.ndarray:
    """Of rows 0 and 1, 2 and 3, and so on."""
    scales = inverse_lengths(rows)
    return np.einsum("ij,ij->i", rows[::2], rows[1::2]) * scales[::2] * scales[1::2]


def tfidf_cosines(texts: Texts, entries: Entries) -> np.ndarray:
    rows = entries.tfidf(texts)
    return (rows[::2] * rows[1::2]).sum(axis=1)


def _overlap(texts: Texts) -> tuple[csr_array, csr_array, csr_array]:
    """Each pair's words: those in both texts, in the first only, and in the second only."""
    present = texts.counts.sign()
    first, second = present[::2], present[1::2]
    shared = first * second
    return shared, first - shared, second - shared


def _overlap_figures(shared: np.ndarray, differing: np.ndarray) -> list[np.ndarray]:
    return [np.log1p(shared), np.log1p(differing), shared / np.maximum(shared + differing, 1)]


def _figures_of_each_text(texts: Texts, glossary: Glossary) -> Iterator[np.ndarray]:
    yield np.log1p(texts.sizes, dtype=np.float32)
    exact = Alignment.exact(texts, glossary.entries.rarity)
    by_meaning = exact.also_by(glossary.meanings)
    for alignment in (exact, by_meaning, by_meaning.also_by(glossary.spellings)):
        yield from alignment.summaries()


class PairExtractor(Extractor):
    """The texts of a pair stand one after the other. Nothing depends on which comes first."""

    def __init__(self, glossary: Glossary, terms: Lexicon) -> None:
        super().__init__(glossary, terms)
        self._weighted = glossary.meanings * glossary.entries.rarity[:, None]
        self._is_number = np.array([any(map(str.isdigit, word)) for word in glossary.words], np.float32)

    def of_part(self, texts: Texts) -> Features:
        of_words, in_twos = self.glossary.entries, texts.bigrams(self.glossary.encoded)
        overlaps = {of_words: _overlap(texts), self.terms.look_up(in_twos.words): _overlap(in_twos)}
        sparse, figures = [], [tfidf_cosines(texts, of_words)]
        for entries, (shared, first, second) in overlaps.items():
            differing = first + second
            sparse += [entries.in_columns(part, entries.rarity) for part in (shared, differing)]
            figures += _overlap_figures(shared.sum(axis=1), differing.sum(axis=1))

        shared, first, second = overlaps[of_words]
        figures += _overlap_figures(shared @ self._is_number, (first + second) @ self._is_number)
        for each in _figures_of_each_text(texts, self.glossary):
            figures += [np.minimum(each[::2], each[1::2]), np.maximum(each[::2], each[1::2])]

        topic, first, second = (unit(part @ self._weighted) for part in (shared, first, second))
        figures += [pair_cosines(texts.tokens() @ self._weighted), np.einsum("ij,ij->i", first, second)]
        return Features(hstack(sparse), np.hstack([np.array(figures, np.float32).T, topic, first + second]))


def _stems(words: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct stems, and each word's place among them."""
    stems: dict[str, int] = {}
    ids = np.array([stems.setdefault(word[:_STEM_LETTERS], len(stems)) for word in words], np.int32)
    return list(stems), ids


def stemmed(texts: Texts) -> Texts:
    """Each word cut to its first letters, so that its forms count together in most languages."""
    return texts.renamed(*_stems(texts.words))


class ArticleExtractor(Extractor):
    def __init__(self, glossary: Glossary, terms: Lexicon) -> None:
        super().__init__(glossary, terms)
        self._weighted = glossary.table.matrix * glossary.entries.rarity[:, None]
        self._stems = _stems(glossary.words)
        self._of_stems = terms.look_up(self._stems[0])

    def topics(self, texts: Texts) -> np.ndarray:
        """The direction of each text's TF-IDF weighted vectors."""
        return unit(texts.tokens() @ self._weighted)

    def of_part(self, texts: Texts) -> Features:
        of_words, openings = self.glossary.entries, [texts.first(size) for size in OPENINGS]
        blocks = [
            (of_words, texts, 1.0),
            *((of_words, opening, _WEIGHT_OF_AN_OPENING) for opening in openings),
            (self._of_stems, texts.renamed(*self._stems), _WEIGHT_OF_STEMS),
        ]
        sparse = [entries.in_columns(entries.tfidf(span), weight) for entries, span, weight in blocks]
        return Features(hstack(sparse), np.hstack([self.topics(span) for span in (texts, *openings)]))
