"""What the word2vec kernels are given: the shared tables, the recipe, and each worker's scratch space."""

from typing import NamedTuple

import numpy as np

BLOCK = 6  # outputs scored together: a centre and five negatives, and all that AVX2's registers hold
TILE = 16  # most inputs stepped together; many more, all from one stale output row, would overshoot


class Tables(NamedTuple):
    embedding: np.ndarray
    embedding_out: np.ndarray
    positions: np.ndarray
    pace: np.ndarray  # the share of its step that each input row takes: less if contested, none if frozen
    pace_out: np.ndarray
    position_pace: np.float32
    bag_starts: np.ndarray  # with subwords, word w is the mean of bag_rows[bag_starts[w] : bag_starts[w + 1]]
    bag_rows: np.ndarray


class Recipe(NamedTuple):
    """A constant of each kernel, so that the branches for other models drop out."""

    cbow: bool
    subwords: bool
    position_weights: bool
    in_place: bool  # a tile may step its inputs itself, as no further block, mean or pace lies between
    steps_outputs: bool = True  # all but doc2vec's inference


class Desk(NamedTuple):
    """One worker's scratch space."""

    kept: np.ndarray
    spans: np.ndarray  # for each window that is planned ahead: its first and last slot, ...
    outputs: np.ndarray  # ... and what it is scored against
    signs: np.ndarray
    inputs: np.ndarray
    errors: np.ndarray  # label minus prediction, times the rate, for each input and output of a block
    steps: np.ndarray  # the step of each input, where the tile does not take it in place
    mean: np.ndarray  # CBOW's one input
    staged: np.ndarray  # working copies: a ring of words made from their subwords, then the position weights
    staged_from: np.ndarray  # the same rows as they were when staged
    hot: int  # rows below this have a private copy, ...
    shift: int  # ... this many rows further down the table


def place_in_plans(desk: Desk, centre: int) -> int:
    """A window's row of `spans`, `outputs` and `signs`. Their length is a power of two."""
    return centre & (desk.outputs.shape[0] - 1)


def ring_size(window: int) -> int:
    """A power of two, so that a slot's place in the ring is a mask away."""
    return 1 << (2 * window).bit_length()
