"""How many windows may be trained at once from the same stale weights: by warps, or in one SGD batch.

A row's load is the rate times the examples that step it before any of them sees the others' steps.
Too high a load overshoots, and training diverges.
"""

import numpy as np

from w2v_paddle.data.stream import Stream

BUSIEST_LOAD = 9.6  # a few frequent rows bear this much, since the steps on them mostly cancel
TYPICAL_LOAD = 1.0


def output_loads(stream: Stream, lr: float) -> np.ndarray:
    """What one window puts on each output row, on average."""
    return lr * stream.mean_context * stream.output_shares


def input_loads(stream: Stream, lr: float) -> np.ndarray:
    return 2 * lr * np.append(stream.mean_context * stream.word_shares, stream.document_sizes / stream.words)


def windows_at_once(stream: Stream, lr: float) -> float:
    """The limit that the typical row sets: half of all steps go to rows that are less busy."""
    loads = np.sort(output_loads(stream, lr))
    return TYPICAL_LOAD / loads[np.searchsorted(np.cumsum(loads), loads.sum() / 2)]


def paces(loads: np.ndarray) -> np.ndarray:
    """The share of its steps that each row can take."""
    return BUSIEST_LOAD / np.maximum(loads, BUSIEST_LOAD)
