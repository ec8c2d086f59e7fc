"""The epoch loop, the same for every model, engine and device."""

import math
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from w2v_paddle.console import note, progress
from w2v_paddle.data.order import Order
from w2v_paddle.engines.base import Engine, Job, Progress
from w2v_paddle.errors import InputError
from w2v_paddle.interrupts import Interrupts, stop_for
from w2v_paddle.saved.runs import save_checkpoint
from w2v_paddle.training.checkpoints import FROZEN, Cursor
from w2v_paddle.training.reports import MOST_SNAPSHOTS, Reporter
from w2v_paddle.training.result import vectors_of
from w2v_paddle.vectors import Vectors

FINAL_RATE = 1e-4  # of the first
DIVERGED, DIVERGED_AT_THE_END = 2, 1.2  # times the loss of guessing
EXAMPLES_TO_JUDGE = 10_000
SECONDS_WORTH_A_CHECKPOINT = 10  # an epoch's end is saved only if this much work would be lost


class Diverged(InputError):
    pass


def _mean_loss(pauses: Iterable[Progress]) -> float:
    loss = examples = 0.0
    for pause in pauses:
        loss, examples = loss + pause.loss, examples + pause.examples
    return loss / examples if examples else math.nan


class Loop:
    def __init__(
        self, job: Job, engine: Engine, cursor: Cursor, run: Path | None, reporter: Reporter
    ) -> None:
        self.job, self.config, self.engine, self.cursor = job, job.config, engine, cursor
        self.run, self.reporter, self.saved_at = run, reporter, time.monotonic()
        self.recent = np.zeros(2)  # loss and examples since the last report by steps
        self.epochs = self.config.epochs or 1
        self.order = Order(job.items, self.config.seed, self.config.held_out)
        self.interrupts = Interrupts()
        self.seconds = 0.0  # spent training, without reports and saves
        # This also compiles the kernels, before the clock starts and while Ctrl-C still acts at once.
        measured = _mean_loss(engine.measure(self.order.leg(0, 0, 2)))
        if cursor.starting_loss is None:
            cursor.starting_loss = measured if measured > job.guessing_loss else job.guessing_loss

    @property
    def epoch(self) -> int:
        """As users count them."""
        return min(self.cursor.epoch + 1, self.epochs)

    def _current(self) -> Vectors:
        return vectors_of(self.job, self.engine.weights(), self.cursor.history)

    def _rates(self, chunks: int) -> np.ndarray:
        done = (self._chunks_done() + np.arange(chunks)) / (self.epochs * self.order.chunks)
        left = np.maximum(1 - done * (self.config.lr_schedule == "linear"), FINAL_RATE)
        return (self.config.lr * left).astype(np.float32)

    def _chunks_done(self) -> int:
        return self.cursor.epoch * self.order.chunks + self.cursor.chunks

    def _words(self, chunks: float) -> float:
        return chunks * self.job.corpus.word_count / (self.order.chunks + self.order.held_out_chunks)

    def diverged(self, sign: str) -> Diverged:
        smaller = " or batch_size" if self.config.batch_size and self.config.optimizer == "sgd" else ""
        return Diverged(
            f"Training diverged in epoch {self.epoch}: {sign}. Lower lr{smaller}; it is {self.config.lr:g}."
        )

    def _check_loss(self, least_examples: int, allowed: float = DIVERGED) -> None:
        cursor = self.cursor
        loss = cursor.loss / max(cursor.examples, 1)
        too_high = cursor.examples >= least_examples and loss > allowed * (cursor.starting_loss or 0)
        if too_high or not math.isfinite(loss):
            raise self.diverged(f"the loss is {loss:.3g}")

    def _checkpoint(self) -> None:
        if self.run:
            frozen = {} if self.job.frozen is None else {FROZEN: self.job.frozen.view(np.uint8)}
            tensors = self.engine.optimizer_state() | frozen
            save_checkpoint(self._current(), self.run, self.cursor.to_json(), tensors)
        self.saved_at = time.monotonic()

    def _stop_if_asked(self) -> None:
        # A signal may reach some ranks later than others, or not at all.
        if number := max(self.job.ranks.numbers(self.interrupts.received)):
            self._checkpoint()
            if self.run:
                note(f"Stopped in epoch {self.epoch}; saved {self.run}. Add --resume (resume=True) to go on.")
            stop_for(number)

    def _after(self, pause: Progress) -> None:
        cursor, every = self.cursor, self.config.report_steps
        cursor.loss, cursor.examples = cursor.loss + pause.loss, cursor.examples + pause.examples
        cursor.steps += pause.steps
        self.recent += (pause.loss, pause.examples)
        self._check_loss(EXAMPLES_TO_JUDGE)
        if every and cursor.steps % every < pause.steps:
            loss, self.recent = self.recent[0] / max(self.recent[1], 1), np.zeros(2)
            self.reporter.scalar("loss/by_step", loss, cursor.steps)
            self.reporter.report(f"step {cursor.steps}", cursor.steps, {"loss": loss}, self._current, False)
        if time.monotonic() - self.saved_at >= 60 * self.config.checkpoint_minutes:
            self._checkpoint()
        self._stop_if_asked()

    def _train_leg(self, show: Callable[[float], None]) -> None:
        cursor, every = self.cursor, self.config.report_steps
        size = self.engine.leg_size(every - cursor.steps % every if every else sys.maxsize)
        leg = self.order.leg(cursor.first_epoch + cursor.epoch, cursor.chunks, size)
        done, end, rates = self._chunks_done(), cursor.chunks + leg.starts.size, self._rates(leg.starts.size)
        began = time.perf_counter()
        for pause in self.engine.train(leg, rates, cursor.pauses):
            self.seconds += time.perf_counter() - began
            cursor.chunks, cursor.pauses = (
                (end, 0) if pause.share == 1 else (cursor.chunks, cursor.pauses + 1)
            )
            show(self._words(done + pause.share * leg.starts.size))
            self._after(pause)
            began = time.perf_counter()
        self.seconds += time.perf_counter() - began
        cursor.chunks = end  # also if the engine did not pause

    def _held_out_loss(self) -> float:
        pauses = []
        for leg in self.order.held_out_legs(self.engine.leg_size(sys.maxsize)):
            for pause in self.engine.measure(leg):
                pauses.append(pause)
                self._stop_if_asked()
        return _mean_loss(pauses)

    def _end_epoch(self) -> None:
        cursor, number = self.cursor, self.cursor.epoch + 1
        self._check_loss(1, DIVERGED_AT_THE_END if 1 < number == self.epochs else DIVERGED)
        losses = {"loss": cursor.loss / cursor.examples} if cursor.examples else {}
        if self.config.held_out and math.isfinite(held_out := self._held_out_loss()):
            losses["held_out_loss"] = held_out
        for name, loss in losses.items():
            self.reporter.scalar(f"{name}/by_epoch", loss, number)
        snapshot = (self.epochs - number) % math.ceil(self.epochs / MOST_SNAPSHOTS) == 0
        scores = self.reporter.report(
            f"epoch {number}/{self.epochs}", cursor.steps, losses, self._current, snapshot
        )
        cursor.history.append({"epoch": number, "steps": cursor.steps, **losses, **scores})
        cursor.epoch, cursor.chunks, cursor.loss, cursor.examples = number, 0, 0.0, 0

        every = self.config.checkpoint_epochs
        due = number % every == 0 if every else time.monotonic() - self.saved_at >= SECONDS_WORTH_A_CHECKPOINT
        if due and number < self.epochs:
            self._checkpoint()

    def _out_of_patience(self) -> bool:
        losses = [row.get("held_out_loss", math.inf) for row in self.cursor.history]
        return bool(
            self.config.patience and losses and len(losses) - 1 - np.argmin(losses) >= self.config.patience
        )

    def train(self) -> float:
        """Run the epochs that are left, and return the number of words that they went through."""
        start, total = self._words(self._chunks_done()), self._words(self.epochs * self.order.chunks)
        with self.interrupts, progress("Training", total, "words", start) as show:
            while self.cursor.epoch < self.epochs:
                if self._out_of_patience():
                    note(f"Stopping early: no lower held-out loss for {self.config.patience} epochs")
                    break
                while self.cursor.chunks < self.order.chunks:
                    self._train_leg(show)
                self._end_epoch()
            self._stop_if_asked()
        return self._words(self._chunks_done()) - start
