"""Lengths, directions and exact nearest neighbours of the rows of a matrix."""

import numpy as np

_SCORES_IN_A_BLOCK = 1 << 22
_QUERIES_AT_ONCE = 1024
_ROWS_FOR_A_FIRST_BAR = 1024


def inverse_lengths(rows: np.ndarray) -> np.ndarray:
    """One over each row's length; zero for a zero row, whose cosines are then zero and not NaN."""
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def unit(rows: np.ndarray) -> np.ndarray:
    return rows * inverse_lengths(rows)[..., None]


def principal_components(rows: np.ndarray, count: int) -> np.ndarray:
    """The centred rows along their `count` widest directions, widest first."""
    centred = rows - rows.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    return centred @ directions[:, ::-1][:, :count]


def highest(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the k highest scores, best first."""
    places = np.sort(np.argpartition(scores, -k)[-k:]) if k < scores.size else np.arange(scores.size)
    return places[np.argsort(-scores[places], kind="stable")]


def nearest(
    matrix: np.ndarray, scales: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the k rows of `matrix * scales` with the highest dot product, and those products."""
    k = min(k, len(matrix))
    if len(queries) == 1:
        scores = matrix @ queries[0] * scales
        rows = highest(scores, k)
        return rows[None], scores[rows][None]
    found = [
        _scan(matrix, scales, queries[start : start + _QUERIES_AT_ONCE], k)
        for start in range(0, len(queries), _QUERIES_AT_ONCE)
    ]
    return np.vstack([rows for rows, _ in found]), np.vstack([scores for _, scores in found])


def _scan(
    matrix: np.ndarray, scales: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Few scores beat a query's k-th best so far, so only those are kept and sorted."""
    step = max(_SCORES_IN_A_BLOCK // max(queries.shape), k)
    kept: list[tuple[np.ndarray, ...]] = []
    next_sort = 0
    for start in range(0, len(matrix), step):
        stop = start + step
        block = queries @ (matrix[start:stop] * scales[start:stop, None]).T
        if start == 0:
            bar = np.partition(block[:, : max(k, _ROWS_FOR_A_FIRST_BAR)], -k)[:, [-k]]
        hits = np.flatnonzero(block > bar if start else block >= bar)
        kept.append((hits // block.shape[1], hits % block.shape[1] + start, block.ravel()[hits]))
        if stop >= min(next_sort, len(matrix)):
            owners, rows, scores = map(np.concatenate, zip(*kept, strict=True))
            order = np.lexsort((-scores, owners))
            best = order[np.searchsorted(owners[order], np.arange(len(queries)))[:, None] + np.arange(k)]
            kept = [(owners[best].ravel(), rows[best].ravel(), scores[best].ravel())]
            bar, next_sort = scores[best[:, -1:]], 3 * stop
    return rows[best], scores[best]
