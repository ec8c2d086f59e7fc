"""How an exported file is opened."""

import io
from bz2 import BZ2File
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from gzip import GzipFile
from lzma import LZMAFile
from pathlib import Path
from typing import IO, Any

from w2v_paddle.files import replacing

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: io.BufferedWriter(GzipFile("", "wb", 6, file, mtime=0)),
    ".bz2": partial(BZ2File, mode="wb"),
    ".xz": partial(LZMAFile, mode="wb", preset=1),
}


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """The file appears only once it is whole, and is compressed if its suffix says so."""
    compress = _COMPRESSORS.get(path.suffix.lower(), nullcontext)
    with replacing(path.resolve()) as draft, draft.open("wb", 1 << 20) as file, compress(file) as content:
        yield content
