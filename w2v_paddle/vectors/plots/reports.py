"""The pictures in the tasks' reports."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from w2v_paddle.vectors.plots.canvas import GREY, canvas, label

_SCORES = {"micro_f1": "micro F1", "macro_f1": "macro F1", "precision_at_1": "precision at 1"}
_MOST_WITH_FIGURES = 25


def plot_thresholds(
    path: Path,
    thresholds: np.ndarray,
    accuracies: Mapping[str, Sequence[float]],
    results: Mapping[str, Mapping[str, float]],
) -> None:
    """A line for each method, with a dot at its result."""
    with canvas(path, (8, 4.8), []) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot(xlabel="threshold", ylabel="accuracy on held-out pairs")
        axes.set_title("Each dot is a threshold chosen without these pairs")
        axes.axhline(results["majority"]["accuracy"], color=GREY, linestyle=":", label="majority")
        for name, curve in accuracies.items():
            (line,) = axes.plot(
                thresholds, curve, "--" if name == "mean" else "-", label=name
            )  # it lies on sum
            axes.plot(results[name]["threshold"], results[name]["accuracy"], "o", color=line.get_color())
        axes.grid(alpha=0.3)
        figure.legend(loc="outside right upper")


def plot_learning_curve(path: Path, points: Sequence[Mapping[str, float]]) -> None:
    sizes = [point["articles"] for point in points]
    with canvas(path, (6.4, 4.2), []) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot(xlabel="labelled articles", ylabel="on held-out articles", xscale="log")
        for key, name in _SCORES.items():
            axes.plot(sizes, [point[key] for point in points], "o-", label=name)
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.legend()


def plot_distances(
    path: Path, names: Sequence[str], counts: Sequence[int], matrix: Sequence[Sequence[float]]
) -> None:
    labels, table = list(map(label, names)), np.array(matrix)
    side = 3 + len(names) * (0.42 if len(names) <= _MOST_WITH_FIGURES else 0.16)
    with canvas(path, (side + 1.5, side), labels) as figure:
        figure.set_layout_engine("compressed")
        axes = figure.add_subplot()
        image = axes.imshow(table, cmap="Blues_r", vmin=0)
        axes.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(
            range(len(names)), [f"{name} ({count:,})" for name, count in zip(labels, counts, strict=True)]
        )
        figure.colorbar(image, label="cosine distance", shrink=0.7)
        if len(names) <= _MOST_WITH_FIGURES:
            for (row, column), value in np.ndenumerate(table):
                colour = "white" if value < 0.5 * table.max() else "black"
                axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=8)
