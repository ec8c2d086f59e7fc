"""The order in which an epoch visits the corpus: shard by shard, and within each in shuffled chunks.

Shuffling is worth two points of analogy accuracy. Shards keep it local, so that a corpus larger than
memory, or than the GPU's memory, streams through.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from w2v_paddle.data import CHUNK
from w2v_paddle.errors import InputError

SHARD = 1 << 26  # corpus positions
MARGIN = 1 << 20  # read on each side of a shard, so that windows reach across its edges
_SHARDS, _CHUNKS, _HELD_OUT = range(3)  # separate random streams


class Leg(NamedTuple):
    """Chunks of one shard that are trained in one go."""

    items: np.ndarray
    starts: np.ndarray  # where each chunk starts in `items`
    seed: int
    origin: int = 0  # where `items` starts in the whole
    left: int = 0  # chunks of the epoch that come after these


class _Shard(NamedTuple):
    items: np.ndarray
    first: int
    chunks: int
    held_out: int


class Order:
    """A function of the seed and the epoch alone, so that a resumed run can start anywhere."""

    def __init__(self, items: np.ndarray, seed: int, held_out: float = 0) -> None:
        self._seed, self._shards = seed, []
        for start in range(0, len(items), SHARD):
            first, chunks = min(start, MARGIN), -(-min(SHARD, len(items) - start) // CHUNK)
            view = items[start - first : start + SHARD + MARGIN]
            self._shards.append(_Shard(view, first, chunks, round(chunks * held_out)))
        self.chunks = sum(shard.chunks - shard.held_out for shard in self._shards)  # in an epoch
        self.held_out_chunks = sum(shard.held_out for shard in self._shards)
        if held_out and not self.held_out_chunks:
            raise InputError(
                f"held_out: {held_out} of this corpus is under {CHUNK} tokens. Raise or remove it."
            )
        self._parts = lru_cache(maxsize=1)(self._split)
        self._shuffled = lru_cache(maxsize=1)(self._shuffle)

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *stream])

    def _split(self, index: int) -> tuple[Leg, Leg]:
        """A shard's held-out chunks, and the rest."""
        shard, random = self._shards[index], self._random(_HELD_OUT, index)
        starts = shard.first + CHUNK * random.permutation(shard.chunks)
        held_out = Leg(
            shard.items, starts[: shard.held_out], int(random.integers(2**62)), index * SHARD - shard.first
        )
        return held_out, held_out._replace(starts=starts[shard.held_out :])

    def _shuffle(self, epoch: int, index: int) -> Leg:
        random, (_, whole) = self._random(_CHUNKS, index, epoch), self._parts(index)
        return whole._replace(starts=random.permutation(whole.starts), seed=int(random.integers(2**62)))

    def leg(self, epoch: int, done: int, size: int) -> Leg:
        """Up to `size` chunks: those that follow the first `done` of the epoch."""
        left = self.chunks - done
        for index in self._random(_SHARDS, epoch).permutation(len(self._shards)).tolist():
            shard = self._shards[index]
            if done < shard.chunks - shard.held_out:
                break
            done -= shard.chunks - shard.held_out
        whole = self._shuffled(epoch, index)
        starts = whole.starts[done : done + size]
        return whole._replace(starts=starts, left=left - starts.size)

    def legs(self, epoch: int, size: int) -> Iterator[Leg]:
        done = 0
        while done < self.chunks:
            yield (leg := self.leg(epoch, done, size))
            done += leg.starts.size

    def held_out_legs(self, size: int) -> Iterator[Leg]:
        """The same windows and noise every time, so that one epoch's loss compares with another's."""
        for index in range(len(self._shards)):
            whole, _ = self._parts(index)
            for done in range(0, whole.starts.size, size):
                yield whole._replace(starts=whole.starts[done : done + size])
