"""A word and its numbers on each line: word2vec text and fastText `.vec` with a header, GloVe without."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.parallel import map_ahead
from w2v_paddle.vectors.formats.numbers import NUMBERS_IN_A_BLOCK, THREADS, parse_rows, spell_rows
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.formats.writing import writing

_FRACTION = re.compile(rb"\s[-+]?\d*\.\d+(e[-+]?\d+)?$", re.IGNORECASE)
Lines = list[tuple[int, bytes]]  # with their numbers


def _parse_with_care(number: int, line: bytes, dim: int, name: str) -> tuple[bytes, bytes]:
    """A line with odd spacing, or a token with spaces in it: the last `dim` fields are the numbers."""
    fields = line.rsplit(None, dim)
    if len(fields) == dim and line[:1].isspace():
        fields.insert(0, line[: -len(line.lstrip()) - 1])  # the token is blank
    token, *numbers = fields
    if len(numbers) != dim or _FRACTION.search(token):
        raise InputError(
            f"{name}, line {number:,}: there are {len(line.split()) - 1:,} fields after the word, where "
            f"vectors have {dim:,} numbers. Correct that line, or fetch the file again if it is cut short."
        )
    return token.strip() or token, b" ".join(numbers)


def _parse(lines: Lines, dim: int, name: str) -> tuple[list[bytes], np.ndarray]:
    halves = [line.rstrip().partition(b" ")[::2] for _, line in lines]
    try:
        return [token for token, _ in halves], parse_rows([numbers for _, numbers in halves], dim)
    except ValueError:
        halves = [_parse_with_care(number, line, dim, name) for number, line in lines]
    try:
        return [token for token, _ in halves], parse_rows([numbers for _, numbers in halves], dim)
    except ValueError as error:
        if len(lines) > 1:
            for line in lines:  # to name the line
                _parse([line], dim, name)
        field = str(error).partition("'")[2].rpartition("'")[0]
        raise InputError(
            f"{name}, line {lines[0][0]:,}: {field!r:.40} is not a number. Write numbers as in -0.25 or 1e-3."
        ) from None


def read_rows(
    lines: Iterable[bytes], dim: int, source: Source, start: int = 1
) -> tuple[list[bytes], np.ndarray]:
    """The tokens and the matrix. `start` is the first line's number, for messages."""
    rows = islice(
        ((number, line) for number, line in enumerate(lines, start) if not line.isspace()), source.limit
    )
    blocks: Iterator[Lines] = iter(lambda: list(islice(rows, NUMBERS_IN_A_BLOCK // dim + 1)), [])
    tokens, values = [], bytearray()  # which grows in place, so the matrix is never held twice
    for words, numbers in map_ahead(lambda block: _parse(block, dim, source.name), blocks, THREADS):
        tokens += words
        values += numbers.data
    return tokens, np.frombuffer(values, np.float32).reshape(-1, dim)


def write(path: Path, words: list[str], matrix: np.ndarray, header: bytes = b"") -> list[Path]:
    with writing(path) as file:
        file.write(header)
        rows = zip(words, spell_rows(matrix, " "), strict=True)
        file.writelines(b"%b %b\n" % (word.encode(), numbers) for word, numbers in rows)
    return [path]


def write_with_header(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    return write(path, words, matrix, b"%d %d\n" % matrix.shape)
