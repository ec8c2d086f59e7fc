"""Walker's alias method, which draws a noise word in constant time."""

import numpy as np

from w2v_paddle.data.sampling import as_threshold
from w2v_paddle.jit import kernel


@kernel
def _level(mass: np.ndarray, alias: np.ndarray, waiting: np.ndarray, poor: int) -> None:
    """`waiting` is two stacks, back to back: `poor` words whose mass is under one, and then the others."""
    rich = poor
    while poor and rich < waiting.size:
        taker, giver = waiting[poor - 1], waiting[rich]
        alias[taker] = giver
        mass[giver] -= 1 - mass[taker]
        if mass[giver] < 1:
            waiting[poor - 1], rich = giver, rich + 1
        else:
            poor -= 1


def alias_table(probabilities: np.ndarray) -> np.ndarray:
    """Draw a row evenly; keep its index up to its threshold, else take its alias."""
    mass, alias = probabilities * probabilities.size, np.arange(probabilities.size, dtype=np.uint32)
    poor, rich = np.flatnonzero(mass < 1), np.flatnonzero(mass >= 1)
    _level(mass, alias, np.append(poor, rich[::-1]), poor.size)
    return np.column_stack([as_threshold(mass), alias])
