"""Scores on held-out rows. scikit-learn has them too, but importing it takes a second."""

import numpy as np


def f1(labels: np.ndarray, answers: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Over all cells, or with `axis=0` for each column."""
    return 2 * (labels & answers).sum(axis) / np.maximum(labels.sum(axis) + answers.sum(axis), 1)


def f1_at(labels: np.ndarray, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Over all cells, if those that reach each threshold are the answers."""
    right, given = (
        each.size - np.sort(each).searchsorted(thresholds) for each in (scores[labels], scores.ravel())
    )
    return 2 * right / np.maximum(labels.sum() + given, 1)


def _tallies(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct scores from the highest down, and how many rows of each label have each."""
    values, places = np.unique(-scores, return_inverse=True)
    return -values, np.bincount(places, labels), np.bincount(places, ~labels)


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a true row scores above a false one, with a tie as half."""
    _, true, false = _tallies(labels, scores)
    return float(false @ (true.cumsum() - true / 2) / (true.sum() * false.sum()))


def best_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """The most accurate on these rows, halfway between two of their scores."""
    values, true, false = _tallies(labels, scores)
    best = np.argmax(np.append(0, (true - false).cumsum()))
    edges = np.concatenate([values[:1] + 1e-3, values, values[-1:] - 1e-3])
    return float(edges[best] + edges[best + 1]) / 2


def pair_scores(labels: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    return {
        "accuracy": float(np.mean(labels == (scores >= threshold))),
        "f1": float(f1(labels, scores >= threshold)),
        "auc": auc(labels, scores),
        "threshold": threshold,
    }


def category_scores(labels: np.ndarray, answers: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Macro F1 is over the categories that some row has or is given."""
    return {
        "micro_f1": float(f1(labels, answers)),
        "macro_f1": float(f1(labels, answers, axis=0)[(labels | answers).any(axis=0)].mean()),
        "precision_at_1": float(labels[np.arange(len(labels)), scores.argmax(axis=1)].mean()),
    }
