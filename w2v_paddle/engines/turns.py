"""When each row of several copies is merged: the busiest after every turn, the next after every second, ...

Copies that stay apart lose accuracy in a row as its load grows, and most rows bear little. So this sends a
small part of what merging whole tables as often would.
"""

from dataclasses import dataclass

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import Leg
from w2v_paddle.engines.base import Job
from w2v_paddle.engines.contention import loads_of_a_chunk

MOST_LOAD = 150  # that all copies together put on a row between its merges
CHUNKS_A_WORKER = 512  # in a turn: enough work to hide the wait for a message
TURNS_AN_EPOCH = 64  # at least, unless a worker would then have under ...
LEAST_CHUNKS_A_WORKER = 32
LEAST_TURNS, ROWS_A_TURN = 32, 2000  # a round is as long as merging all rows takes to pay off


@dataclass(frozen=True)
class Turns:
    size: int  # in chunks
    due: list[dict[str, np.ndarray]]  # [k]: each table's rows that are merged after every 2**k turns

    @classmethod
    def plan(cls, loads: dict[str, np.ndarray], chunks: int, workers: int) -> "Turns":
        """`loads` are those of one chunk, and `chunks` make an epoch."""
        size = int(
            np.clip(chunks / TURNS_AN_EPOCH, LEAST_CHUNKS_A_WORKER * workers, CHUNKS_A_WORKER * workers)
        )
        in_a_round = min(max(LEAST_TURNS, max(map(len, loads.values())) / ROWS_A_TURN), chunks / size / 2)
        periods = 2 ** np.arange(round(np.log2(max(in_a_round, 1))))
        due = [
            {name: np.flatnonzero(load * size * 2 * period > MOST_LOAD) for name, load in loads.items()}
            for period in periods
        ]
        return cls(size, due)

    @classmethod
    def of(cls, job: Job, workers: int) -> "Turns":
        return cls.plan(loads_of_a_chunk(job), len(job.items) // CHUNK, workers)

    def due_after(self, leg: Leg) -> dict[str, np.ndarray]:
        """No tables if a round ends. Turns count down to the epoch's end, which so ends a round too."""
        before, after = ((left - 1) // self.size for left in (leg.left + leg.starts.size, leg.left))
        level = max((before ^ after).bit_length() - 1, 0)
        return self.due[level] if leg.left and level < len(self.due) else {}
