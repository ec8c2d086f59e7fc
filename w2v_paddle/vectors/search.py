"""Lengths, directions and exact nearest neighbours of the rows of a matrix."""

import numpy as np

_SCORES_IN_A_BLOCK = 1 << 20
_QUERIES_AT_ONCE = 1024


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
    # The k-th highest of some stretches' maxima is a bar that at least k scores reach, and few more.
    peaks = np.maximum.reduceat(scores, np.arange(0, scores.size, max(scores.size // (4 * k), 1)))
    places = np.flatnonzero(scores >= np.sort(peaks)[-k:][0])
    return places[np.argsort(-scores[places], kind="stable")[:k]]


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


def _by_owner_then_falling(owners: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`np.lexsort((-scores, owners))`, but faster: integers sort by radix or in vector registers."""
    bits = (0 - scores).astype(np.float32, copy=False).view(np.int32).astype(np.int64)
    rising = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)
    order = np.sort(rising << 32 | np.arange(scores.size)) & 0xFFFFFFFF
    return order[np.argsort(owners.astype(np.uint16)[order], kind="stable")]


def _scan(
    matrix: np.ndarray, scales: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Few scores beat a query's k-th best so far, so only those are kept and sorted."""
    step = min(max(_SCORES_IN_A_BLOCK // max(queries.shape), k), len(matrix))
    room = np.empty((step, len(queries)), np.float32)
    kept: list[tuple[np.ndarray, ...]] = []
    next_sort = 0
    for start in range(0, len(matrix), step):
        stop = min(start + step, len(matrix))
        block = np.matmul(matrix[start:stop] * scales[start:stop, None], queries.T, out=room[: stop - start])
        if start == 0:
            bar = np.partition(block, -k, axis=0)[-k].copy()
        hits = np.flatnonzero(block > bar if start else block >= bar)
        kept.append((hits % len(queries), hits // len(queries) + start, block.ravel()[hits]))
        if stop >= min(next_sort, len(matrix)):
            owners, rows, scores = map(np.concatenate, zip(*kept, strict=True))
            order = _by_owner_then_falling(owners, scores)
            best = order[np.searchsorted(owners[order], np.arange(len(queries)))[:, None] + np.arange(k)]
            kept = [(owners[best].ravel(), rows[best].ravel(), scores[best].ravel())]
            bar, next_sort = scores[best[:, -1]], 2 * stop
    return rows[best], scores[best]
