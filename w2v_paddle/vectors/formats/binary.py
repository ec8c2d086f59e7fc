"""word2vec's binary layout: a text header, then for each word its bytes, a space and its float32s."""

import re
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.formats.writing import writing

_BYTES_IN_A_BLOCK = 1 << 20


def read_rows(stream: IO[bytes], dim: int, source: Source) -> tuple[list[bytes], np.ndarray]:
    """The records after the header, whether or not a newline ends each."""
    size, rest = 4 * dim, b""
    # A record's head is its word and a space. The second branch takes the rest of a block in one match.
    record = re.compile(rb"([^ ]* ).{%d}|.+" % size, re.DOTALL)
    tokens: list[bytes] = []
    values = bytearray()
    while (
        len(tokens) != source.limit
        and len(rest) < _BYTES_IN_A_BLOCK
        and (block := stream.read(_BYTES_IN_A_BLOCK))
    ):
        rest += block
        if heads := list(filter(None, record.findall(rest)))[: source.limit and source.limit - len(tokens)]:
            tokens += [head[:-1].lstrip(b"\n") for head in heads]
            ends = np.cumsum(np.fromiter(map(len, heads), np.int64) + size)
            values += sliding_window_view(np.frombuffer(rest, np.uint8), size)[ends - size].data
            rest = rest[ends[-1] :]
    if b"\n" in b"".join(tokens):
        raise InputError(
            f"{source.name} does not hold the {dim:,} float32s a word that it promises. Fetch it again."
        )
    if rest.strip(b"\r\n") and len(tokens) != source.limit:
        raise InputError(
            f"{source.name} is cut short inside record {len(tokens) + 1:,}. Fetch or copy it again."
        )
    return tokens, np.frombuffer(values, np.float32).reshape(-1, dim)


def write(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    with writing(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        rows = zip(words, matrix, strict=True)
        file.writelines(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows)
    return [path]
