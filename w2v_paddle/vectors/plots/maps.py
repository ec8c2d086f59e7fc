"""Words on a plane."""

import os
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.plots.canvas import BLUE, GREY, ORANGE, canvas, label
from w2v_paddle.vectors.search import highest, principal_components, unit
from w2v_paddle.vectors.word_vectors import Vectors, Word, check_positive

MOST_WORDS = 10_000
_MOST_LABELS = 1500
_A_CROWD = 200
_WORDS_IN_THE_ZOOM = 30
_SIDES = (
    (4, 0, "left", "center"),
    (-4, 0, "right", "center"),
    (0, 3, "center", "bottom"),
    (0, -3, "center", "top"),
)
_FURTHER_OUT = tuple(
    (x, y, "left" if x > 0 else "right", "center") for y in (12, -12, 24, -24, 36, -36) for x in (12, -12)
)


def _directions(vectors: Vectors, words: list[str]) -> np.ndarray:
    if not 2 <= len(words) <= MOST_WORDS or vectors.dim < 2:
        raise InputError(
            f"A plot takes 2 to {MOST_WORDS:,} words of two or more dimensions, "
            f"not {len(words):,} of {vectors.dim}. Choose other words."
        )
    return unit(vectors[words])


def _project(rows: np.ndarray, method: str, seed: int) -> np.ndarray:
    if method == "pca":
        return principal_components(rows, 2)
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, len(rows) / 3), random_state=seed % 2**32).fit_transform(rows)


def _scatter(axes: Axes, points: np.ndarray, margin: float) -> None:
    size, alpha = (8, 0.55) if len(points) > _A_CROWD else (20, 0.8)
    axes.scatter(points[:, 0], points[:, 1], size, BLUE, alpha=alpha, linewidths=0)
    axes.set(xticks=[], yticks=[])
    axes.margins(margin)
    axes.autoscale_view()


def _write_labels(
    axes: Axes,
    points: np.ndarray,
    labels: Sequence[str],
    marked: int | None = None,
    leftward: Container[int] = (),
) -> None:
    """Put each label where it hides no earlier one. In a crowd some find no room; a few words all get one."""
    crowded = len(labels) > _A_CROWD
    order = sorted(range(len(labels)), key=lambda row: row != marked)[:_MOST_LABELS]
    places = _SIDES if crowded else _SIDES + _FURTHER_OUT  # right comes first, then left
    taken: list[Bbox] = []
    for row in order:
        style = {"color": ORANGE, "size": 12} if row == marked else {"size": 7 if crowded else 10}
        text = axes.annotate(labels[row], tuple(points[row]), (0, 0), textcoords="offset points", **style)  # type: ignore[arg-type]
        for x, y, across, up in places[row in leftward :]:
            text.set(position=(x, y), horizontalalignment=across, verticalalignment=up)
            box = text.get_window_extent().padded(2)
            if not box.count_overlaps(taken):
                break
        else:
            if crowded:
                text.remove()
                continue
        taken.append(box)
        if abs(y) > 3:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0}
            axes.annotate("", tuple(points[row]), (x, y), textcoords="offset points", arrowprops=line)


def _zoom(axes: Axes, inset: Axes, points: np.ndarray, labels: list[str]) -> None:
    """Fill the inset with the square round the first point."""
    distances = np.abs(points - points[0]).max(axis=1)
    reach = distances[highest(-distances, _WORDS_IN_THE_ZOOM)[-1]] or 1
    near = np.flatnonzero(distances <= reach)
    _scatter(inset, points[near], margin=0)
    (left, bottom), (right, top) = points[0] - 1.3 * reach, points[0] + 1.3 * reach  # room for labels
    inset.set(xlim=(left, right), ylim=(bottom, top))
    inset.set_title(f"Round {labels[0]}", loc="left")
    inset.spines[:].set_color(ORANGE)
    axes.add_artist(Rectangle(points[0] - reach, 2 * reach, 2 * reach, fill=False, color=ORANGE))
    _write_labels(inset, points[near], [labels[row] for row in near], marked=0)


def _spelt(vectors: Vectors, word: Word) -> str:
    row = vectors.row(word)
    return str(word) if row is None else vectors.words[row]


def plot_words(
    vectors: Vectors,
    path: str | os.PathLike[str],
    words: Sequence[Word] = (),
    *,
    top: int = 1000,
    method: Literal["pca", "tsne"] = "tsne",
    zoom: Word | None = None,
    seed: int = 1,
) -> None:
    """Plot the chosen words, or else the `top` most frequent, with a closer look round the word `zoom`."""
    check_positive(top=top)
    if method not in ("pca", "tsne"):
        raise InputError(f"method must be pca or tsne, not {method!r}.")
    centre = [] if zoom is None else [_spelt(vectors, zoom)]
    shown = list(dict.fromkeys(centre + ([_spelt(vectors, word) for word in words] or vectors.words[:top])))
    rows, labels = _directions(vectors, shown), list(map(label, shown))
    with canvas(
        Path(path), (16, 10) if centre else (12, 10) if len(shown) > 60 else (8, 6), labels
    ) as figure:
        points = _project(rows, method, seed)
        axes = figure.add_axes((0.01, 0.015, 0.68 if centre else 0.98, 0.94))
        axes.set_title(f"{len(shown):,} words, by {'PCA' if method == 'pca' else 't-SNE'}", loc="left")
        _scatter(axes, points, margin=0.05 if len(shown) > 60 else 0.15)
        _write_labels(axes, points, labels, 0 if centre else None)
        if centre:
            _zoom(axes, figure.add_axes((0.7, 0.25, 0.29, 0.464)), points, labels)


def plot_pairs(vectors: Vectors, path: str | os.PathLike[str], pairs: Sequence[tuple[Word, Word]]) -> None:
    """An arrow for each pair. The horizontal axis is their mean offset, which PCA tends to hide."""
    shown = list(dict.fromkeys(_spelt(vectors, word) for pair in pairs for word in pair))
    ends = np.array([[shown.index(_spelt(vectors, word)) for word in pair] for pair in pairs])
    rows, labels = _directions(vectors, shown), list(map(label, shown))
    offset = unit((rows[ends[:, 1]] - rows[ends[:, 0]]).mean(axis=0))
    across = rows @ offset
    points = np.column_stack([across, principal_components(rows - np.outer(across, offset), 1)])
    with canvas(Path(path), (8, 6), labels) as figure:
        axes = figure.add_axes((0.05, 0.06, 0.935, 0.92))
        axes.set(xlabel="along the pairs' mean offset", ylabel="first principal component of the rest")
        _scatter(axes, points, margin=0.2)
        arrow = {"arrowstyle": "->", "color": ORANGE, "alpha": 0.7, "shrinkA": 4, "shrinkB": 4}
        for tail, head in points[ends]:
            axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
        _write_labels(axes, points, labels, leftward=set(ends[:, 0]))
