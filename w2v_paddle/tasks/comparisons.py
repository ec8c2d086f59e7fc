"""The ways of comparing two questions that need no labels. Each scores the training and the test pairs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.features import pair_cosines, tfidf_cosines
from w2v_paddle.tasks.glossary import Glossary
from w2v_paddle.tasks.own_vectors import Training
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.embedding import Pooling, WordTable, word_table

Scores = dict[str, list[np.ndarray]]  # by method, and then by side

_OWN_VECTORS: dict[str, tuple[str, dict[str, Any]]] = {
    "classic": ("sum", {"model": "cbow", "dim": 100, "stop_words": "english", "epochs": 15, "lr": 0.05}),
    "doc2vec": ("infer", {"model": "doc2vec", "doc_model": "dbow", "lr": 0.05}),
}


def _in_parts(score: Callable[[Texts], np.ndarray], texts: Texts) -> np.ndarray:
    return np.concatenate(side_by_side(score, texts.parts()), dtype=float)


def _pooled_cosines(pooling: Pooling, table: WordTable, texts: Texts) -> np.ndarray:
    pool = pooling.pooler(table)
    return _in_parts(lambda part: pair_cosines(pool(part)), texts)


def by_own_vectors(name: str, questions: np.ndarray, sides: Sequence[Texts], seed: int) -> Scores:
    """For the methods that train vectors on the questions, whatever vectors the others have."""
    method, settings = _OWN_VECTORS[name]
    try:
        pooling = Pooling(Training(questions, seed, settings).run(), method)
    except InputError as error:
        warn(f"The report has no {name} row. {str(error).partition('. ')[0]}.")
        return {}
    return {name: [_pooled_cosines(pooling, word_table(pooling.vectors, s.words), s) for s in sides]}


def by_glossaries(sides: Sequence[Texts], glossaries: Sequence[Glossary]) -> Scores:
    both, scores = list(zip(sides, glossaries, strict=True)), {}
    for method in ("sum", "mean", "tfidf", "sif"):
        pooling = Pooling(glossaries[0].vectors, method).fitted(sides[0], glossaries[0].table)
        scores[method] = [_pooled_cosines(pooling, glossary.table, texts) for texts, glossary in both]
    return scores | {
        "overlap": [_in_parts(partial(tfidf_cosines, entries=each.entries), texts) for texts, each in both],
        "alignment": [_in_parts(glossary.alignment, texts) for texts, glossary in both],
    }
