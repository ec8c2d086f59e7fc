"""The words of a corpus, and a trace of those that were left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np


def trace_dropped(words: Iterable[bytes], counts: np.ndarray) -> np.ndarray:
    """Rows of (checksum, count). Rare tokens are often names or ids, so a run never stores their text."""
    checksums = np.fromiter(map(crc32, words), np.uint32, counts.size)
    return np.column_stack([checksums, counts.astype(np.uint32)])


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    words: list[str]  # by falling count; a word's place is its id
    counts: np.ndarray  # int64
    dropped: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.uint32))

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"Vocabulary({len(self):,} words: {', '.join(self.words[:5])}, ...)"

    def dropped_count(self, word: str) -> int:
        """How often a word that is not in the vocabulary occurred, as far as is known."""
        checksum = crc32(word.encode(errors="surrogatepass"))
        return int(self.dropped[self.dropped[:, 0] == checksum, 1].max(initial=0))
