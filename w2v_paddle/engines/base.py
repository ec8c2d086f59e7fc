"""What the trainer gives an engine, and what it asks of one."""

import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.order import Leg
from w2v_paddle.data.stream import Stream
from w2v_paddle.ranks import ALONE, Ranks
from w2v_paddle.text.subwords import Bags, Subwords

Weights = dict[str, np.ndarray]  # under the Layer's parameter names
INPUTS, OUTPUTS = "embedding.weight", "embedding_out.weight"
POSITIONS, BIASES, BIASES_OUT = "positions.weight", "bias.weight", "bias_out.weight"


@dataclass(frozen=True, eq=False)
class Job:
    config: Config  # with every default chosen
    corpus: Corpus
    stream: Stream
    items: np.ndarray  # what an epoch goes over: the corpus's tokens, or GloVe's cells
    spare_rows: int = 0  # input rows after the words', for documents
    subwords: Subwords | None = None
    bags: Bags | None = None
    frozen: np.ndarray | None = None  # a flag for each input row
    layer: Any = None  # the user's own, trained in place
    ranks: Ranks = ALONE

    @property
    def lr(self) -> float:
        assert self.config.lr
        return self.config.lr

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        config, words = self.config, len(self.corpus.vocabulary)
        shapes = {
            INPUTS: (self.bags.table_rows if self.bags else words + self.spare_rows, config.dim),
            OUTPUTS: (words, config.dim),
        }
        if config.position_weights:
            shapes[POSITIONS] = (2 * config.window, config.dim)
        if config.loss == "sampled_softmax":
            shapes[BIASES] = (words, 1)
        if config.model == "glove":
            shapes |= {BIASES: (words, 1), BIASES_OUT: (words, 1)}
        return shapes

    @property
    def examples_per_prediction(self) -> int:
        """Each negative is an example of its own."""
        return (
            self.stream.rules.outputs
            if not self.config.obstacle("loss") and self.config.loss == "negative"
            else 1
        )

    @property
    def guessing_loss(self) -> float:
        """About the most that an example costs when all weights are zero."""
        if self.config.model == "glove":
            *_, logs, weights = self.items[:: 1 + len(self.items) // 1000].T
            return float(np.max(0.5 * weights * logs**2, initial=1))
        return math.log(2 if self.config.loss == "negative" else 2 * len(self.corpus.vocabulary))


class Progress(NamedTuple):
    loss: float  # summed over the examples
    examples: int
    steps: int
    share: float  # of the leg that is done


class Engine(Protocol):
    workers: int  # how many train at once

    def load(self, weights: Iterable[tuple[str, np.ndarray]], optimizer: Weights) -> None:
        """Take the starting weights, a table at a time, and what `optimizer_state` gave, if anything."""

    def leg_size(self, steps_wanted: int) -> int:
        """How many chunks to train in one go: no more than make those steps, where the engine can tell."""

    def train(self, leg: Leg, rates: np.ndarray, skip: int) -> Iterator[Progress]:
        """Train with a rate for each chunk, pausing often. `skip` pauses were reached before a resume."""

    def measure(self, leg: Leg) -> Iterator[Progress]:
        """The loss, with no step taken."""

    def weights(self) -> Weights:
        """The tables as they are now. They may be views that further training changes."""

    def optimizer_state(self) -> Weights: ...

    def finish(self) -> Weights:
        """The tables as contiguous arrays of their own. The engine is spent."""


class Copy(Engine, Protocol):
    """An engine whose tables can be merged with another's."""

    def editing(self, name: str, rows: int) -> AbstractContextManager[np.ndarray]:
        """At least the first `rows` rows of a table, perhaps padded. What is written to them takes effect."""
