"""When each row of several copies is merged: the busiest after every turn, the next after every second, ...

Copies that stay apart lose accuracy in a row as its load grows, and most rows bear little. So this sends a
small part of what merging whole tables as often would.
"""

import math

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import SHARD, Leg

# What two copies of skip-gram can bear. More copies, and other models, are merged more often.
MOST_LOAD = 300  # on a row between its merges
TURNS_AN_EPOCH, MOST_TURNS_AN_EPOCH = 16, 64
CHUNKS_OF_TEXT8 = 65_000  # a larger corpus needs no more merges an epoch, since its rows have time to settle
CHUNKS_A_WORKER = 32, 2048  # in a turn, least and most; the most hides the wait for a message
LEAST_TURNS, ROWS_A_TURN = 16, 4000  # in a round, which must outweigh the merge of all rows that ends it


class Turns:
    def __init__(
        self, loads: dict[str, np.ndarray], chunks: int, copies: int, workers: int, sensitivity: float = 1
    ) -> None:
        """For one round. `loads` are those of one chunk at the present rate, and `chunks` make an epoch."""
        strain = (copies - 1) * sensitivity
        size = chunks / min(TURNS_AN_EPOCH * strain, MOST_TURNS_AN_EPOCH)
        size = np.clip(size, *np.multiply(CHUNKS_A_WORKER, workers))
        self.size = min(math.ceil(size), SHARD // CHUNK)  # in chunks; a leg stays within a shard
        wanted = max(LEAST_TURNS, max(map(len, loads.values())) / ROWS_A_TURN)
        levels = math.ceil(np.log2(np.clip(chunks / self.size, 1, wanted)))
        self.in_a_round = 2**levels

        self.loads: dict[str, np.ndarray] = {}  # on each row, from one of its merges to the next
        self.due: list[dict[str, np.ndarray]] = [{} for _ in range(levels)]  # [k]: after every 2**k turns
        bearable = MOST_LOAD * max(1, chunks / CHUNKS_OF_TEXT8) / strain
        for name, load in loads.items():
            bearable_turns = bearable / np.maximum(load * self.size, 1e-9)
            level = np.clip(np.log2(bearable_turns), 0, levels).astype(int)
            self.loads[name] = (load * self.size * 2.0**level).astype(np.float32)
            for k, due in enumerate(self.due):
                due[name] = np.flatnonzero(level <= k)

    def due_after(self, leg: Leg) -> dict[str, np.ndarray]:
        """No tables if a round ends. Turns count down to the epoch's end, which so ends a round too."""
        before, after = ((left - 1) // self.size for left in (leg.left + leg.starts.size, leg.left))
        level = max((before ^ after).bit_length() - 1, 0)
        return self.due[level] if leg.left and level < len(self.due) else {}
