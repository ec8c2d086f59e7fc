"""An engine made of copies of another: one in each rank, or for a repeatable run, one in each thread.

Each leg is a turn: the copies train on their own chunks of it, and then merge the rows that are due. The
engine pauses only when a round of turns has ended and all rows are merged. So the trainer sees one model,
which it can report on, save, or resume with another number of copies.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.data.order import Leg
from w2v_paddle.engines.base import Copy, Job, Progress, Weights
from w2v_paddle.engines.contention import loads_of_a_chunk
from w2v_paddle.engines.merging import Merger, Rows, mark_changed
from w2v_paddle.engines.safe_scales import SAMPLED_ROWS, curvatures, safe_scales
from w2v_paddle.engines.turns import Turns
from w2v_paddle.parallel import Crew

SMALL_TABLE = 1 << 17  # floats; sending it whole is quicker than asking which rows have changed


def _as_rows(table: np.ndarray) -> np.ndarray:
    return table.reshape(len(table) if table.ndim else 1, -1)


class Spread:
    def __init__(self, job: Job, engines: Sequence[Copy]) -> None:
        self.job, self.engines, self.ranks = job, engines, job.ranks
        self.workers = sum(self.ranks.numbers(sum(engine.workers for engine in engines)))
        self.copies = sum(self.ranks.numbers(len(engines)))
        self.loads = loads_of_a_chunk(job)
        self.turns, self.is_mid_round = self._plan(job.lr), False
        self.crew = Crew(job.config.threads or 1)
        self.merger = Merger(self.crew, self.ranks)
        self.merged: Weights = {}
        self.totals = np.zeros(3)  # this rank's loss, examples and steps since the last pause

    def _plan(self, lr: float) -> Turns:
        loads = {name: load * (lr / self.job.lr) for name, load in self.loads.items()}
        # Only skip-gram bears rare merges well, and only a network calls for them.
        is_robust = (self.job.config.model, self.job.config.loss) == ("skipgram", "negative")
        sensitivity = 10 if not is_robust else 1 if self.ranks.count > 1 else 4
        return Turns(loads, -(-len(self.job.items) // CHUNK), self.copies, self.workers, sensitivity)

    def _share_start(self, name: str, table: np.ndarray) -> tuple[str, np.ndarray]:
        """Rank 0's weights count, since a user's Layer starts at random."""
        table = np.array(table, order="C")
        self.ranks.share(table)
        if table.dtype == np.float32:
            self.merged[name] = _as_rows(table)
        return name, table

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        tables = [self._share_start(name, table) for name, table in weights]
        for engine in self.engines:
            engine.load(tables, optimizer)

    def leg_size(self, steps_wanted: int) -> int:
        return self.turns.size

    def _deal(self, leg: Leg, rates: np.ndarray | None) -> None:
        """Each copy trains on its chunks, or with no rates, measures them."""

        def work(engine: Copy, hand: np.ndarray) -> np.ndarray:
            totals, size = np.zeros(3), engine.leg_size(hand.size + 1)
            for chunks in np.split(hand, range(size, hand.size, size)) if hand.size else ():
                part = leg._replace(starts=leg.starts[chunks])
                for pause in engine.measure(part) if rates is None else engine.train(part, rates[chunks], 0):
                    totals += pause[:3]
            return totals

        own = np.array_split(np.arange(leg.starts.size), self.ranks.count)[self.ranks.index]
        self.totals += sum(self.crew.map(work, self.engines, np.array_split(own, len(self.engines))))

    def _changed(self, merged: np.ndarray, copies: list[np.ndarray]) -> np.ndarray:
        if merged.size < SMALL_TABLE:
            return np.arange(len(merged))
        changed = np.zeros(len(merged), np.int32)
        self.crew.map(lambda copy: mark_changed(copy, merged, changed), copies)
        self.ranks.add(changed)
        return np.flatnonzero(changed)

    def _merge(self, due: dict[str, np.ndarray]) -> None:
        """Of a table that `due` lacks, every row that some copy has changed."""
        with ExitStack() as stack:
            copies, tables = {}, []
            for name, merged in self.merged.items():
                rows = 1 + int(due[name][-1:].max(initial=SAMPLED_ROWS)) if name in due else len(merged)
                copies[name] = [
                    _as_rows(stack.enter_context(each.editing(name, rows))) for each in self.engines
                ]
            known = curvatures(self.job, self.merged, copies)
            for name, merged in self.merged.items():
                numbers = due[name] if name in due else self._changed(merged, copies[name])
                safe = np.zeros(numbers.size, np.float32)
                if name in known:
                    safe = safe_scales(known[name], self.turns.loads[name][numbers])
                tables.append(Rows(merged, copies[name], numbers, safe))
            self.merger.merge(tables)

    def _pause(self) -> Progress:
        totals, self.totals = self.totals, np.zeros(3)
        self.ranks.add(totals)
        return Progress(float(totals[0]), round(totals[1]), round(totals[2]), 1)

    def train(self, leg: Leg, rates: np.ndarray, skip: int) -> Iterator[Progress]:
        if not self.is_mid_round:
            self.turns = self._plan(float(rates[0]))
        self._deal(leg, rates)
        due = self.turns.due_after(leg)
        self._merge(due)
        self.is_mid_round = bool(due)
        if not due:
            yield self._pause()

    def measure(self, leg: Leg) -> Iterator[Progress]:
        self._deal(leg, None)
        yield self._pause()

    def weights(self) -> Weights:
        return self.engines[0].weights()

    def optimizer_state(self) -> Weights:
        return self.engines[0].optimizer_state()

    def finish(self) -> Weights:
        self.merged, self.engines = {}, self.engines[:1]
        return self.engines[0].finish()
