"""Counted blocks, set aside on disk until the vocabulary is known."""

import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from w2v_paddle.files import cache_folder
from w2v_paddle.text.arrays import slices
from w2v_paddle.text.blocks import Block


@dataclass(frozen=True)
class Tally:
    """Words with their counts."""

    words: pa.Array
    counts: np.ndarray

    def __len__(self) -> int:
        return self.counts.size


@dataclass(frozen=True)
class _Place:
    offset: int
    size: int
    dtype: np.dtype


class Entry(NamedTuple):
    """Where a block and its counts lie."""

    offsets: _Place
    text: _Place
    counts: _Place
    ids: _Place


class Spill:
    """A file with no name, so that nothing stays behind however the process ends. Threads may share it."""

    def __init__(self) -> None:
        # Not the system's temporary folder, which is often memory.
        self._file = tempfile.TemporaryFile(dir=cache_folder("ids"))  # noqa: SIM115
        self._lock = threading.Lock()
        self.entries: list[Entry] = []

    def close(self) -> None:
        self._file.close()

    def _write(self, values: np.ndarray) -> _Place:
        with self._lock:
            place = _Place(self._file.seek(0, 2), values.size, values.dtype)
            self._file.write(values.data)
        return place

    def _read(self, place: _Place) -> np.ndarray:
        values = np.empty(place.size, place.dtype)
        with self._lock:
            self._file.seek(place.offset)
            self._file.readinto(values.data)
        return values

    def write(self, tally: Tally, ids: np.ndarray | None = None) -> Entry:
        _, offsets, text = tally.words.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(tally) + 1, 8 * tally.words.offset)
        narrow_ids = np.asarray([] if ids is None else ids, np.min_scalar_type(len(tally)))
        arrays = offsets, np.frombuffer(text or b"", np.uint8, offsets[-1]), tally.counts, narrow_ids
        return self.write_arrays(arrays)

    def write_arrays(self, arrays: Iterable[np.ndarray]) -> Entry:
        return Entry(*map(self._write, arrays))

    def arrays(self, entry: Entry) -> list[np.ndarray]:
        return list(map(self._read, entry))

    def write_block(self, block: Block) -> Entry:
        return self.write(Tally(block.words, np.bincount(block.ids, minlength=len(block.words))), block.ids)

    def words(self, entry: Entry) -> pa.Array:
        return slices(self._read(entry.text), self._read(entry.offsets))

    def ids(self, entry: Entry) -> np.ndarray:
        return self._read(entry.ids)

    def block(self, entry: Entry) -> Block:
        return Block(self.words(entry), self.ids(entry))

    def tally(self, entry: Entry) -> Tally:
        return Tally(self.words(entry), self._read(entry.counts))

    def add(self, entry: Entry) -> Tally:
        self.entries.append(entry)
        return self.tally(entry)
