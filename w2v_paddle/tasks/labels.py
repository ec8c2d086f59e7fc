"""Which categories are learnt, and which articles are held out."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.articles import Articles
from w2v_paddle.tasks.split import hold_out, identities
from w2v_paddle.vectors.word_vectors import check_positive

MOST_CATEGORIES = 2000
FEW_CATEGORIES, USUAL_MIN_ARTICLES = 200, 10


@dataclass(frozen=True, eq=False)
class Labelled:
    names: list[str]
    labels: np.ndarray  # articles by names
    train: np.ndarray  # these rows and the test's leave out the articles with none of the names
    test: np.ndarray


def _usual_min_articles(counts: Counter[str]) -> int:
    if len(counts) <= FEW_CATEGORIES:
        return 1
    return USUAL_MIN_ARTICLES if sorted(counts.values())[-2] >= USUAL_MIN_ARTICLES else 2


def _names(articles: Articles, min_articles: int | None) -> list[str]:
    check_positive(min_articles=min_articles)
    counts = Counter(name for names in articles.categories for name in names)
    least = min_articles or _usual_min_articles(counts)
    names = sorted(name for name, count in counts.items() if count >= least)
    if len(counts) < 2:
        raise InputError(
            f"The articles have {'one' if counts else 'no'} category, and learning needs two. Add some."
        )
    if not 2 <= len(names) <= MOST_CATEGORIES:
        raise InputError(
            f"{len(names):,} of {len(counts):,} categories have {least:,} articles or more. Learning takes "
            f"from 2 to {MOST_CATEGORIES:,}. {'Lower' if len(names) < 2 else 'Raise'} min_articles."
        )
    if rare := len(counts) - len(names):
        warn(f"Leaving out {rare:,} of {len(counts):,} categories: they have under {least:,} articles.")
    return names


def label(articles: Articles, min_articles: int | None, seed: int) -> Labelled:
    names = _names(articles, min_articles)
    columns = {name: column for column, name in enumerate(names)}
    labels = np.zeros((len(articles.texts), len(names)), bool)
    for row, own in zip(labels, articles.categories, strict=True):
        row[[columns[name] for name in own if name in columns]] = True
    kept = np.flatnonzero(labels.any(axis=1))
    if left_out := len(labels) - kept.size:
        warn(f"Leaving out {left_out:,} of {len(labels):,} articles: they have no category to learn.")
    if articles.is_test is None:
        train, test = hold_out(identities(articles.texts[kept]), labels[kept], seed)
        return Labelled(names, labels, kept[train], kept[test])
    train, test = kept[~articles.is_test[kept]], kept[articles.is_test[kept]]
    if train.size < 2 or not test.size:
        raise InputError(
            f"The split column has {train.size:,} articles to train on and {test.size:,} to test. "
            "Mark some of each, or remove the column."
        )
    return Labelled(names, labels, train, test)
