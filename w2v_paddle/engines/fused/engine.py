"""What the fused engine does alike for every model and on both devices."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from w2v_paddle.data.order import Leg
from w2v_paddle.engines.base import Job, Progress, Weights
from w2v_paddle.engines.fused.device import Chunks, Workers
from w2v_paddle.engines.fused.simd import CACHE_LINE


def padded_table(rows: int, dim: int) -> np.ndarray:
    """Zeros, with each row a whole number of cache lines and starting on one."""
    width = -(-dim // CACHE_LINE) * CACHE_LINE
    flat = np.zeros(rows * width + CACHE_LINE, np.float32)
    return flat[-flat.ctypes.data % (4 * CACHE_LINE) // 4 :][: rows * width].reshape(rows, width)


def padded_copy(table: np.ndarray, rows: int | None = None) -> np.ndarray:
    padded = padded_table(rows or len(table), table.shape[1])
    padded[: len(table), : table.shape[1]] = table
    return padded


def _without_padding(table: np.ndarray, dim: int) -> np.ndarray:
    """Closes the rows up in the table's own memory: there may be no room for a copy."""
    packed = table.reshape(-1)[: len(table) * dim].reshape(-1, dim)
    for first in range(0, len(table), 4096):
        packed[first : first + 4096] = table[first : first + 4096, :dim]
    return packed


class FusedEngine:
    """A model's `load` fills `tables` and `shared`; its device supplies `kernel` and `desks`."""

    tables: dict[str, Any]  # padded, on the device, under the Layer's parameter names
    shared: tuple[Any, ...]  # what every worker is given
    kernel: Any
    desks: Any
    work_in_a_chunk: float

    def __init__(self, job: Job, crew: Workers) -> None:
        self.job, self.crew, self.workers = job, crew, crew.count

    def leg_size(self, steps_wanted: int) -> int:
        size = self.crew.work_between_pauses / (self.work_in_a_chunk * max(self.job.config.dim, 100) / 100)
        return min(steps_wanted, max(self.workers, int(size)))

    def train(self, leg: Leg, rates: np.ndarray, skip: int) -> Iterator[Progress]:
        chunks = Chunks(leg.items, leg.seed, leg.starts, self.job.stream.document_rows(leg), rates)
        loss, predictions = self.crew.run(self.kernel, self.shared, self.desks, chunks)
        self.after_leg()
        yield Progress(loss, predictions * self.job.examples_per_prediction, leg.starts.size, 1)

    def after_leg(self) -> None:
        pass

    def measure(self, leg: Leg) -> Iterator[Progress]:
        return self.train(leg, np.zeros(leg.starts.size, np.float32), 0)

    def weights(self) -> Weights:
        shapes = self.job.shapes.items()
        return {name: self.crew.to_host(self.tables[name])[:rows, :dim] for name, (rows, dim) in shapes}

    @contextmanager
    def editing(self, name: str, rows: int) -> Iterator[np.ndarray]:
        part = self.tables[name][:rows]
        yield (table := self.crew.to_host(part))
        if table is not part:
            part.copy_to_device(table)

    def finish(self) -> Weights:
        shapes = self.job.shapes.items()
        return {
            name: _without_padding(self.crew.to_host(self.tables[name])[:rows], dim)
            for name, (rows, dim) in shapes
        }

    def optimizer_state(self) -> Weights:
        return {}
