"""How far categories lie from one another."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from w2v_paddle.errors import InputError, did_you_mean
from w2v_paddle.tasks.articles import Articles
from w2v_paddle.vectors.search import unit

LARGEST_COMPARED, MOST_COMPARED = 12, 100


def _fold(name: str) -> str:
    return name.replace("_", " ").casefold()


def _named_by(pattern: str, known: Counter[str]) -> set[str]:
    names = (
        {pattern}
        if pattern in known
        else {name for name in known if fnmatchcase(_fold(name), _fold(pattern))}
    )
    if not names:
        raise InputError(
            f"No category matches {pattern!r}.{did_you_mean(pattern, known)} A * stands for any text."
        )
    return names


def gather(articles: Articles, patterns: Sequence[str]) -> dict[str, np.ndarray]:
    """The rows of each category or pattern; with none given, of the largest categories."""
    if len(patterns) == 1 or len(patterns) > MOST_COMPARED:
        raise InputError(f"compare names {len(patterns):,}. Name from 2 to {MOST_COMPARED} categories.")
    known = Counter(name for names in articles.categories for name in sorted(names))
    patterns = patterns or [name for name, _ in known.most_common(LARGEST_COMPARED)]
    wanted = {pattern: _named_by(pattern, known) for pattern in patterns}
    return {
        pattern: np.flatnonzero([not names.isdisjoint(own) for own in articles.categories])
        for pattern, names in wanted.items()
    }


def _evened(rows: np.ndarray) -> np.ndarray:
    """Centred, and half whitened: else the widest direction, such as people against things, decides all."""
    centred = rows - rows.mean(axis=0)
    spreads, directions = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ (directions * (spreads + 0.1 * spreads.mean() + 1e-9) ** -0.25))


def distances(topics: np.ndarray, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    """One less the cosine of the groups' mean articles, as seen from the mean of all articles."""
    rows, known = np.zeros_like(topics), topics.any(axis=1)
    rows[known] = _evened(topics[known])
    centres = unit(np.array([rows[members].mean(axis=0) for members in groups.values()], float))
    return {
        "names": list(groups),
        "articles": [members.size for members in groups.values()],
        "matrix": ((1 - centres @ centres.T).clip(0, 2) * (1 - np.eye(len(groups)))).round(4).tolist(),
    }
