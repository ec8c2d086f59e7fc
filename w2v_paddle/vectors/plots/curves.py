"""Results against a setting."""

import math
from pathlib import Path

from w2v_paddle.vectors.plots.canvas import canvas, label

_PANELS_IN_A_ROW = 3


def plot_curves(
    path: Path, setting: str, values: list[str], panels: dict[str, dict[str, dict[str, float]]]
) -> None:
    """`panels[title][line][value]` is a result. Values stand evenly spaced, in the order given."""
    rows, columns = math.ceil(len(panels) / _PANELS_IN_A_ROW), min(len(panels), _PANELS_IN_A_ROW)
    lines = list(dict.fromkeys(line for curves in panels.values() for line in curves))
    ticks = list(map(label, values))
    with canvas(path, (4.2 * columns + 2 * any(lines), 3.6 * rows), []) as figure:
        figure.set_layout_engine("constrained")
        for place, (title, curves) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, place)
            for line in lines:
                axes.plot([curves.get(line, {}).get(value, math.nan) for value in values], "o-", label=line)
            axes.set(title=label(title), xlabel=setting, xticks=range(len(values)), xticklabels=ticks)
            axes.grid(alpha=0.3)
        if any(lines):
            figure.legend(axes.lines, lines, loc="outside right upper")
