"""The Layer that fits a head, on the CPU or a GPU."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.console import progress
from w2v_paddle.engines.choice import choose_engine
from w2v_paddle.errors import import_paddle
from w2v_paddle.jit import kernel
from w2v_paddle.tasks.head import Features, Head, dense_logits

paddle = import_paddle()
nn = paddle.nn


@dataclass(frozen=True)
class Recipe:
    epochs: int
    least_steps: int  # a small file needs more epochs
    batch_size: int
    lr: float  # of SGD, for each example. Adaptive steps would trust a rare word as much as a frequent one
    dense_spread: float  # the standard deviation that dense features are scaled to
    least_spread: float  # a feature that varies less than this is scaled as if it did not
    hidden: int = 0  # units between the dense features and the logits; they are stepped by Adam
    hidden_lr: float = 0.005
    bias: float = 0.0
    margin: float = 0.0  # a right answer must clear this before its loss fades
    balance: float = 0.0  # an output's positive rows weigh the odds against them to this power


def use_device(device: str, seed: int) -> None:
    paddle.set_device(choose_engine(configure(engine="paddle", device=device, seed=seed)).device)


# A row has a few hundred words of many thousands. These two loops take that several times faster than
# Paddle's dense products, so the words' weights stay on the host, and the Layer is given their sums.
@kernel
def _add_up(weights: np.ndarray, sparse: tuple[np.ndarray, ...], rows: np.ndarray) -> np.ndarray:
    starts, columns, values = sparse
    sums = np.zeros((rows.size, weights.shape[1]), np.float32)
    for place, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            column, value = np.uint64(columns[entry]), values[entry]
            for output in range(weights.shape[1]):
                sums[place, output] += value * weights[column, output]
    return sums


@kernel
def _step(weights: np.ndarray, sparse: tuple[np.ndarray, ...], rows: np.ndarray, steps: np.ndarray) -> None:
    starts, columns, values = sparse
    for place, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            column, value = np.uint64(columns[entry]), values[entry]
            for output in range(weights.shape[1]):
                weights[column, output] -= value * steps[place, output]


class HeadLayer(nn.Layer):  # type: ignore[name-defined]
    """One sigmoid and its cross-entropy for each column of `labels`."""

    def __init__(self, dense: np.ndarray, labels: np.ndarray, recipe: Recipe) -> None:
        super().__init__()
        width, outputs = dense.shape[1], labels.shape[1]
        fixed = {
            "centre": dense.mean(axis=0),
            "scale": recipe.dense_spread / np.maximum(dense.std(axis=0), recipe.least_spread),
            "bias": np.full(outputs, recipe.bias),
        }
        for name, values in fixed.items():
            self.register_buffer(name, paddle.to_tensor(values, "float32"))
        if recipe.hidden:
            layers = {"0": nn.Linear(width, recipe.hidden), "2": nn.Linear(recipe.hidden, outputs)}
            self.vectors = nn.LayerDict(layers)
        else:
            self.vectors = nn.Linear(width, outputs, nn.initializer.Constant(0), bias_attr=False)
        odds = (1 + (~labels).sum(axis=0)) / (1 + labels.sum(axis=0))
        self.extra_weight, self.margin = (odds**recipe.balance - 1).astype(np.float32), recipe.margin

    def forward(self, word_logits: Any, dense: Any) -> Any:
        return word_logits + dense_logits(dense, self.state_dict(), paddle.erf)

    def loss(self, logits: Any, target: np.ndarray) -> Any:
        handicap, weight = self.margin * (2 * target - 1), 1 + target * self.extra_weight
        return nn.functional.binary_cross_entropy_with_logits(
            logits - paddle.to_tensor(handicap), paddle.to_tensor(target), paddle.to_tensor(weight), "sum"
        )


def fit_head(features: Features, labels: np.ndarray, rows: np.ndarray, recipe: Recipe, seed: int) -> Head:
    """Learn from these rows of `features` and `labels`."""
    paddle.seed(seed)
    random = np.random.default_rng(seed)
    layer = HeadLayer(features.dense[rows], labels[rows], recipe)
    words = np.zeros((features.sparse.shape[1], labels.shape[1]), np.float32)
    # One index type, or the kernels would be compiled for each.
    sparse = features.sparse.indptr.astype(int), features.sparse.indices.astype(int), features.sparse.data
    kind, lr = (
        (paddle.optimizer.Adam, recipe.hidden_lr) if recipe.hidden else (paddle.optimizer.SGD, recipe.lr)
    )
    optimizer = kind(parameters=layer.parameters())

    batches = math.ceil(rows.size / recipe.batch_size)
    epochs = max(recipe.epochs, math.ceil(recipe.least_steps / batches))
    order = (batch for _ in range(epochs) for batch in np.array_split(random.permutation(rows), batches))
    with progress("Fitting the head", epochs * batches, "batches") as show:
        for done, batch in enumerate(order):
            left = 1 - done / (epochs * batches)
            word_logits = paddle.to_tensor(_add_up(words, sparse, batch), stop_gradient=False)
            logits = layer(word_logits, paddle.to_tensor(features.dense[batch]))
            layer.loss(logits, labels[batch].astype(np.float32)).backward()
            _step(words, sparse, batch, recipe.lr * left * word_logits.grad.numpy())
            optimizer.set_lr(lr * left)
            optimizer.step()
            optimizer.clear_grad(set_to_zero=False)
            show(done + 1)
    weights = {"words.weight": words} | {name: value.numpy() for name, value in layer.state_dict().items()}
    sizes = {"sparse": len(words), "dense": features.dense.shape[1], "outputs": labels.shape[1]}
    return Head(sizes | {"hidden": recipe.hidden}, weights)
