"""The Huffman tree of hierarchical softmax."""

from typing import NamedTuple

import numpy as np


class Paths(NamedTuple):
    """Each word's way from its leaf up to the root. Node 0 is the root, and later nodes are visited less."""

    nodes: np.ndarray  # int32 (words, longest path); a shorter path is padded with its first node
    signs: np.ndarray  # int8, the same shape: +1 or -1 for the branch, 0 for padding


def huffman_paths(weights: np.ndarray) -> Paths:
    words = weights.size
    by_weight = np.argsort(weights, kind="stable")
    # Two queues in one list, each of rising weight: the leaves, then the nodes as they are made.
    mass = weights[by_weight].tolist() + [np.inf] * (words - 1)
    parent, branch = [0] * len(mass), [0] * len(mass)
    leaf, node = 0, words
    for made in range(words, len(mass)):
        total = 0
        for sign in (1, -1):
            if leaf < words and mass[leaf] <= mass[node]:
                lightest, leaf = leaf, leaf + 1
            else:
                lightest, node = node, node + 1
            parent[lightest], branch[lightest] = made, sign
            total += mass[lightest]
        mass[made] = total

    root = parent[-1] = len(mass) - 1
    parents, branches = np.array(parent, np.int32), np.array(branch, np.int8)
    at = np.argsort(by_weight).astype(np.int32)
    padding = root - parents[at]
    nodes, signs = [], []
    while (at != root).any():
        nodes.append(np.where(at == root, padding, root - parents[at]))
        signs.append(branches[at])
        at = parents[at]
    return Paths(np.column_stack(nodes), np.column_stack(signs))
