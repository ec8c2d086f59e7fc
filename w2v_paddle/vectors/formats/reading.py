"""Telling a vector file's format from its content, and reading it."""

import io
import mmap
import re
import zlib
from codecs import BOM_UTF8, lookup
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from w2v_paddle.compression import decompressed, first_bytes
from w2v_paddle.download import fetch, is_url
from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats import binary, fasttext, npz, projector
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.word_vectors import Vectors

MOST_DIMENSIONS = 20_000
_HEAD = 1 << 20  # enough for two lines of the longest vectors
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(\n|\Z)")
_NUMBER = re.compile(rb"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_FRACTION = re.compile(rb"[-+]?\d*\.\d+(e[-+]?\d+)?", re.IGNORECASE)
_LOOK_ALIKES = {
    rb"\s*\Z": "empty. Fetch or write it again",
    rb"(?i)\s*<(!doctype|html|\?xml|head|body)(?!\S* -?\d)": "a web page. Download the file itself",
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to get the file",
    rb"\x80[\x02-\x05]": (
        "a pickle, which could run code if opened. "
        "If it is gensim's, write it again with `save_word2vec_format`"
    ),
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8",
    rb"[^\n\0]*\d ?\r[^\r\n]": "text whose lines end in CR alone. Save it with LF or CRLF",
    rb"\x93NUMPY": "a NumPy array without words. Save both in an .npz, as `vocab` and `embedding`",
    rb"(?s).{256}\0ustar": "a tar archive. Unpack it, and give the vector file",
    rb'(?s).{4}\0{4}\{"': "a safetensors file. If it is part of a run, give the run's whole folder",
}


def _ends_in_numbers(line: bytes) -> int:
    """How many numbers end the line, not counting its first field."""
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _seems_to_be(head: bytes, lines: list[bytes], width: int) -> str | None:
    """What a file without a header is, if it is not GloVe's layout."""
    for pattern, what in _LOOK_ALIKES.items():
        if re.match(pattern, head):
            return what
    if not width:
        return (
            f"no vector file: it starts {lines[0][:40].decode(errors='replace')!r}. "
            "Give a run, or a word2vec, GloVe, fastText, Projector or PaddleNLP file"
        )
    if all(_FRACTION.fullmatch(line.split()[0]) for line in lines):
        return f"numbers without words. Name it X{projector.NUMBERS}, beside its labels in X{projector.WORDS}"
    return None


def _read_records(stream: IO[bytes], source: Source) -> Vectors:
    """word2vec's two layouts and GloVe's, told apart by their first lines."""
    head = first_bytes(stream, _HEAD)
    header = _HEADER.match(head)
    skipped = stream.read(header.end() if header else 0)
    lines = [line for line in head[len(skipped) :].split(b"\n", 30)[:30] if line.strip()]
    widths = Counter(map(_ends_in_numbers, lines))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    if not header and (what := _seems_to_be(head, lines or [head], width)):
        raise InputError(f"{source.name} seems to be {what}.")
    dim = int(header[2]) if header else width
    if not 1 <= dim <= MOST_DIMENSIONS:
        raise InputError(
            f"{source.name} claims {dim:,} dimensions, not 1 to {MOST_DIMENSIONS:,}. Check line 1."
        )
    if header and (not lines or _ends_in_numbers(lines[0]) < min(dim, 2)):
        tokens, matrix = binary.read_rows(stream, dim, source)
    elif min(widths) > dim or max(widths) < dim:
        raise InputError(
            f"{source.name} claims {dim:,} dimensions, but its rows have {width:,}. Check line 1."
        )
    else:
        from w2v_paddle.vectors.formats import text  # Arrow is slow to import

        tokens, matrix = text.read_rows(stream, dim, source, start=skipped.count(b"\n") + 1)
    vectors = source.vectors(source.decode(tokens), matrix)
    if header:
        source.check_count(int(header[1]), len(tokens))
    return vectors


def _read_stream(file: IO[bytes], source: Source) -> Vectors:
    with decompressed(file, source.name) as content:
        stream = io.BufferedReader(content, _HEAD)  # type: ignore[type-var]
        if first_bytes(stream, 3) == BOM_UTF8:
            stream.read(3)
        if first_bytes(stream, 4) != fasttext.MAGIC:
            return _read_records(stream, source)
        if isinstance(getattr(content, "raw", None), io.FileIO) and content.seekable():
            return fasttext.read(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), source)
        return fasttext.read(stream.read(), source)


@contextmanager
def _opened_zip(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, EOFError, zlib.error, RuntimeError) as error:  # RuntimeError: it needs a password
        raise InputError(f"{path} cannot be read as a zip ({error}). Fetch it again, or unpack it.") from None


def _read_zip(path: Path, member: str | None, source: Source) -> Vectors:
    with _opened_zip(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if member is None and names and all(name.endswith(".npy") for name in names):
            return npz.read(archive, source)
        if member is None and len(names) == 1:
            member = names[0]
        if member not in names:
            raise InputError(
                f"{path} holds {', '.join(names[:10]) or 'nothing'}. Name one, as in {path}/NAME."
            )
        with archive.open(member) as file:
            return _read_stream(file, replace(source, name=f"{path}/{member}"))


def read_file(location: str, limit: int | None, encoding: str) -> Vectors:
    path = fetch(location) if is_url(location) else Path(location).expanduser()
    try:
        source = Source(str(path), limit, lookup(encoding).name)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Give one such as utf-8, gbk or cp1252."
        ) from None
    if archive := next((parent for parent in path.parents if parent.is_file()), None):
        return _read_zip(archive, path.relative_to(archive).as_posix(), source)
    if pair := projector.find_pair(path):
        return projector.read(*pair, source)
    if not path.exists():
        raise InputError(f"There is no run or vector file {path}. Check the path.")
    with path.open("rb") as file:
        is_zip = first_bytes(file, 4) in (b"PK\3\4", b"PK\5\6")
        return _read_zip(path, None, source) if is_zip else _read_stream(file, source)
