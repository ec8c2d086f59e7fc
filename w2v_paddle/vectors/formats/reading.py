"""Opening a vector file, which may be a URL, compressed or in a zip, for its format's reader."""

import io
import mmap
import zlib
from codecs import BOM_UTF8, lookup
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from w2v_paddle.compression import decompressed, first_bytes
from w2v_paddle.download import fetch, is_url
from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats import fasttext, npz, projector, records
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.word_vectors import Vectors


def _read_stream(file: IO[bytes], source: Source) -> Vectors:
    with decompressed(file, source.name) as content:
        stream = io.BufferedReader(content, records.HEAD)  # type: ignore[type-var]
        if first_bytes(stream, 3) == BOM_UTF8:
            stream.read(3)
        if first_bytes(stream, 4) != fasttext.MAGIC:
            return records.read(stream, source)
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
        raise InputError(
            f"There is no run or vector file {path}. Check the path; in a command it comes first."
        )
    with path.open("rb") as file:
        is_zip = first_bytes(file, 4) in (b"PK\3\4", b"PK\5\6")
        return _read_zip(path, None, source) if is_zip else _read_stream(file, source)
