"""How many windows may be trained at once from the same stale weights: by warps, or in one SGD batch.

A row's load is the rate times the examples that step it before any of them sees the others' steps.
Too high a load overshoots, and training diverges.
"""

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.base import BIASES, INPUTS, OUTPUTS, Job

BUSIEST_LOAD = 9.6  # a few frequent rows bear this much, since the steps on them mostly cancel
TYPICAL_LOAD = 1.0


def output_loads(stream: Stream, lr: float) -> np.ndarray:
    """What one window puts on each output row, on average."""
    return lr * stream.mean_context * stream.output_shares


def input_loads(job: Job) -> np.ndarray:
    stream, bags = job.stream, job.bags
    loads = (
        2 * job.lr * np.append(stream.mean_context * stream.word_shares, stream.document_sizes / stream.words)
    )
    return np.bincount(bags.rows, np.repeat(loads, np.diff(bags.starts)), bags.table_rows) if bags else loads


def loads_of_a_chunk(job: Job) -> dict[str, np.ndarray]:
    """On each row of the tables that have a row for each word."""
    if job.config.model == "glove":
        words, weights = job.items[:: 1 + len(job.items) // 10**6, [0, 3]].T
        shares = np.bincount(words.astype(int), weights, len(job.corpus.vocabulary)) / words.size
        return dict.fromkeys(job.shapes, job.lr * CHUNK * shares)
    windows = job.stream.windows_per_chunk
    outputs = windows * output_loads(job.stream, job.lr)
    return {INPUTS: windows * input_loads(job), OUTPUTS: outputs, BIASES: outputs}


def windows_at_once(stream: Stream, lr: float) -> float:
    """The limit that the typical row sets: half of all steps go to rows that are less busy."""
    loads = np.sort(output_loads(stream, lr))
    return TYPICAL_LOAD / loads[np.searchsorted(np.cumsum(loads), loads.sum() / 2)]


def paces(loads: np.ndarray) -> np.ndarray:
    """The share of its steps that each row can take."""
    return BUSIEST_LOAD / np.maximum(loads, BUSIEST_LOAD)
