"""Reading gz, bz2 and xz files as if they were plain."""

import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path, PurePath
from typing import IO

from w2v_paddle.errors import InputError

SUFFIXES = (".gz", ".bz2", ".xz")
_BZ2_STARTS = tuple(b"BZh%d%s" % (level, mark) for level in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P"))
_STARTS = {"gzip": (b"\x1f\x8b\x08",), "bz2": _BZ2_STARTS, "lzma": (b"\xfd7zXZ\x00",)}


def plain_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix under any compression, in lower case: `.csv` for `a.CSV.gz`."""
    name = PurePath(os.fspath(path).lower())
    return PurePath(name.stem).suffix if name.suffix in SUFFIXES else name.suffix


def first_bytes(stream: IO[bytes], count: int) -> bytes:
    """Up to `count` of the next bytes of a buffered stream, which stay unread."""
    return stream.peek(count)[:count]  # type: ignore[attr-defined]


@contextmanager
def decompressed(stream: IO[bytes], name: object) -> Iterator[IO[bytes]]:
    """The content of a buffered stream. Its first bytes decide, since browsers unpack without renaming."""
    start = first_bytes(stream, 10)
    module = next((import_module(name) for name, marks in _STARTS.items() if start.startswith(marks)), None)
    if module is None:
        yield stream
        return
    try:
        with io.BufferedReader(module.open(stream), 1 << 16) as content:
            yield content
    except (EOFError, OSError, getattr(module, "LZMAError", zlib.error)) as error:
        if getattr(error, "errno", None):  # the system's complaint, not the decoder's
            raise
        raise InputError(f"{name} is damaged or cut short ({error}). Fetch or copy it again.") from None


@contextmanager
def open_bytes(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file for reading, in a `with` block."""
    with Path(path).open("rb") as file, decompressed(file, path) as content:
        yield content
