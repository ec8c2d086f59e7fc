"""The paddle engine: batches through a Layer, stepped by autograd and one of Paddle's optimisers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_float
from typing import Any

import numpy as np

from w2v_paddle.data.batches import (
    Batch,
    Cells,
    Triples,
    cell_batches,
    chunks_to_shuffle,
    triple_batches,
    window_batches,
)
from w2v_paddle.data.order import Leg
from w2v_paddle.engines.base import INPUTS, Job, Progress, Weights
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.errors import import_paddle
from w2v_paddle.models import LAYERS, WordModel

paddle = import_paddle()


def as_array(tensor: Any) -> np.ndarray:
    """A view of a tensor on the CPU, or a copy of one on the GPU."""
    return np.from_dlpack(tensor.detach()) if tensor.place.is_cpu_place() else tensor.numpy()


class AutogradEngine:
    workers = 1

    def __init__(self, job: Job) -> None:
        self.job, self.config = job, job.config
        paddle.set_device(self.config.device)
        if self.config.device == "gpu":  # a dense gradient may be as large as the tables
            check_fit(
                job, 2 * table_bytes(job), paddle.device.cuda.get_device_properties().total_memory, "the GPU"
            )
        sizes = len(job.corpus.vocabulary), job.shapes[INPUTS][0]
        self.layer = job.layer or LAYERS[self.config.model].for_settings(*sizes, self.config, job.bags)
        self.layer.to(self.config.device)
        self.batch_size = self.config.batch_size or 1
        self.optimizer = self._make_optimizer()
        if isinstance(self.layer, WordModel):
            self.was_sparse, self.layer.sparse = self.layer.sparse, True
        if job.frozen is not None:
            self.layer.trainable_rows = paddle.to_tensor(~job.frozen[:, None], "float32")

    def _make_optimizer(self) -> Any:
        options = {"learning_rate": 0.0, "parameters": self.layer.parameters()}
        if self.config.model == "glove":
            return self.layer.adagrad(self.job.lr)
        if self.config.optimizer == "adam":  # lazy: only the rows in the batch move
            return paddle.optimizer.Adam(lazy_mode=True, **options)
        if self.config.optimizer == "adagrad":
            return paddle.optimizer.Adagrad(
                initial_accumulator_value=self.config.initial_accumulator, **options
            )
        return paddle.optimizer.SGD(**options)

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        parameters = self.layer.state_dict()
        for name, table in weights:
            parameters[name].set_value(np.array(table))
        if optimizer:
            # Paddle makes its state at the first step, under names that differ from process to process.
            paddle.add_n([parameter.sum() for parameter in self.layer.parameters()]).backward()
            self._step(0)
            for index, tensor in enumerate(self.optimizer.state_dict().values()):
                tensor.set_value(np.array(optimizer[str(index)]))

    def weights(self) -> Weights:
        return {name: as_array(tensor) for name, tensor in self.layer.state_dict().items()}

    @contextmanager
    def editing(self, name: str, rows: int) -> Iterator[np.ndarray]:
        tensor = self.layer.state_dict()[name]
        table = as_array(tensor)
        # Through its address, since an older NumPy makes such a view read-only.
        yield np.ctypeslib.as_array(table.ctypes.data_as(POINTER(c_float)), table.shape)
        if not tensor.place.is_cpu_place():
            tensor.set_value(table)

    def finish(self) -> Weights:
        if isinstance(self.layer, WordModel):
            self.layer.sparse, self.layer.trainable_rows = self.was_sparse, None
        return {name: tensor.numpy() for name, tensor in self.layer.state_dict().items()}

    def optimizer_state(self) -> Weights:
        return {
            str(index): tensor.numpy() for index, tensor in enumerate(self.optimizer.state_dict().values())
        }

    def leg_size(self, steps_wanted: int) -> int:
        return chunks_to_shuffle(self.job.stream, self.batch_size)

    def _batches(self, leg: Leg) -> Sequence[Batch]:
        if self.config.model == "glove":
            return cell_batches(leg, self.batch_size)
        make = window_batches if self.config.batch_of == "windows" else triple_batches
        return make(self.job.stream, leg, self.batch_size)

    def _forward(self, batch: Batch) -> tuple[Any, int]:
        """The mean loss, and the number of examples."""
        if isinstance(batch, Cells):
            return self.layer(*map(paddle.to_tensor, batch)), batch.word.size
        if isinstance(batch, Triples):
            return self.layer(*map(paddle.to_tensor, batch))[1], batch.label.size
        shared = [batch.noise, self.job.stream.noise_shares[batch.noise].astype(np.float32)]
        loss = self.layer.window_loss(
            *map(paddle.to_tensor, [*batch[:4], *(shared if batch.noise.size else [])])
        )
        predictions = len(batch.context) if self.config.averages_inputs else batch.context.size
        return loss, predictions * self.job.examples_per_prediction

    def _step(self, rate: float) -> None:
        self.optimizer.set_lr(rate)
        self.optimizer.step()
        self.optimizer.clear_grad(set_to_zero=False)

    def train(self, leg: Leg, rates: np.ndarray, skip: int) -> Iterator[Progress]:
        batches = self._batches(leg)
        self.layer.train()
        for index in range(skip, len(batches)):
            loss, examples = self._forward(batches[index])
            # The sum, not the mean: with SGD `lr` is the step per example, and a short batch counts for less.
            (loss * examples).backward()
            self._step(float(rates[index * rates.size // len(batches)]))
            yield Progress(loss.item() * examples, examples, 1, (index + 1) / len(batches))

    def measure(self, leg: Leg) -> Iterator[Progress]:
        self.layer.eval()
        for batch in self._batches(leg):
            with paddle.no_grad():
                loss, examples = self._forward(batch)
            yield Progress(loss.item() * examples, examples, 0, 0)
