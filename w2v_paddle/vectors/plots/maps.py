"""Words on a plane."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.plots.canvas import BLUE, GREY, ORANGE, canvas, label
from w2v_paddle.vectors.search import highest, principal_components, unit
from w2v_paddle.vectors.word_vectors import Vectors, Word, check_positive

MOST_WORDS = 10_000
_MOST_LABELS = 1500
_WORDS_IN_THE_ZOOM = 30
_SIDES = (
    (3, 0, "left", "center"),
    (-3, 0, "right", "center"),
    (0, 3, "center", "bottom"),
    (0, -3, "center", "top"),
)
_FURTHER_OUT = tuple(
    (x, y, "left" if x > 0 else "right", "center") for y in (12, -12, 24, -24, 36, -36) for x in (12, -12)
)


def project(rows: np.ndarray, method: Literal["pca", "tsne"], seed: int = 1) -> np.ndarray:
    """Two coordinates for each row's direction."""
    if method not in ("pca", "tsne"):
        raise InputError(f"method must be pca or tsne, not {method!r}.")
    if not 2 <= len(rows) <= MOST_WORDS or rows.shape[1] < 2:
        raise InputError(
            f"A plot takes 2 to {MOST_WORDS:,} words of two or more dimensions, "
            f"not {len(rows):,} of {rows.shape[1]}. Choose other words."
        )
    if method == "pca":
        return principal_components(unit(rows), 2)
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, len(rows) / 3), random_state=seed).fit_transform(unit(rows))


def _scatter(axes: Axes, points: np.ndarray, colour: str) -> None:
    axes.scatter(points[:, 0], points[:, 1], s=8 if len(points) > 200 else 20, color=colour, linewidths=0)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.07)
    axes.autoscale_view()


def _write_labels(axes: Axes, points: np.ndarray, labels: Sequence[str], marked: int | None = None) -> None:
    """Put each label where it hides no earlier one. In a crowd some find no room; a few words all get one."""
    crowded = len(labels) > 200
    order = sorted(range(len(labels)), key=lambda row: row != marked)[:_MOST_LABELS]
    taken: list[Bbox] = []
    for row in order:
        style = (
            {"color": ORANGE, "weight": "bold", "size": 11}
            if row == marked
            else {"size": 7 if crowded else 10}
        )
        text = axes.annotate(labels[row], tuple(points[row]), (0, 0), textcoords="offset points", **style)  # type: ignore[arg-type]
        for x, y, across, up in _SIDES if crowded else _SIDES + _FURTHER_OUT:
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
    centre = [] if zoom is None else [_spelt(vectors, zoom)]
    shown = list(dict.fromkeys(centre + ([_spelt(vectors, word) for word in words] or vectors.words[:top])))
    rows, labels = vectors[shown], list(map(label, shown))
    with canvas(
        Path(path), (16, 10) if centre else (12, 10) if len(shown) > 60 else (8, 6), labels
    ) as figure:
        points = project(rows, method, seed)
        axes = figure.add_axes((0.01, 0.015, 0.68 if centre else 0.98, 0.94))
        axes.set_title(f"{len(shown):,} words, by {'PCA' if method == 'pca' else 't-SNE'}", loc="left")
        _scatter(axes, points, BLUE)
        _write_labels(axes, points, labels, 0 if centre else None)
        if centre:
            near = highest(-np.linalg.norm(points - points[0], axis=1), _WORDS_IN_THE_ZOOM)
            inset = axes.inset_axes((1.015, 0.24, 0.44, 0.52))
            inset.set_title(f"Round {labels[0]}", loc="left")
            _scatter(inset, points[near], BLUE)
            inset.margins(0.16)
            inset.autoscale_view()
            axes.indicate_inset_zoom(inset, edgecolor=ORANGE, alpha=0.7)
            inset.apply_aspect(inset.get_axes_locator()(inset, None))  # type: ignore[arg-type]
            _write_labels(inset, points[near], [labels[row] for row in near], 0)


def plot_pairs(vectors: Vectors, path: str | os.PathLike[str], pairs: Sequence[tuple[Word, Word]]) -> None:
    """An arrow for each pair, by PCA, which keeps parallel offsets parallel."""
    shown = list(dict.fromkeys(_spelt(vectors, word) for pair in pairs for word in pair))
    points, labels = project(vectors[shown], "pca"), list(map(label, shown))
    with canvas(Path(path), (8, 6), labels) as figure:
        axes = figure.add_axes((0.015, 0.02, 0.97, 0.92))
        axes.set_title("Word pairs, by PCA", loc="left")
        _scatter(axes, points, BLUE)
        axes.margins(0.15)
        axes.autoscale_view()
        for pair in pairs:
            tail, head = (tuple(points[shown.index(_spelt(vectors, word))]) for word in pair)
            axes.annotate("", head, tail, arrowprops={"arrowstyle": "->", "color": ORANGE, "alpha": 0.7})
        _write_labels(axes, points, labels)
