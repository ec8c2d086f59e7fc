"""GloVe's step, with the AdaGrad of Stanford's tool, for either device.

That AdaGrad is not the textbook's. Sums of squares start at 1 and grow after the step; a vector's gradient
is clipped and multiplied by the rate before it is squared; and the biases take no rate at all.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.engines.base import BIASES, BIASES_OUT, INPUTS, OUTPUTS, Job, Weights
from w2v_paddle.engines.fused.device import Device, Workers
from w2v_paddle.engines.fused.engine import FusedEngine, padded_copy

CLIP = 100


class Side(NamedTuple):
    """The words' parameters, or the contexts'."""

    vectors: np.ndarray
    squares: np.ndarray  # of their gradients so far, summed
    biases: np.ndarray
    bias_squares: np.ndarray


def make_step(device: Device) -> Callable[..., tuple[np.float32, int]]:
    compiled, _, lane, _, sync = device.team
    width, ahead, fetch = device.width, 3 * device.ahead, device.fetch  # a cell is quicker than a window
    columns, splat, load = device.columns, device.splat, device.load
    add, add_number = device.add, device.add_number
    total, maximum, inverse_root = device.total, device.maximum, device.inverse_root
    one = np.float32(1)

    @compiled
    def step_vector(side: Side, row: int, d: int, gradient: Any, lr: np.float32) -> None:
        limit = splat(-CLIP)
        descent = maximum(limit, splat(0) - maximum(limit, gradient)) * lr
        add(side.vectors, row, d, descent * inverse_root(load(side.squares, row, d) + one))
        add(side.squares, row, d, descent * descent)

    @compiled
    def step_bias(side: Side, row: int, gradient: np.float32) -> None:
        add_number(side.biases, row, -gradient / np.float32(math.sqrt(side.bias_squares[row, 0] + one)))
        add_number(side.bias_squares, row, gradient * gradient)

    @compiled
    def train_chunk(
        sides: tuple[Side, Side],
        desk: Any,
        cells: np.ndarray,
        seed: int,
        start: int,
        document: int,
        lr: np.float32,
    ) -> tuple[np.float32, int]:
        words, contexts = sides
        loss, stop = np.float32(0), min(start + CHUNK, cells.shape[0])
        for cell in range(start, stop):
            word, context = np.uint32(cells[cell, 0]), np.uint32(cells[cell, 1])
            upcoming, products = np.uint32(cells[min(cell + ahead, stop - 1), 1]), splat(0)
            fetch(contexts.biases, upcoming, 0)
            fetch(contexts.bias_squares, upcoming, 0)
            for d in range(0, columns(words.vectors), width):
                fetch(contexts.vectors, upcoming, d)
                fetch(contexts.squares, upcoming, d)
                products += load(words.vectors, word, d) * load(contexts.vectors, context, d)
            miss = words.biases[word, 0] + contexts.biases[context, 0] - cells[cell, 2]
            miss += total(products)  # which also holds the lanes together until all have read the biases
            error = cells[cell, 3] * miss
            loss += error * miss
            if lr > 0:
                for d in range(0, columns(words.vectors), width):
                    x, y = load(words.vectors, word, d), load(contexts.vectors, context, d)
                    step_vector(words, word, d, y * error, lr)
                    step_vector(contexts, context, d, x * error, lr)
                if lane() == 0:
                    step_bias(words, word, error)
                    step_bias(contexts, context, error)
            sync()
        return loss * np.float32(0.5 if lane() == 0 else 0), stop - start

    return train_chunk


class FusedGlove(FusedEngine):
    work_in_a_chunk = 6 * CHUNK

    def __init__(self, job: Job, crew: Workers, kernel: Any, desks: Any) -> None:
        super().__init__(job, crew)
        self.kernel, self.desks = kernel, desks

    def _place(self, table: np.ndarray, name: str) -> Any:
        return self.crew.place(padded_copy(table) if name in (INPUTS, OUTPUTS) else np.array(table))

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        self.tables = {name: self._place(table, name) for name, table in weights}
        self.squares = {
            name: self._place(optimizer.get(name, np.zeros(shape, np.float32)), name)
            for name, shape in self.job.shapes.items()
        }
        self.shared = tuple(
            Side(self.tables[vectors], self.squares[vectors], self.tables[biases], self.squares[biases])
            for vectors, biases in ((INPUTS, BIASES), (OUTPUTS, BIASES_OUT))
        )

    def optimizer_state(self) -> Weights:
        return {
            name: self.crew.to_host(self.squares[name])[:, :dim] for name, (_, dim) in self.job.shapes.items()
        }
