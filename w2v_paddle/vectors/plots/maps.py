"""Words on a plane."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.plots.canvas import BLUE, ORANGE, Picture, canvas, label
from w2v_paddle.vectors.plots.labels import A_CROWD, write_labels
from w2v_paddle.vectors.plots.tsne import tsne
from w2v_paddle.vectors.search import highest, principal_components, unit
from w2v_paddle.vectors.word_vectors import Vectors, Word, check_positive

MOST_WORDS = 10_000
_WORDS_IN_THE_ZOOM = 30


def _directions(vectors: Vectors, words: list[str]) -> np.ndarray:
    if not 2 <= len(words) <= MOST_WORDS or vectors.dim < 2:
        raise InputError(
            f"A plot takes 2 to {MOST_WORDS:,} words of two or more dimensions, "
            f"not {len(words):,} of {vectors.dim}. Choose other words."
        )
    return unit(vectors[words])


def _scatter(axes: Axes, points: np.ndarray, margin: float) -> None:
    size, alpha = (8, 0.55) if len(points) > A_CROWD else (20, 0.8)
    axes.scatter(points[:, 0], points[:, 1], size, BLUE, alpha=alpha, linewidths=0)
    axes.set(xticks=[], yticks=[])
    axes.margins(margin)
    axes.autoscale_view()


def _zoom(axes: Axes, inset: Axes, points: np.ndarray, labels: list[str]) -> None:
    """Fill the inset with the square round the first point."""
    distances = np.abs(points - points[0]).max(axis=1)
    reach = distances[highest(-distances, _WORDS_IN_THE_ZOOM)[-1]] or 1
    near = np.flatnonzero(distances <= reach)
    _scatter(inset, points[near], margin=0)
    (left, bottom), (right, top) = points[0] - 1.3 * reach, points[0] + 1.3 * reach  # room for labels
    inset.set(xlim=(left, right), ylim=(bottom, top))
    inset.set_title(f"Around {labels[0]}", loc="left")
    inset.spines[:].set_color(ORANGE)
    axes.add_artist(Rectangle(points[0] - reach, 2 * reach, 2 * reach, fill=False, color=ORANGE))
    write_labels(inset, points[near], [labels[row] for row in near], marked=0)


def _picture(path: str | os.PathLike[str] | None) -> Picture:
    return Picture(None if path is None else Path(path).expanduser())


def _spelt(vectors: Vectors, word: Word) -> str:
    row = vectors.row(word)
    return str(word) if row is None else vectors.words[row]


def plot_words(
    vectors: Vectors,
    path: str | os.PathLike[str] | None = None,
    words: Sequence[Word] = (),
    *,
    top: int = 1000,
    method: Literal["pca", "tsne"] = "tsne",
    zoom: Word | None = None,
    seed: int = 1,
) -> Picture:
    """Plot the chosen words, or else the `top` most frequent, with a closer look round the word `zoom`."""
    check_positive(top=top)
    if method not in ("pca", "tsne"):
        raise InputError(f"method must be pca or tsne, not {method!r}.")
    centre = [] if zoom is None else [_spelt(vectors, zoom)]
    shown = list(dict.fromkeys(centre + ([_spelt(vectors, word) for word in words] or vectors.words[:top])))
    rows, labels = _directions(vectors, shown), list(map(label, shown))
    picture, size = _picture(path), (16, 10) if centre else (12, 10) if len(shown) > 60 else (8, 6)
    with canvas(picture, size, labels) as figure:
        points = principal_components(rows, 2) if method == "pca" else tsne(rows, seed)
        axes = figure.add_axes((0.01, 0.015, 0.68 if centre else 0.98, 0.94))
        axes.set_title(f"{len(shown):,} words, by {'PCA' if method == 'pca' else 't-SNE'}", loc="left")
        _scatter(axes, points, margin=0.05 if len(shown) > 60 else 0.15)
        write_labels(axes, points, labels, 0 if centre else None)
        if centre:
            _zoom(axes, figure.add_axes((0.7, 0.25, 0.29, 0.464)), points, labels)
    return picture


def plot_pairs(
    vectors: Vectors, path: str | os.PathLike[str] | None = None, pairs: Sequence[tuple[Word, Word]] = ()
) -> Picture:
    """An arrow for each pair. The horizontal axis is their mean offset, which PCA tends to hide."""
    shown = list(dict.fromkeys(_spelt(vectors, word) for pair in pairs for word in pair))
    ends = np.array([[shown.index(_spelt(vectors, word)) for word in pair] for pair in pairs])
    rows, labels = _directions(vectors, shown), list(map(label, shown))
    offset = unit((rows[ends[:, 1]] - rows[ends[:, 0]]).mean(axis=0))
    across = rows @ offset
    points = np.column_stack([across, principal_components(rows - np.outer(across, offset), 1)])
    with canvas(picture := _picture(path), (8, 6), labels) as figure:
        axes = figure.add_axes((0.05, 0.06, 0.935, 0.92))
        axes.set(xlabel="along the pairs' mean offset", ylabel="first principal component of the rest")
        _scatter(axes, points, margin=0.2)
        arrow = {"arrowstyle": "->", "color": ORANGE, "alpha": 0.7, "shrinkA": 4, "shrinkB": 4}
        for tail, head in points[ends]:
            axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
        write_labels(axes, points, labels, leftward=set(ends[:, 0]))
    return picture
