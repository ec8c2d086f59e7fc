"""The Huffman tree of hierarchical softmax."""

from typing import NamedTuple

import numpy as np

from w2v_paddle.jit import kernel


class Paths(NamedTuple):
    """Each word's way from its leaf up to the root. Node 0 is the root, and later nodes are visited less."""

    nodes: np.ndarray  # int32 (words, longest path); a shorter path is padded with its first node
    signs: np.ndarray  # int8, the same shape: +1 or -1 for the branch, 0 for padding


@kernel
def _join_lightest(mass: np.ndarray, parents: np.ndarray, branches: np.ndarray, words: int) -> None:
    """`mass` is two queues, each of rising weight: the leaves, and then the nodes as they are made."""
    leaf, node = 0, words
    for made in range(words, mass.size):
        total = 0.0
        for sign in (1, -1):
            if leaf < words and mass[leaf] <= mass[node]:
                lightest, leaf = leaf, leaf + 1
            else:
                lightest, node = node, node + 1
            parents[lightest], branches[lightest] = made, sign
            total += mass[lightest]
        mass[made] = total


def huffman_paths(weights: np.ndarray) -> Paths:
    by_weight = np.argsort(weights, kind="stable")
    mass = np.append(weights[by_weight], np.full(weights.size - 1, np.inf))
    root = mass.size - 1
    parents, branches = np.full(mass.size, root, np.int32), np.zeros(mass.size, np.int8)
    _join_lightest(mass, parents, branches, weights.size)
    at = np.argsort(by_weight).astype(np.int32)
    padding = root - parents[at]
    nodes, signs = [], []
    while (at != root).any():
        nodes.append(np.where(at == root, padding, root - parents[at]))
        signs.append(branches[at])
        at = parents[at]
    return Paths(np.column_stack(nodes), np.column_stack(signs))
