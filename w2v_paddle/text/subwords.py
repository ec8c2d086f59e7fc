"""Character n-grams, cut and hashed as fastText does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FASTTEXT_BUCKETS = 2_000_000
_WORDS_AT_A_TIME = 20_000  # hashing takes about a kilobyte a word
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
class Bags:
    """The rows whose mean is each word, in a table of the words' own rows and then the n-grams'."""

    starts: np.ndarray  # word w has rows[starts[w] : starts[w + 1]], its own first
    rows: np.ndarray
    table_rows: int

    def of(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The size of each word's bag, and the bags end to end."""
        sizes = self.starts[words + 1] - self.starts[words]
        shifts = self.starts[words] - (np.cumsum(sizes) - sizes)
        return sizes, self.rows[np.arange(sizes.sum()) + np.repeat(shifts, sizes)]

    def means(self, table: np.ndarray) -> np.ndarray:
        from scipy.sparse import csr_array

        sizes = np.diff(self.starts)
        shares = np.repeat(1 / sizes.astype(np.float32), sizes)
        return csr_array((shares, self.rows, self.starts), (sizes.size, self.table_rows)) @ table


@dataclass(frozen=True, eq=False)
class Subwords:
    """Which n-grams have a row: only the hash buckets that occur."""

    shortest: int
    longest: int
    buckets: np.ndarray  # rising; n-gram row k belongs to buckets[k]
    modulus: int = FASTTEXT_BUCKETS

    @classmethod
    def of(cls, words: Sequence[str], shortest: int, longest: int) -> "Subwords":
        occurs = np.zeros(FASTTEXT_BUCKETS, bool)
        for first in range(0, len(words), _WORDS_AT_A_TIME):
            _, hashes = hash_ngrams(words[first : first + _WORDS_AT_A_TIME], shortest, longest)
            occurs[hashes % FASTTEXT_BUCKETS] = True
        return cls(shortest, longest, np.flatnonzero(occurs))

    def rows(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For every n-gram of these words that has a row: the word's index, in rising order, and the row."""
        owners, hashes = hash_ngrams(words, self.shortest, self.longest)
        buckets, places = np.unique(hashes % self.modulus, return_inverse=True)
        rows = np.searchsorted(self.buckets, buckets)  # in order, this seldom misses the cache
        known = rows < self.buckets.size
        known[known] = self.buckets[rows[known]] == buckets[known]
        has_row = known[places]
        return owners[has_row], rows[places[has_row]]

    def bags(self, words: Sequence[str]) -> Bags:
        sizes, rows = [], []
        for first in range(0, len(words), _WORDS_AT_A_TIME):
            part = words[first : first + _WORDS_AT_A_TIME]
            owners, ngrams = self.rows(part)
            own = np.arange(len(part))
            sizes.append(1 + np.bincount(owners, minlength=len(part)))
            rows.append(
                np.insert(ngrams + len(words), np.searchsorted(owners, own), first + own).astype(np.int32)
            )
        starts = np.append(0, np.cumsum(np.concatenate(sizes)))
        return Bags(starts, np.concatenate(rows), len(words) + self.buckets.size)
