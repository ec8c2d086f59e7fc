"""Labels that keep out of each other's way."""

from collections.abc import Container, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from w2v_paddle.vectors.plots.canvas import GREY, ORANGE

A_CROWD = 200
_MOST_LABELS = 1500
_MARGIN = 2  # pixels
_SIDES = (  # an offset in points, and the edges of the text that stand there; right comes first, then left
    (4, 0, "left", "center"),
    (-4, 0, "right", "center"),
    (0, 3, "center", "bottom"),
    (0, -3, "center", "top"),
)
_FURTHER_OUT = tuple(
    (x, y, across, "center")
    for y in (12, -12, 24, -24, 36, -36, 48, -48, 60, -60)
    for x, across in ((12, "left"), (-12, "right"), (0, "center"))
)
_ALONG = {"left": 0, "bottom": 0, "center": 0.5, "right": 1, "top": 1}


def write_labels(
    axes: Axes,
    points: np.ndarray,
    labels: Sequence[str],
    marked: int | None = None,
    leftward: Container[int] = (),
) -> None:
    """Put each label where it hides no earlier one. In a crowd some find no room; a few words all get one."""
    crowded, figure = len(labels) > A_CROWD, axes.figure.figure
    order = sorted(range(len(labels)), key=lambda row: row != marked)[:_MOST_LABELS]
    places = _SIDES if crowded else _SIDES + _FURTHER_OUT
    shifts = [offset_copy(axes.transData, figure, x, y, "points") for x, y, _, _ in places]
    anchors = np.stack([shift.transform(points) for shift in shifts], axis=1)
    along = np.array([(_ALONG[across], _ALONG[up]) for _, _, across, up in places])
    taken, count = np.empty((4, len(order))), 0  # left, bottom, right and top, in pixels
    for row in order:
        style = {"color": ORANGE, "size": 12} if row == marked else {"size": 7 if crowded else 10}
        text = Text(points[row, 0], points[row, 1], labels[row], figure=figure, clip_on=False, **style)
        size = np.array(text.get_window_extent().size)  # slow, so measured once for all places
        corners = (anchors[row] - along * size).T[..., None]
        (left, bottom), (right, top) = corners - _MARGIN, corners + size[:, None, None] + _MARGIN
        lefts, bottoms, rights, tops = taken[:, :count]
        hides = ((left < rights) & (right > lefts) & (bottom < tops) & (top > bottoms)).any(axis=1)
        hides[0] |= row in leftward
        leaves_frame = ((left < axes.bbox.x0) | (right > axes.bbox.x1))[:, 0]
        if not (hides | leaves_frame).all():
            hides |= leaves_frame
        if hides.all() and crowded:
            continue
        place = -1 if hides.all() else int(hides.argmin())
        taken[:, count], count = [edge[place, 0] for edge in (left, bottom, right, top)], count + 1
        x, y, across, up = places[place]
        text.set(transform=shifts[place], horizontalalignment=across, verticalalignment=up)
        axes.add_artist(text)
        if abs(y) > 3:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0}
            axes.annotate("", tuple(points[row]), (x, y), textcoords="offset points", arrowprops=line)
