"""t-SNE (van der Maaten and Hinton 2008).

Its forces are summed over all pairs, as matrix products. At the sizes that a picture can label, that is
as fast as the libraries' approximations, or faster, and there is nothing slow to import.
"""

from itertools import combinations_with_replacement

import numpy as np

from w2v_paddle.vectors.search import nearest, principal_components

_PERPLEXITY = 30
# Steps, exaggeration and momentum. The usual exaggeration of 12 shrinks words without clusters to one point.
_PHASES = ((100, 2, 0.8), (500, 1, 0.9))
_TILE = 256  # points a side, which keeps their pairs in the cache


def _affinities(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's number of links, their other ends, and their weights, which add up to one."""
    size = len(rows)
    perplexity, own = min(_PERPLEXITY, size / 3), np.arange(size)[:, None]
    near, cosines = nearest(rows, np.ones(size, np.float32), rows, int(3 * perplexity) + 2)
    others = np.argsort(near == own, axis=1, kind="stable")[:, :-1]
    near, cosines = np.take_along_axis(near, others, 1), np.take_along_axis(cosines, others, 1)
    gaps, log_sharpness = cosines[:, :1] - cosines, np.zeros((size, 1), np.float32)
    for halving in range(20):  # bisect for the kernel that gives each row the perplexity
        energies = gaps * np.exp(log_sharpness)
        weights = np.exp(-np.minimum(energies, 60))
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energies).sum(axis=1, keepdims=True) / total
        log_sharpness += np.where(entropy > np.log(perplexity), 8, -8) / 2**halving
    links, places = np.unique([own * size + near, near * size + own], return_inverse=True)
    shares = np.bincount(places.ravel(), np.tile((weights / total).ravel(), 2)) / (2 * size)
    return np.bincount(links // size), links % size, shares.astype(np.float32)


def _attraction(points: np.ndarray, counts: np.ndarray, ends: np.ndarray, shares: np.ndarray) -> np.ndarray:
    offsets = np.repeat(points, counts, axis=1)
    offsets -= points.take(ends, axis=1, mode="wrap")
    offsets *= shares / (1 + offsets[0] ** 2 + offsets[1] ** 2)
    return np.add.reduceat(offsets, np.cumsum(counts) - counts, axis=1)


def _repulsion(points: np.ndarray) -> np.ndarray:
    squares, ones = (points**2).sum(axis=0), np.ones(points.shape[1], np.float32)
    # left[i] @ right[:, j] is one more than the squared distance between points i and j.
    left = np.column_stack([*(-2 * points), 1 + squares, ones])
    right = np.vstack([points, ones, squares])
    sums, moments = np.zeros_like(left), np.ascontiguousarray(right.T)
    tiles = [slice(start, start + _TILE) for start in range(0, len(left), _TILE)]
    for these, those in combinations_with_replacement(tiles, 2):
        kernel = left[these] @ right[:, those]
        np.reciprocal(np.square(kernel, out=kernel), out=kernel)
        if these == those:
            np.fill_diagonal(kernel, 0)
        else:
            sums[those] += kernel.T @ moments[these]
        sums[these] += kernel @ moments[those]
    return (points * sums[:, 2] - sums[:, :2].T) / (left * sums).sum()


def tsne(rows: np.ndarray, seed: int) -> np.ndarray:
    """A point on the plane for each row. The rows have unit length."""
    links, rate = _affinities(rows), len(rows) / 4
    start = principal_components(rows, 2).T
    jitter = np.random.default_rng(seed % 2**32).normal(0, 0.01, start.shape)
    points = (1e-4 * (start / (start[0].std() or 1) + jitter)).astype(np.float32, order="C")
    for steps, exaggeration, momentum in _PHASES:
        move, gains = np.zeros_like(points), np.ones_like(points)
        for _ in range(steps):
            gradient = exaggeration * _attraction(points, *links) - _repulsion(points)
            gains = np.where(move * gradient < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
            move = momentum * move - rate * gains * gradient
            points += move
            points -= points.mean(axis=1, keepdims=True)
    return points.T
