"""Named columns of CSV, TSV, JSON Lines and Parquet files, a row at a time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import IO, Any

import pyarrow as pa

from w2v_paddle.console import warn
from w2v_paddle.data.chunks import MAX_RECORD_CHARACTERS, too_long
from w2v_paddle.errors import InputError

Row = Sequence[Any]

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50
_SAMPLE_LINES = 10_000
_read_json = json.JSONDecoder(strict=False).decode  # `json.loads` would make one for each line


class MissingColumn(InputError):
    pass


def _fold(name: object) -> str:
    return re.sub(r"[\s_-]+", " ", str(name)).strip().casefold()


def no_such_column(
    name: str, missing: Sequence[str], wanted: Sequence[str], present: Iterable[object]
) -> InputError:
    listed = ", ".join(f"{column!s:.30}" for column in islice(present, 20) if column != "")
    if missing:
        how = f"{len(wanted)} of these, in the order of {','.join(wanted)}" if len(wanted) > 1 else "one of"
        return MissingColumn(f"{name} has no column {' and '.join(missing)}. Set column to {how}: {listed}.")
    return InputError(
        f"{name} is a table. Set column to the one that holds the text ({listed}). "
        "For a CSV of baskets with no header, set tokenizer: delimiter."
    )


def find_columns(name: str, columns: Sequence[str], header: Sequence[object]) -> list[int]:
    """Where each column is in the header. Letter case and spacing count only to tell two apart."""
    if not columns:
        raise no_such_column(name, (), (), header)
    places = []
    for column in columns:
        exact = [place for place, title in enumerate(header) if title == column]
        found = exact or [place for place, title in enumerate(header) if _fold(title) == _fold(column)]
        if not found:
            raise no_such_column(name, [column], columns, header)
        if len(found) > 1:
            raise InputError(f"{name} has {len(found)} columns named {column}. Rename all but one.")
        places += found
    return places


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _is_unquoted(tsv_lines: Sequence[str]) -> bool:
    """Many tools write TSV with no quoting, which shows as text after what looks like a closing quote."""
    try:
        list(csv.reader(tsv_lines, delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def _records(
    lines: Iterable[str], name: str, separator: str, above: int = 0, keep_blank: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Rows, each with the number of the line where it starts."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    reader = csv.reader(
        chain(sample, lines),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if separator == "\t" and _is_unquoted(sample) else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != " ",
        strict=True,
    )
    number = above + 1
    try:
        for cells in reader:
            if keep_blank or any(cells):
                yield number, cells
            number = above + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"A cell in line {number:,} of {name}", "Look for an unclosed quote.") from None
        raise InputError(
            f"{name} has a stray or unclosed quote in line {number:,}. "
            'Quote the cell, and write each " in it as "".'
        ) from None


def _head(lines: Iterator[str]) -> list[str]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    return list(islice(lines, _LINES_ABOVE_HEADER))


def _commonest_separator(head: Sequence[str]) -> str:
    return max(_SEPARATORS, key=lambda separator: sum(separator in line for line in head))


def _find_header(head: Sequence[str], name: str, columns: Sequence[str]) -> tuple[int, str]:
    """The header's line and separator: the first under which it names the columns."""
    wanted = set(map(_fold, columns))
    filled = [number for number, line in enumerate(head) if line.strip(_SEPARATORS + " \r\n")]
    found = [
        (number, separator)
        for number in filled
        for separator in sorted(_SEPARATORS, key=head[number].count, reverse=True)
        if wanted and wanted <= set(map(_fold, _cells(head[number], separator)))
    ]
    if not found:
        separator = _commonest_separator(head)
        header = max(
            (_cells(head[number], separator) for number in filled), key=lambda row: sum(map(bool, row))
        )
        find_columns(name, columns, header)
    number, separator = found[0]
    if sum(map(bool, _cells(head[number], separator))) == 1:  # perhaps a title that reads like the column
        return next(
            (later for later in found if [later[0]] == filled[filled.index(number) + 1 :][:1]), found[0]
        )
    return number, separator


def csv_rows(
    lines: Iterator[str], name: str, columns: Sequence[str], keep_blank: bool = False
) -> Iterator[Row]:
    """With `keep_blank`, a row of empty cells counts, so that results line up with the file's rows."""
    head = _head(lines)
    if not "".join(head).strip(_SEPARATORS + " \r\n"):
        return
    above, separator = _find_header(head, name, columns)
    records = _records(chain(head[above:], lines), name, separator, above, keep_blank)
    _, header = next(records)
    places = find_columns(name, columns, header)
    width, short = len(header), 0
    pick = itemgetter(*places) if len(places) > 1 else lambda cells: (cells[places[0]],)
    for number, cells in records:
        if len(cells) == width:  # nearly always
            pass
        elif width == 1:  # one column needs no separator, so programs do not quote it
            cells = [separator.join(cells)]
        elif len(cells) < width and not any(cells):
            continue
        elif any(cells[width:]):
            raise InputError(
                f"Line {number:,} of {name} has {len(cells)} cells and the header {width}. "
                f"Put quotes around text that holds {separator!r}."
            )
        elif len(cells) <= max(places):
            short += 1
            cells += [""] * width
        if cells != header:  # files joined end to end repeat it
            yield pick(cells)
    if short:
        warn(f"{short:,} rows of {name} end before {' or '.join(columns)}, which counts as empty there.")


def csv_baskets(lines: Iterator[str], name: str, separator: str | None) -> Iterator[list[str]]:
    """Every cell of every row, for a file with no header."""
    head = _head(lines)
    for _, cells in _records(chain(head, lines), name, separator or _commonest_separator(head)):
        yield list(map(str.strip, cells))


def mapping_rows(records: Iterable[Any], name: str, columns: Sequence[str]) -> Iterator[Row]:
    """Fields of dictionaries, of which some may lack one. With no columns, each record is itself a cell."""
    layouts: dict[tuple[Any, ...], list[Any]] = {}
    keys_seen: dict[Any, None] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            if columns:
                raise InputError(f"column has no effect: item {number:,} of {name} has no fields. Remove it.")
            yield [record]
            continue
        if not columns:
            raise InputError(f"{name} has fields. Set column to one of: {', '.join(map(str, record)):.300}.")
        if (keys := tuple(record)) not in layouts:
            folded = {_fold(key): key for key in keys}
            layouts[keys] = [column if column in record else folded.get(_fold(column)) for column in columns]
            keys_seen |= dict.fromkeys(keys)
        yield [record.get(key) for key in layouts[keys]]
        if number == _SAMPLE_LINES:
            _check_seen(name, columns, keys_seen)
    if keys_seen:
        _check_seen(name, columns, keys_seen)


def _check_seen(name: str, columns: Sequence[str], keys: Iterable[Any]) -> None:
    if missing := [column for column in columns if _fold(column) not in map(_fold, keys)]:
        raise no_such_column(name, missing, columns, keys)


def _json_values(lines: Iterable[str], name: str) -> Iterator[Any]:
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        try:
            value = _read_json(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Line {number:,} of {name} is not JSON ({getattr(error, 'msg', 'too large')}). "
                "Write JSON Lines: one whole record a line."
            ) from None
        is_records = isinstance(value, list) and value and isinstance(value[0], dict)
        yield from value if is_records else [value]


def json_rows(lines: Iterable[str], name: str, columns: Sequence[str]) -> Iterator[Row]:
    return mapping_rows(_json_values(lines, name), name, columns)


def parquet_rows(stream: IO[bytes], name: str, columns: Sequence[str]) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        header = file.schema_arrow.names
        chosen = [header[place] for place in find_columns(name, columns, header)]
        for batch in file.iter_batches(1024, columns=chosen, use_threads=False):
            yield from zip(*(batch[column].to_pylist() for column in chosen), strict=True)
    except (pa.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {name} as Parquet ({reason}). Fetch or write it again.") from None
