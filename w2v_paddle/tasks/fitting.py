"""The Layer that fits a head, on the CPU or a GPU."""

import math
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.console import progress
from w2v_paddle.engines.choice import choose_engine
from w2v_paddle.errors import import_paddle
from w2v_paddle.tasks.head import Features, Head, dense_logits, scaled
from w2v_paddle.tasks.recipe import Recipe
from w2v_paddle.tasks.word_weights import WordWeights

paddle = import_paddle()
nn = paddle.nn


def use_device(device: str) -> None:
    paddle.set_device(choose_engine(configure(engine="paddle", device=device)).device)


def _linear(inputs: int, outputs: int, random: np.random.Generator) -> Any:
    """Glorot's start, but not from Paddle's generator, which all threads share."""
    weights = random.uniform(-1, 1, (inputs, outputs)) * math.sqrt(6 / (inputs + outputs))
    return nn.Linear(inputs, outputs, nn.initializer.Assign(weights.astype(np.float32)))


class HeadLayer(nn.Layer):  # type: ignore[name-defined]
    """One sigmoid and its cross-entropy for each column of `labels`."""

    def __init__(self, width: int, labels: np.ndarray, recipe: Recipe, random: np.random.Generator) -> None:
        super().__init__()
        outputs = labels.shape[1]
        self.register_buffer("bias", paddle.full([outputs], recipe.bias, "float32"))
        if recipe.hidden:
            hidden, last = _linear(width, recipe.hidden, random), _linear(recipe.hidden, outputs, random)
            self.vectors = nn.LayerDict({"0": hidden, "2": last})
        else:
            self.vectors = nn.Linear(width, outputs, nn.initializer.Constant(0), bias_attr=False)
        odds = (1 + (~labels).sum(axis=0)) / (1 + labels.sum(axis=0))
        self.extra_weight, self.margin = (odds**recipe.balance - 1).astype(np.float32), recipe.margin
        self.tensors = dict(self.state_dict())

    def forward(self, word_logits: Any, dense: Any) -> Any:
        return word_logits + dense_logits(dense, self.tensors, nn.functional.gelu)

    def loss(self, logits: Any, target: np.ndarray) -> Any:
        handicap, weight = self.margin * (2 * target - 1), 1 + target * self.extra_weight
        return nn.functional.binary_cross_entropy_with_logits(
            logits - paddle.to_tensor(handicap), paddle.to_tensor(target), paddle.to_tensor(weight), "sum"
        )


def _scaling(dense: np.ndarray, recipe: Recipe) -> dict[str, np.ndarray]:
    spreads = np.maximum(dense.std(axis=0), recipe.least_spread)
    return {"centre": dense.mean(axis=0), "scale": recipe.dense_spread / spreads}


def fit_head(features: Features, labels: np.ndarray, rows: np.ndarray, recipe: Recipe, seed: int) -> Head:
    """Learn from these rows of `features` and `labels`."""
    random = np.random.default_rng(seed)
    layer = HeadLayer(features.dense.shape[1], labels[rows], recipe, random)
    scaling = _scaling(features.dense[rows], recipe)
    words = WordWeights(features.sparse, labels.shape[1])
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
            word_logits = paddle.to_tensor(words.sums(batch), stop_gradient=False)
            logits = layer(word_logits, paddle.to_tensor(scaled(features.dense[batch], scaling)))
            layer.loss(logits, labels[batch].astype(np.float32)).backward()
            words.step(batch, -recipe.lr * left * word_logits.grad.numpy())
            optimizer.set_lr(lr * left)
            optimizer.step()
            optimizer.clear_grad(set_to_zero=False)
            show(done + 1)
    weights = {name: value.numpy() for name, value in layer.tensors.items()}
    sizes = {"sparse": features.sparse.shape[1], "dense": features.dense.shape[1], "outputs": labels.shape[1]}
    return Head(sizes | {"hidden": recipe.hidden}, {"words.weight": words.matrix} | scaling | weights)
