"""Sets up skip-gram and CBOW for `step.py`, on either device."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from w2v_paddle.data.walker import Sampler
from w2v_paddle.engines.base import INPUTS, OUTPUTS, POSITIONS, Job, Weights
from w2v_paddle.engines.fused.device import Workers
from w2v_paddle.engines.fused.engine import FusedEngine, padded_copy
from w2v_paddle.engines.fused.layout import BLOCK, TILE, Recipe, Tables, ring_size


class FusedWord2Vec(FusedEngine):
    def __init__(self, job: Job, crew: Workers, tile_keeps_pace: bool) -> None:
        """`tile_keeps_pace`: whether the device's tile would step the inputs at their right pace."""
        super().__init__(job, crew)
        config, stream, self.rules = job.config, job.stream, job.stream.rules
        cbow = config.averages_inputs
        in_place = tile_keeps_pace and not cbow and self.rules.outputs <= BLOCK
        self.recipe = Recipe(cbow, config.subwords, config.position_weights, in_place)
        self.block_columns = -(-self.rules.outputs // BLOCK) * BLOCK
        self.work_in_a_chunk = (
            stream.windows_per_chunk * stream.mean_context * (self.block_columns + 6 * config.subwords)
        )
        is_staging = config.subwords or config.position_weights
        staged = ring_size(config.window) + 2 * config.window if is_staging else 1
        self.desk_rows = 1 if in_place else TILE, 1, staged, staged  # of steps, mean, staged and staged_from

    def paces(self) -> list[np.ndarray]:
        """The share of its steps that each input row and each output row can take."""
        return [np.ones(self.job.shapes[name][0]) for name in (INPUTS, OUTPUTS)]

    def pad(self, name: str, table: np.ndarray) -> np.ndarray:
        return padded_copy(table)

    def for_every_copy(self, pace: np.ndarray) -> np.ndarray:
        return pace

    def share(self, sampler: Sampler, tables: Tables) -> tuple[Any, ...]:
        return sampler, self.rules, tables

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        place, bags, frozen = self.crew.place, self.job.bags, self.job.frozen
        self.tables = {}
        for name, table in weights:
            self.tables[name] = place(self.pad(name, table))
            del table  # before the next one is made
        pace, pace_out = self.paces()
        tables = Tables(
            self.tables[INPUTS],
            self.tables[OUTPUTS],
            self.tables.get(POSITIONS, self.tables[OUTPUTS]),
            place(self.for_every_copy(pace if frozen is None else pace * ~frozen).astype(np.float32)),
            place(pace_out.astype(np.float32)),
            np.float32(1 / self.workers),
            place(bags.starts if bags else np.zeros(1, np.int64)),
            place(bags.rows if bags else np.zeros(1, np.int32)),
        )
        self.shared = self.share(Sampler(*map(place, self.job.stream.sampler)), tables)
