"""Likely duplicates among unlabelled questions."""

import os
import re
from functools import partial
from itertools import filterfalse
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.alignment import spelling_scorer
from w2v_paddle.tasks.candidates import are_best_few, best_first, neighbours, score_pairs
from w2v_paddle.tasks.features import stemmed
from w2v_paddle.tasks.glossary import Glossary
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.model_folder import load_model
from w2v_paddle.tasks.models import DuplicateModel, Model
from w2v_paddle.tasks.output import Output, new_folder, write_csv
from w2v_paddle.tasks.table import Columns, Table
from w2v_paddle.tasks.vector_source import VectorSource, open_vectors
from w2v_paddle.text.stop_words import ENGLISH
from w2v_paddle.text.texts import Texts, cut
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.vectors import Vectors

Found = tuple[np.ndarray, np.ndarray]  # pairs of rows and their scores, best first

_FIELDS = ("row1", "row2", "score", "question1", "question2")
_FEW_TEXTS = 2000
_TELLING = re.compile(r"wh(o|om|ose|en|ere|y)|no|not|cannot|.*n't")  # stop words that make another question
_FILLERS = sorted(filterfalse(_TELLING.fullmatch, ENGLISH))
_LEAST_COSINE = 0.3
_COSINE_BELOW_SCORE = 0.3  # a pair that is alike by spelling shares most of its words


def _lexicon(texts: Texts) -> Lexicon:
    """A few texts cannot show which words are common, so there English stop words count as being in all."""
    filled = int(np.count_nonzero(texts.sizes))
    common = dict.fromkeys(_FILLERS, filled) if filled < _FEW_TEXTS else {}
    return Lexicon(Lexicon.of(texts).holders | common, filled)


def _judge(model: Model | str | os.PathLike[str] | None, vectors: VectorSource) -> DuplicateModel | None:
    if model is None:
        return None
    if vectors is not None:
        raise InputError("vectors has no effect with model, which holds its own. Remove one.")
    model = model if isinstance(model, Model) else load_model(model)
    if not isinstance(model, DuplicateModel):
        raise InputError("This model is for categories. Give one that `w2v duplicates` saved.")
    return model


def _usual_threshold(texts: Texts, judge: DuplicateModel | None, vectors: Vectors | None) -> float:
    if vectors:
        return 0.5 if judge else 0.9
    # Among more questions, the same word is less rare beside the rarest, and costs less.
    return float(np.interp(np.log10(np.count_nonzero(texts.sizes) or 1), (3.5, 5), (0.75, 0.86)))


def _by_spelling(texts: Texts, threshold: float, seed: int) -> Found:
    stems, least = stemmed(texts), max(threshold - _COSINE_BELOW_SCORE, _LEAST_COSINE)
    pairs = neighbours(stems, _lexicon(stems), orders=13, reach=3, least_cosine=least, seed=seed)
    rarity = _lexicon(texts).look_up(texts.words).rarity
    scores = score_pairs(spelling_scorer(texts, rarity), pairs)
    best = best_first(scores, threshold)
    best = best[are_best_few(pairs[best])]
    return pairs[best], scores[best]


def _by_meaning(
    texts: Texts, judge: DuplicateModel | None, vectors: Vectors, threshold: float, seed: int
) -> Found:
    """Vectors see past the wording, so the net is wider. They are also slower, so less of it is kept."""
    stems, glossary = stemmed(texts), Glossary(texts.words, vectors, _lexicon(texts))
    pairs = neighbours(stems, _lexicon(stems), orders=26, reach=8, least_cosine=_LEAST_COSINE / 2, seed=seed)
    tfidf = glossary.entries.tfidf(texts)
    cosines = score_pairs(lambda part: (tfidf[part[:, 0]] * tfidf[part[:, 1]]).sum(axis=1), pairs)
    pairs = pairs[best_first(cosines, _LEAST_COSINE)]
    pairs = pairs[are_best_few(pairs)]
    score = partial(judge.scores, extractor=judge.encoder.over(texts.words)) if judge else glossary.alignment
    scores = score_pairs(lambda part: score(texts[part.ravel()]), pairs)
    best = best_first(scores, threshold)
    return pairs[best], scores[best]


def find_duplicates(
    data: Any,
    *,
    vectors: VectorSource = None,
    model: Model | str | os.PathLike[str] | None = None,
    threshold: float | None = None,
    output: Output = None,
    column: Columns = (),
    encoding: str | None = None,
    seed: int = 1,
) -> list[dict[str, Any]]:
    """The pairs that score `threshold` or more, best first: by word alignment, or by a trained `model`.

    Without `vectors` or a model, words match by spelling. Rows count from 1.
    """
    configure(seed=seed)  # refuses a bad one
    judge, given = _judge(model, vectors), open_vectors(vectors)
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"threshold must be from 0 to 1, not {threshold}.")
    known = judge.encoder.vectors if judge else given
    questions = np.array(Table(data, column, encoding).texts(), object)
    with new_folder(output, "search") as folder:
        texts = cut(questions, known.tokenizer if known else Tokenizer())
        threshold = _usual_threshold(texts, judge, known) if threshold is None else threshold
        if known:
            pairs, scores = _by_meaning(texts, judge, known, threshold, seed)
        else:
            pairs, scores = _by_spelling(texts, threshold, seed)
        columns = *(pairs.T + 1), scores, *questions[pairs.T]
        rows = list(zip(*(each.tolist() for each in columns), strict=True))
        if folder:
            write_csv(folder / "duplicates.csv", [_FIELDS, *rows])
    return [dict(zip(_FIELDS, row, strict=True)) for row in rows]
