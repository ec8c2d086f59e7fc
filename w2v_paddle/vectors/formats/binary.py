"""word2vec's binary layout: a text header, then for each word its bytes, a space and its float32s."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats.table import Source, joined
from w2v_paddle.vectors.formats.writing import writing

_BYTES_IN_A_BLOCK = 1 << 20


def _records(stream: IO[bytes], size: int, source: Source, tokens: list[bytes]) -> Iterator[np.ndarray]:
    """Yield the numbers of a block's whole records, and add their words to `tokens`."""
    # The second branch takes what is left of a block in one match, which has no head.
    record, rest = re.compile(rb"([^ ]* ).{%d}|.+" % size, re.DOTALL), b""
    while len(rest) < _BYTES_IN_A_BLOCK and (block := stream.read(_BYTES_IN_A_BLOCK)):
        rest += block
        heads = list(filter(None, record.findall(rest)))[: source.limit and source.limit - len(tokens)]
        if heads:
            tokens += [head[:-1].lstrip(b"\n") for head in heads]
            ends = np.cumsum(np.fromiter(map(len, heads), np.int64) + size)
            yield sliding_window_view(np.frombuffer(rest, np.uint8), size)[ends - size]
            rest = rest[ends[-1] :]
        if len(tokens) == source.limit:
            return
    if rest.strip(b"\r\n") and b"\n" not in b"".join(tokens):
        raise InputError(
            f"{source.name} is cut short inside record {len(tokens) + 1:,}. Fetch or copy it again."
        )


def read_rows(stream: IO[bytes], dim: int, source: Source, promised: int) -> tuple[list[bytes], np.ndarray]:
    """The records after the header, whether or not a newline ends each."""
    tokens: list[bytes] = []
    values = joined(_records(stream, 4 * dim, source, tokens), 4 * dim * source.within_limit(promised))
    if b"\n" in b"".join(tokens):
        raise InputError(
            f"{source.name} does not hold the {dim:,} float32s a word that it promises. Fetch it again."
        )
    return tokens, values.view(np.float32).reshape(-1, dim)


def write(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    with writing(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        rows = zip(words, matrix, strict=True)
        file.writelines(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows)
    return [path]
