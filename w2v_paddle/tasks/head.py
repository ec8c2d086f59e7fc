"""The Layer that both tasks train, and how it is fitted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from w2v_paddle.console import progress
from w2v_paddle.errors import import_paddle

paddle = import_paddle()
nn = paddle.nn

_ROWS_SCORED_AT_ONCE = 64
_LEAST_STEPS = 100  # a small file needs more epochs
_LEAST_SPREAD = 0.01  # a feature that hardly varies in training must not be blown up later


@dataclass(frozen=True, eq=False)
class Features:
    sparse: csr_array  # which words there are
    dense: np.ndarray  # what the vectors say

    @classmethod
    def joined(cls, parts: Iterable["Features"]) -> "Features":
        sparse, dense = zip(*((part.sparse, part.dense) for part in parts), strict=True)
        return cls(csr_array(vstack(sparse), dtype=np.float32), np.vstack(dense, dtype=np.float32))

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Any) -> "Features":
        return Features(self.sparse[rows], self.dense[rows])

    def tensors(self) -> list[Any]:
        """The sparse columns that these rows use, their values as a small block, and the dense part."""
        used, places = np.unique(np.append(0, self.sparse.indices), return_inverse=True)  # never none
        block = csr_array((self.sparse.data, places[1:], self.sparse.indptr), (len(self), used.size))
        return list(map(paddle.to_tensor, (used.astype(np.int64), block.toarray(), self.dense)))


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    lr: float  # of SGD, for each example
    dropout: float
    hidden: int = 0  # units between the dense features and the logits; they are stepped by Adam
    hidden_lr: float = 0.003
    dense_spread: float = 1.0  # the standard deviation that dense features are scaled to
    first_bias: float = 0.0
    margin: float = 0.0  # a right answer must clear this before its loss fades
    balance: float = 0.0  # an output's positive rows weigh the odds against them to this power


class Head(nn.Layer):  # type: ignore[name-defined]
    """A logit for each output: linear in the sparse features, plus a function of the dense ones."""

    def __init__(self, sparse: int, dense: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.sizes = {"sparse": sparse, "dense": dense, "hidden": hidden, "outputs": outputs}
        self.register_buffer("centre", paddle.zeros([dense]))
        self.register_buffer("scale", paddle.ones([dense]))
        zero = nn.initializer.Constant(0)
        self.words = nn.Embedding(sparse, outputs, sparse=True, weight_attr=zero)
        # Every row of a batch pulls on the bias, so it takes smaller steps.
        self.bias = self.create_parameter([outputs], paddle.ParamAttr(learning_rate=0.01), is_bias=True)
        if hidden:
            self.vectors = nn.Sequential(nn.Linear(dense, hidden), nn.GELU(), nn.Linear(hidden, outputs))
        else:
            self.vectors = nn.Linear(dense, outputs, weight_attr=zero, bias_attr=False)

    def forward(self, columns: Any, block: Any, dense: Any, dropout: float = 0.0) -> Any:
        dense = nn.functional.dropout((dense - self.centre) * self.scale, dropout)
        return block @ self.words(columns) + self.vectors(dense) + self.bias

    def logits(self, features: Features) -> np.ndarray:
        starts = range(0, len(features), _ROWS_SCORED_AT_ONCE)
        batches = (features[start : start + _ROWS_SCORED_AT_ONCE] for start in starts)
        with paddle.no_grad():
            return np.vstack([self(*batch.tensors()).numpy() for batch in batches])


def _start(features: Features, outputs: int, recipe: Recipe) -> Head:
    head = Head(features.sparse.shape[1], features.dense.shape[1], recipe.hidden, outputs)
    head.centre.set_value(features.dense.mean(axis=0))
    head.scale.set_value(recipe.dense_spread / np.maximum(features.dense.std(axis=0), _LEAST_SPREAD))
    head.bias.set_value(np.full(outputs, recipe.first_bias, np.float32))
    return head


def _optimizers(head: Head, recipe: Recipe) -> dict[Any, float]:
    """Each with its first rate. Adaptive steps would trust a rare word as much as a frequent one."""
    if not recipe.hidden:
        return {paddle.optimizer.SGD(parameters=head.parameters()): recipe.lr}
    return {
        paddle.optimizer.SGD(parameters=[head.words.weight, head.bias]): recipe.lr,
        paddle.optimizer.Adam(parameters=head.vectors.parameters()): recipe.hidden_lr,
    }


def fit_head(features: Features, labels: np.ndarray, recipe: Recipe, seed: int) -> Head:
    """One sigmoid and its cross-entropy for each column of `labels`."""
    paddle.seed(seed)
    random = np.random.default_rng(seed)
    head = _start(features, labels.shape[1], recipe)
    optimizers = _optimizers(head, recipe)
    odds = (1 + (~labels).sum(axis=0)) / (1 + labels.sum(axis=0))
    extra_weight = paddle.to_tensor(odds**recipe.balance - 1, "float32")
    batches = math.ceil(len(labels) / recipe.batch_size)
    epochs = max(recipe.epochs, math.ceil(_LEAST_STEPS / batches))
    with progress("Fitting the head", epochs * len(labels), "rows") as show:
        for epoch in range(epochs):
            for optimizer, lr in optimizers.items():
                optimizer.set_lr(lr * (1 - epoch / epochs))
            for rows in np.array_split(random.permutation(len(labels)), batches):
                batch, target = features[rows], paddle.to_tensor(labels[rows].astype(np.float32))
                batch.sparse.data *= (random.random(batch.sparse.nnz) >= recipe.dropout) / (
                    1 - recipe.dropout
                )
                logits = head(*batch.tensors(), recipe.dropout) - recipe.margin * (2 * target - 1)
                weight = 1 + target * extra_weight
                nn.functional.binary_cross_entropy_with_logits(logits, target, weight, "sum").backward()
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.clear_grad(set_to_zero=False)
            show((epoch + 1) * len(labels))
    return head
