"""Character n-grams, cut and hashed as fastText does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FASTTEXT_BUCKETS = 2_000_000
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def hash_ngrams(words: Sequence[str], shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """For every n-gram of every `<word>`: the word's index, in rising order, and the n-gram's 32-bit hash."""
    wrapped = [f"<{word}>".encode(errors="surrogatepass") for word in words]
    sizes = np.fromiter(map(len, wrapped), np.int64, len(wrapped))
    text = np.frombuffer(b"".join(wrapped), np.int8)  # signed, since fastText sign-extends each byte
    offsets = np.flatnonzero(text.view(np.uint8) & 0xC0 != 0x80)  # where each character starts
    widths = np.diff(offsets, append=text.size)
    owner = np.repeat(np.arange(len(words), dtype=np.int32), sizes)[offsets]
    is_bracket = (np.diff(owner, prepend=-1) != 0) | (np.diff(owner, append=-1) != 0)
    to_end = np.searchsorted(owner, owner, "right") - np.arange(owner.size)

    # Grow the n-grams that start at every character together, a character at a time.
    hashes = np.zeros((owner.size, longest), np.uint32)
    starts, running = np.arange(owner.size), np.full(owner.size, _FNV_START)
    for extra in range(longest):
        fits = to_end[starts] > extra
        starts, running = starts[fits], running[fits]
        at, width = offsets[starts + extra], widths[starts + extra]
        for byte in range(width.max(initial=0)):
            more = width > byte
            running[more] = (running[more] ^ text[at[more] + byte].astype(np.uint32)) * _FNV_PRIME
        hashes[starts, extra] = running
    lengths = np.arange(1, longest + 1)
    wanted = (lengths >= shortest) & (lengths <= to_end[:, None])
    wanted[:, 0] &= ~is_bracket
    return np.repeat(owner, wanted.sum(axis=1)), hashes[wanted]


@dataclass(frozen=True, eq=False)
class Subwords:
    """Which n-grams have a row: only the hash buckets that occur."""

    shortest: int
    longest: int
    buckets: np.ndarray  # rising; n-gram row k belongs to buckets[k]
    modulus: int = FASTTEXT_BUCKETS

    @classmethod
    def of(cls, words: Sequence[str], shortest: int, longest: int) -> "Subwords":
        _, hashes = hash_ngrams(words, shortest, longest)
        return cls(shortest, longest, np.flatnonzero(np.bincount(hashes % FASTTEXT_BUCKETS)))

    def rows(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For every n-gram of these words that has a row: the word's index, in rising order, and the row."""
        owners, hashes = hash_ngrams(words, self.shortest, self.longest)
        buckets = hashes % self.modulus
        rows = np.searchsorted(self.buckets, buckets)
        known = rows < self.buckets.size
        known[known] = self.buckets[rows[known]] == buckets[known]
        return owners[known], rows[known]
