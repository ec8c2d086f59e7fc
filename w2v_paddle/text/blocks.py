"""Cutting megabytes of text at a time, to the same tokens as `Tokenizer.__call__` but for phrases.

The text is split at ASCII separators and dictionary-encoded, mostly without the GIL. The tokenizer's
full rules then see each distinct piece once, and only those pieces that they could change.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from numbers import Real

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2v_paddle.errors import InputError
from w2v_paddle.text.arrays import slices, strings, to_arrow, to_numpy
from w2v_paddle.text.tokenizer import Tokenizer

MAX_TOKEN_BYTES = 1_000_000
LINE_END, _GAP = b"\xfe", b"\xff"  # neither byte occurs in UTF-8
_NOTHING = strings([b""])[0]


@dataclass(frozen=True)
class Block:
    """The tokens `words[ids]`. A word may be listed twice; an empty one stands for no token."""

    words: pa.Array
    ids: np.ndarray

    def is_token(self) -> np.ndarray:
        """For each word, whether it is neither empty nor LINE_END."""
        return ~among(self.words, strings([b"", LINE_END]))

    def compact_ids(self) -> np.ndarray:
        """The ids of tokens and line ends only."""
        return self.ids[to_numpy(pc.binary_length(self.words))[self.ids] > 0]


def among(words: pa.Array, others: pa.Array) -> np.ndarray:
    return to_numpy(pc.is_in(words, value_set=others))


def is_missing(value: object) -> bool:
    """Whether this is how Python, NumPy or pandas marks an empty cell."""
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, Real) and value != value)


@lru_cache
def _byte_table(separators: str, lowercase: bool) -> bytes:
    table = bytes.maketrans(b"\r" + separators.encode(), b"\n" + _GAP * len(separators))
    return table.lower() if lowercase else table


def _split(text: bytes, table: bytes) -> Block:
    marked = text.translate(table).replace(b"\n", _GAP + LINE_END + _GAP) + _GAP
    # Each piece keeps the gap that ends it, so that the text itself serves as the array's data.
    is_start = np.ones(len(marked) + 1, bool)
    np.equal(np.frombuffer(marked, np.uint8), ord(_GAP), out=is_start[1:])
    coded = slices(marked, np.flatnonzero(is_start)).dictionary_encode()
    return Block(pc.binary_slice(coded.dictionary, 0, -1), to_numpy(coded.indices))


def _blank(words: pa.Array, where: np.ndarray) -> pa.Array:
    return pc.if_else(to_arrow(where), _NOTHING, words)


def _recut(block: Block, space_out: Callable[[str], str], pieces: np.ndarray) -> Block:
    """Put the tokenizer's own result, of any number of tokens, in the place of each marked piece."""
    text = b"\n".join([*block.words.filter(to_arrow(pieces)).to_pylist(), b""])
    spaced = space_out(text.decode(errors="surrogatepass"))
    inner = _split(spaced.encode(errors="surrogatepass"), _byte_table(" ", False))
    inner_ids = inner.compact_ids()
    ends = np.flatnonzero(~inner.is_token()[inner_ids])
    sizes = np.diff(ends, prepend=-1) - 1

    places = np.flatnonzero(pieces.take(block.ids))
    which = (np.cumsum(pieces) - 1)[block.ids[places]]
    sizes, ends = sizes[which], ends[which]
    added = inner_ids[np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)]
    ids = np.insert(block.ids, np.repeat(places, sizes), added + len(block.words))
    return Block(pa.concat_arrays([_blank(block.words, pieces), inner.words]), ids)


def _finish(block: Block, tokenizer: Tokenizer) -> Block:
    lengths = to_numpy(pc.binary_length(block.words))
    if lengths.max(initial=0) > MAX_TOKEN_BYTES:
        start = block.words[int(lengths.argmax())].as_py()[:30].decode(errors="ignore")
        raise InputError(
            f"The token that starts {start!r} is longer than the limit of {MAX_TOKEN_BYTES:,} bytes. "
            "Remove it, or choose a tokenizer that cuts it."
        )
    if not tokenizer.stop_words:
        return block
    return Block(_blank(block.words, among(block.words, strings(tokenizer.stop_words))), block.ids)


def _spell(token: Hashable, tokenizer: Tokenizer) -> str | bytes:
    if isinstance(token, str):
        return tokenizer.normalize(token)
    if token is LINE_END:
        return LINE_END
    if is_missing(token):
        return ""
    if not isinstance(token, Real):
        raise InputError(f"A token must be text or a number, not {token!r:.40}. Convert it first.")
    # One empty cell turns a column of integers into floats.
    return str(int(token) if token % 1 == 0 else token)  # type: ignore[call-overload]


def encode_tokens(tokens: Sequence[Hashable], tokenizer: Tokenizer) -> Block:
    """A block of tokens that are cut already, with LINE_END between sentences."""
    index: dict[Hashable, int] = defaultdict(count().__next__)
    try:
        ids = np.fromiter(map(index.__getitem__, tokens), np.int32, len(tokens))
    except TypeError as error:
        raise InputError(
            f"A token must be text or a number ({error}). Give one flat list a sentence."
        ) from None
    return _finish(Block(strings(_spell(token, tokenizer) for token in index), ids), tokenizer)


def encode_text(text: str, tokenizer: Tokenizer, space_out: Callable[[str], str] | None = None) -> Block:
    """A block of the tokens in any number of lines, with LINE_END for each line break."""
    if tokenizer.kind in ("delimiter", "callable"):
        tokens: list[Hashable] = []
        for line in text.replace("\r", "\n").split("\n"):
            tokens += tokenizer.split(line)
            tokens.append(LINE_END)
        return encode_tokens(tokens[:-1], tokenizer)

    space_out = space_out or tokenizer.space_out
    block = _split(
        text.encode(errors="surrogatepass"), _byte_table(tokenizer.separators, tokenizer.lowercase)
    )
    if tokenizer.kind == "characters":
        block = _recut(block, space_out, block.is_token())
    elif (tokenizer.kind == "words" or tokenizer.lowercase) and (not text.isascii() or "'" in text):
        unusual = to_numpy(pc.match_substring_regex(block.words, r"[\x80-\xfd]|^'|'$|''"))
        block = _recut(block, space_out, unusual) if unusual.any() else block
    return _finish(block, tokenizer)
