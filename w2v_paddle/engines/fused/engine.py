"""What the fused engine does alike on both devices."""

from collections.abc import Iterator

import numpy as np

from w2v_paddle.config import POSITION_RATE
from w2v_paddle.data.order import Leg
from w2v_paddle.engines.base import INPUTS, OUTPUTS, POSITIONS, Job, Progress, Weights
from w2v_paddle.engines.fused.step import BLOCK, TILE, Recipe, Tables, ring_size

LINE = 16  # floats in a cache line


def padded_table(rows: int, dim: int) -> np.ndarray:
    """Zeros, with each row a whole number of cache lines and starting on one."""
    width = -(-dim // LINE) * LINE
    flat = np.zeros(rows * width + LINE, np.float32)
    return flat[-flat.ctypes.data % (4 * LINE) // 4 :][: rows * width].reshape(rows, width)


def _without_padding(table: np.ndarray, dim: int) -> np.ndarray:
    """Closes the rows up in the table's own memory: there may be no room for a copy."""
    packed = table.reshape(-1)[: len(table) * dim].reshape(-1, dim)
    for first in range(0, len(table), 4096):
        packed[first : first + 4096] = table[first : first + 4096, :dim]
    return packed


class FusedEngine:
    """A device supplies `load`, `run` and `to_host`, and says how much it does between pauses."""

    pairs_between_pauses: float  # (input, output) pairs of 100 dimensions
    tables: Tables

    def __init__(self, job: Job, workers: int, tile_keeps_pace: bool) -> None:
        """`tile_keeps_pace`: whether the device's tile would step the inputs at their right pace."""
        config, self.rules = job.config, job.stream.rules
        self.job, self.workers = job, workers
        cbow = config.model == "cbow"
        in_place = tile_keeps_pace and not cbow and self.rules.outputs <= BLOCK
        self.recipe = Recipe(
            cbow, config.subwords, config.position_weights, in_place, POSITION_RATE, 1 / workers
        )
        self.block_columns = -(-self.rules.outputs // BLOCK) * BLOCK
        self.row_counts = (TILE, 1, *[ring_size(config.window) + 2 * config.window] * 2)  # of a Desk's tables

    def host_tables(self, weights: Weights, pace: np.ndarray, pace_out: np.ndarray) -> Tables:
        bags, frozen = self.job.bags, self.job.frozen
        return Tables(
            weights[INPUTS],
            weights[OUTPUTS],
            weights.get(POSITIONS, weights[OUTPUTS][:1]),
            (pace if frozen is None else pace * ~frozen).astype(np.float32),
            pace_out.astype(np.float32),
            bags.starts if bags else np.zeros(1, np.int64),
            bags.rows if bags else np.zeros(1, np.int32),
        )

    def run(self, leg: Leg, rates: np.ndarray) -> tuple[float, int]:
        """Train on a leg, and return the summed loss and the number of predictions."""
        raise NotImplementedError

    def to_host(self, table: np.ndarray) -> np.ndarray:
        return table

    def leg_size(self, steps_wanted: int) -> int:
        stream, config = self.job.stream, self.job.config
        pairs = stream.windows_per_chunk * stream.mean_context * (self.block_columns + 6 * config.subwords)
        size = self.pairs_between_pauses / (pairs * max(config.dim, 100) / 100)
        return min(steps_wanted, max(self.workers, int(size)))

    def train(self, leg: Leg, rates: np.ndarray, skip: int) -> Iterator[Progress]:
        loss, predictions = self.run(leg, rates)
        examples = predictions * (1 if self.rules.hierarchical else self.rules.outputs)
        yield Progress(loss, examples, leg.starts.size, 1)

    def measure(self, leg: Leg) -> Iterator[Progress]:
        return self.train(leg, np.zeros(leg.starts.size, np.float32), 0)

    def _on_host(self) -> Iterator[tuple[str, np.ndarray]]:
        for (name, (rows, _)), table in zip(self.job.shapes.items(), self.tables, strict=False):
            yield name, self.to_host(table)[:rows]

    def weights(self) -> Weights:
        return {name: table[:, : self.job.config.dim] for name, table in self._on_host()}

    def finish(self) -> Weights:
        return {name: _without_padding(table, self.job.config.dim) for name, table in self._on_host()}

    def optimizer_state(self) -> Weights:
        return {}
