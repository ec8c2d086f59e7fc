"""Likely duplicates among unlabelled questions, in time that grows in step with their number."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.tasks.alignment import alignment_scores
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.model_folder import load_model
from w2v_paddle.tasks.models import DuplicateModel, Model
from w2v_paddle.tasks.output import Output, new_folder, write_csv
from w2v_paddle.tasks.table import Columns, Table
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.tasks.vector_source import FEW_TEXTS, VectorSource, open_vectors, train_on
from w2v_paddle.text.stop_words import ENGLISH
from w2v_paddle.text.texts import TEXTS_AT_ONCE, Texts, cut
from w2v_paddle.text.tokenizer import Tokenizer

ALIGNMENT_THRESHOLD = 0.9
_FIELDS = ("row1", "row2", "score", "question1", "question2")
_KEYS_A_QUESTION = 4
_NEIGHBOURS = 30  # under each key
_PARTNERS_A_QUESTION = 10
_LEAST_COSINE = 0.3


def _rarest_words(texts: Texts) -> np.ndarray:
    """For each text, the ranks of its rarest words that another text has too, and -1 when they run out."""
    holders = texts.holders()
    by_rarity = np.argsort(holders, kind="stable")[np.count_nonzero(holders < 2) :]
    ranked = texts.counts()[:, by_rarity].sorted_indices()
    places = ranked.indptr[:-1, None] + np.arange(_KEYS_A_QUESTION)
    return np.append(ranked.indices, -1)[np.where(places < ranked.indptr[1:, None], places, -1)]


def _neighbours(texts: Texts) -> np.ndarray:
    """File each text under its rarest words, sort each file by the others, and pair those that lie close.

    A pair is one number, `first * len(texts) + second`, which sorts many times faster than two.
    """
    rarest = _rarest_words(texts)
    wording = texts.tokens() @ np.sqrt(np.arange(len(texts.words)))  # keeps copies side by side
    rows, slots = np.nonzero(rarest >= 0)
    keys = rarest[rows, slots]
    order = np.lexsort((wording[rows], *rarest[rows].T[::-1], keys))
    rows, keys = rows[order], keys[order]
    codes = []
    for gap in range(1, _NEIGHBOURS + 1):
        a, b = rows[:-gap], rows[gap:]
        codes.append((np.minimum(a, b) * len(texts) + np.maximum(a, b))[keys[:-gap] == keys[gap:]])
    found = np.sort(np.concatenate(codes))
    return found[np.diff(found, prepend=-1) > 0]


def _in_parts(pairs: np.ndarray) -> Iterator[np.ndarray]:
    step = TEXTS_AT_ONCE // 2
    return (pairs[start : start + step] for start in range(0, len(pairs), step))


def candidates(texts: Texts, lexicon: Lexicon) -> np.ndarray:
    """Pairs of rows that share enough words to be worth scoring: the best few of each question."""
    tfidf, codes = lexicon.look_up(texts.words).tfidf(texts), _neighbours(texts)
    sides = (np.divmod(part, len(texts)) for part in _in_parts(codes))
    cosines = np.concatenate(
        [[], *side_by_side(lambda rows: (tfidf[rows[0]] * tfidf[rows[1]]).sum(axis=1), sides)]
    )
    close = np.flatnonzero(cosines >= _LEAST_COSINE)
    pairs = np.column_stack(np.divmod(codes[close[np.argsort(-cosines[close], kind="stable")]], len(texts)))
    order = np.argsort(pairs.ravel(), kind="stable")
    rows = pairs.ravel()[order]
    places = np.arange(rows.size) - np.searchsorted(rows, rows)
    is_kept = np.zeros(len(pairs), bool)
    is_kept[order[places < _PARTNERS_A_QUESTION] // 2] = True
    return pairs[is_kept]


def _lexicon(texts: Texts) -> Lexicon:
    """A few texts cannot show which words are common, so there English stop words count as being in all."""
    common = dict.fromkeys(sorted(ENGLISH), len(texts)) if len(texts) < FEW_TEXTS else {}
    return Lexicon(Lexicon.of(texts).holders | common, len(texts))


def _judge(model: Model | str | os.PathLike[str] | None, vectors: VectorSource) -> DuplicateModel | None:
    if model is None:
        return None
    if vectors is not None:
        raise InputError("vectors has no effect with model, which holds its own. Remove one.")
    model = model if isinstance(model, Model) else load_model(model)
    if not isinstance(model, DuplicateModel):
        raise InputError("This model is for categories. Give one that `w2v duplicates` saved.")
    return model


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

    Rows count from 1.
    """
    judge, given = _judge(model, vectors), open_vectors(vectors)
    threshold = (0.5 if judge else ALIGNMENT_THRESHOLD) if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must be from 0 to 1, not {threshold}.")
    questions = np.array(Table(data, column, encoding).texts(), object)
    with new_folder(output, "search") as folder:
        known = judge.encoder.vectors if judge else given
        texts = cut(questions, known.tokenizer if known else Tokenizer())
        lexicon = _lexicon(texts)
        pairs = candidates(texts, lexicon)
        if pairs.size and not known and len(texts) >= FEW_TEXTS:  # vectors from less would all be alike
            known = train_on(questions, seed, subwords=True, epochs=5)
        score = judge.scores if judge else partial(alignment_scores, vectors=known, lexicon=lexicon)
        scores = np.concatenate(
            [[], *side_by_side(lambda part: score(texts.only(part.ravel())), _in_parts(pairs))]
        )
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= threshold)]
        columns = *(pairs[best].T + 1), scores[best], *questions[pairs[best].T]
        rows = list(zip(*(each.tolist() for each in columns), strict=True))
        if folder:
            write_csv(folder / "duplicates.csv", [_FIELDS, *rows])
    return [dict(zip(_FIELDS, row, strict=True)) for row in rows]
