"""The rows that a task works on: from a file, a folder, a data frame or a list."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO, Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.data.chunks import lines
from w2v_paddle.data.reader import check_settings, open_format, python_rows, table_rows
from w2v_paddle.data.sources import Source, find_sources
from w2v_paddle.data.tables import MissingColumn, Row
from w2v_paddle.errors import InputError
from w2v_paddle.machine import usable_cores
from w2v_paddle.text.blocks import is_missing

MOST_ROWS = 2_000_000
TEXT_COLUMNS = ("text", "question")
# A table on a pipe has no suffix to go by, and its header must not count as a text.
_HEADER = re.compile(rf'(.*[,;|\t])?"?({"|".join(TEXT_COLUMNS)})"?[,;|\t\r\n]', re.IGNORECASE)
_LIKE_A_PATH = re.compile(r"-|\S*[./]\S+")
Columns = str | Sequence[str]


def _stream(content: bytes) -> IO[bytes]:
    return io.BufferedReader(io.BytesIO(content))  # type: ignore[type-var]


def _in_memory(source: Source) -> Source:
    with source.open_raw() as raw:
        return Source(source.name, partial(_stream, raw.read()), Path(source.name))


def _sources(path: str | os.PathLike[str]) -> list[Source]:
    try:
        with find_sources([path]) as sources:
            return list(map(_in_memory, sources))
    except InputError as error:
        if not isinstance(path, str) or _LIKE_A_PATH.fullmatch(path) or os.path.exists(path):  # noqa: PTH110
            raise
        raise InputError(
            f"There is no file {path!r:.200}. Texts are read from a file, one a row: "
            "give its name, or - for standard input, or in Python a list."
        ) from error


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def is_empty(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else is_missing(cell)


def as_text(cell: Any) -> str:
    if type(cell) is str:  # nearly always
        return "" if cell.isspace() else cell
    if is_empty(cell):
        return ""
    if isinstance(cell, str) or not isinstance(cell, Iterable):
        return str(cell)
    raise InputError(f"{cell!r:.40} stands where a text should. Give one string for each.")


class Table:
    """Held in memory, so that several layouts can be tried even on a pipe."""

    def __init__(self, data: Any, column: Columns = (), encoding: str | None = None) -> None:
        self._config = configure(column=column, encoding=encoding)
        self.named = self._config.column
        self.name = os.fspath(data) if is_path(data) else "The data"
        self._sources: list[Source] = []
        self._read: dict[tuple[str, ...], list[Row]] = {}
        if is_path(data):
            self._sources = _sources(data)
            check_settings(self._sources, replace(self._config, column=()))
        elif isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
            raise InputError(f"Give a path, a data frame or a list of rows, not a {type(data).__name__}.")
        else:
            self._records = data if hasattr(data, "columns") else list(data)

    def _from_each_file(self, columns: Sequence[str]) -> Iterator[Iterable[Row]]:
        for source in self._sources:
            with source.open() as stream:
                kind, parts = open_format(source, stream, self._config)
                if kind == "text" and len(columns) == 1 and not self.named:
                    start = next(parts)
                    parts = chain([start], parts)
                    if not _HEADER.match(start):
                        yield zip(map(str.rstrip, lines(parts, source.name), repeat("\r\n")))
                        continue
                yield table_rows(kind, stream, parts, source.name, columns, usable_cores(), True)

    def _from_python(self, columns: Sequence[str]) -> Iterable[Row]:
        records = self._records
        if not isinstance(records, list) or any(isinstance(record, Mapping) for record in records):
            return python_rows(records, self.name, columns)
        rows = [
            list(record) if isinstance(record, tuple | list | np.ndarray) else [record] for record in records
        ]
        if any(len(row) != len(columns) for row in rows):
            raise MissingColumn(
                f"Each row must hold {len(columns)}: {', '.join(columns)}. Check their lengths."
            )
        return rows

    def _under(self, columns: Sequence[str]) -> list[Row]:
        if (key := tuple(columns)) not in self._read:
            found = self._from_each_file(columns) if self._sources else [self._from_python(columns)]
            self._read[key] = list(islice(chain.from_iterable(found), MOST_ROWS + 1))
        return self._read[key]

    def rows(self, *layouts: Sequence[str]) -> list[Row]:
        """The cells under the first layout whose columns are all there."""
        failures = []
        for columns in layouts:
            try:
                rows = self._under(columns)
            except MissingColumn as error:
                failures.append((columns, error))
                continue
            if len(rows) > MOST_ROWS:
                raise InputError(f"{self.name} has over {MOST_ROWS:,} rows, which is the limit. Split it up.")
            if not rows:
                raise InputError(f"{self.name} has no rows. Check that it is the right file.")
            return rows
        raise min(failures, key=lambda failure: len(failure[0]))[1]  # what even the shortest layout lacks

    def has(self, columns: Sequence[str]) -> bool:
        try:
            return bool(self.rows(columns))
        except MissingColumn:
            return False

    def columns(self, usual: Sequence[str]) -> Sequence[str]:
        """The columns that the user named in the place of these, or else these."""
        if self.named and len(self.named) != len(usual):
            raise InputError(
                f"column names {len(self.named)} here. Name {len(usual)}, in the order of {','.join(usual)}."
            )
        return self.named or usual

    def texts(self) -> list[str]:
        """One text a row: a line of plain text, or a column."""
        return [as_text(text) for (text,) in self.rows(*(self.columns([name]) for name in TEXT_COLUMNS))]
