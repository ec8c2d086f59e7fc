"""One reader for every kind of corpus. It yields text, in which line breaks end sentences, or token lists."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from numbers import Real
from typing import IO, Any

from w2v_paddle.compression import decompressed, first_bytes
from w2v_paddle.config import Config
from w2v_paddle.data import tables
from w2v_paddle.data.chunks import lines
from w2v_paddle.data.sources import Source
from w2v_paddle.decoding import decode, marked_encoding
from w2v_paddle.errors import InputError
from w2v_paddle.text.blocks import is_missing

Item = str | list[Any]

_FORMATS = (
    dict.fromkeys((".csv", ".tsv", ".tab"), "csv")
    | dict.fromkeys((".jsonl", ".ndjson", ".json"), "json")
    | dict.fromkeys((".parquet", ".pq"), "parquet")
)
_MEDIAWIKI = re.compile(r"\s*(<\?xml[^>]*>\s*)?<mediawiki\b")
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_WIKI_COLUMNS = ("title", "text", "categories")


def open_format(source: Source, stream: IO[bytes], config: Config) -> tuple[str, Iterator[str]]:
    """The format, from the name or else from how the text starts; and the text."""
    parts = decode(stream, source.name, config.encoding)
    if source.suffix in _FORMATS:
        return _FORMATS[source.suffix], parts
    start = next(parts)
    if _MEDIAWIKI.match(start):
        kind = "mediawiki"
    elif source.suffix == ".xml":
        raise InputError(f"{source.name} is XML but no MediaWiki export. Extract its text first.")
    elif _JSON_OBJECT.match(start):
        kind = "json"
    else:
        kind = "csv" if config.column and source.file is None else "text"
    return kind, chain([start], parts)


def _items(rows: Iterable[tables.Row], name: str) -> Iterator[Item]:
    """Each cell as one sentence."""
    for cell in chain.from_iterable(rows):
        if isinstance(cell, str):
            yield cell + "\n"
        elif isinstance(cell, list):
            yield cell
        elif is_missing(cell):
            continue
        elif hasattr(cell, "tolist") or hasattr(cell, "as_py"):
            yield from _items([[cell.tolist() if hasattr(cell, "tolist") else cell.as_py()]], name)
        elif isinstance(cell, Real):
            yield f"{cell}\n"
        elif isinstance(cell, Iterable) and not isinstance(cell, bytes | bytearray | Mapping):
            yield sorted(cell, key=str) if isinstance(cell, Set) else list(cell)
        else:
            raise InputError(
                f"{name} holds {cell!r:.40}, which is neither text nor a list of tokens. Convert it."
            )


def _wiki_rows(parts: Iterator[str], name: str, columns: Sequence[str], workers: int) -> Iterator[tables.Row]:
    from w2v_paddle.data.mediawiki import pages

    places = tables.find_columns(name, columns or _WIKI_COLUMNS, _WIKI_COLUMNS)
    for page in pages(parts, name, workers):
        cells = page.title, page.text, "".join(f"{category}\n" for category in page.categories)
        yield [cells[place] for place in places]


def table_rows(
    kind: str,
    stream: IO[bytes],
    parts: Iterator[str],
    name: str,
    columns: Sequence[str],
    workers: int,
    keep_blank: bool = False,
) -> Iterator[tables.Row]:
    """The cells of these columns, for any kind that `open_format` gives. Plain text is read as CSV."""
    if kind == "mediawiki":
        return _wiki_rows(parts, name, columns, workers)
    if kind == "parquet":
        return tables.parquet_rows(stream, name, columns)
    if kind == "json":
        return tables.json_rows(lines(parts, name), name, columns)
    return tables.csv_rows(lines(parts, name), name, columns, keep_blank)


def _is_baskets(config: Config) -> bool:
    return config.tokenizer == "delimiter" and not config.column


def is_plain_utf8(source: Source, config: Config) -> bool:
    """Whether a part of the file can be read without what comes before it."""
    if str(source.file) != source.name:  # a pipe, or a member of an archive
        return False
    with source.open_raw() as raw, decompressed(raw, source.name) as stream:
        encoding = marked_encoding(first_bytes(stream, 4)) or codecs.lookup(config.encoding or "utf-8").name
        return stream is raw and encoding == "utf-8" and open_format(source, stream, config)[0] == "text"


def _read_span(source: Source, span: range) -> Iterator[str]:
    with source.open_raw() as file:
        file.seek(span.start)
        yield from decode(file, source.name, span=span)
        if not file.read(1):
            yield "\n"


def _read_source(source: Source, config: Config, delimiter: str, workers: int) -> Iterator[Item]:
    name, columns = source.name, config.column
    if source.span:
        yield from _read_span(source, source.span)
        return
    with source.open() as stream:
        kind, parts = open_format(source, stream, config)
        if kind == "csv" and _is_baskets(config) and len(delimiter) == 1:
            yield from tables.csv_baskets(
                lines(parts, name), name, delimiter if "delimiter" in config.given else None
            )
        elif kind == "text" or (kind == "csv" and _is_baskets(config)):
            yield from parts
            yield "\n"
        else:
            yield from _items(table_rows(kind, stream, parts, name, columns, workers), name)


def read_sources(sources: Iterable[Source], config: Config, delimiter: str, workers: int) -> Iterator[Item]:
    return chain.from_iterable(_read_source(source, config, delimiter, workers) for source in sources)


def _has_columns(source: Source, config: Config) -> bool:
    if source.file is None:
        return True
    with source.open() as stream:
        return open_format(source, stream, config)[0] != "text"


def check_settings(sources: Sequence[Source], config: Config) -> None:
    """Refuse a setting that none of these files would use."""
    if config.encoding:
        try:
            "".encode(config.encoding)
        except (LookupError, UnicodeError):
            raise InputError(f"There is no encoding {config.encoding!r}. Try utf-8, gbk or cp1252.") from None
        if all(_FORMATS.get(source.suffix) == "parquet" for source in sources):
            raise InputError("encoding has no effect on Parquet, which is always UTF-8. Remove it.")
    if config.column and not any(_has_columns(source, config) for source in sources):
        raise InputError(
            f"column has no effect on plain text such as {sources[0].name}. "
            "Remove it, or give a table a name that ends in .csv, .tsv, .jsonl or .parquet."
        )


def read_iterable(corpus: Any, config: Config) -> Iterator[Item]:
    """Texts, token lists, dictionaries or a data frame, from Python."""
    name = "The corpus"
    if config.encoding:
        raise InputError("encoding has no effect on text that comes from Python. Remove it.")
    if isinstance(corpus, bytes | Mapping) or not (
        isinstance(corpus, Iterable) or hasattr(corpus, "__getitem__")
    ):
        raise InputError(
            f"corpus must be a path, or an iterable of texts or token lists, not {corpus!r:.40}."
        )
    return _items(python_rows(corpus, name, config.column), name)


def python_rows(records: Any, name: str, columns: Sequence[str]) -> Iterator[tables.Row]:
    if hasattr(records, "columns"):  # a data frame, which would iterate over its names
        header = list(getattr(records, "column_names", records.columns))
        chosen = [records[header[place]] for place in tables.find_columns(name, columns, header)]
        return zip(*chosen, strict=True)
    return tables.mapping_rows(
        sorted(records, key=str) if isinstance(records, Set) else records, name, columns
    )
