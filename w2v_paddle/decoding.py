"""Bytes to text: UTF-8, unless a byte-order mark or the user says otherwise."""

import codecs
import sys
from collections.abc import Iterator
from typing import IO

from w2v_paddle.errors import InputError

READ_BYTES = 1 << 20
_MARKS = {  # UTF-32's start with UTF-16's, so they come first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def marked_encoding(start: bytes) -> str | None:
    return next((named for mark, named in _MARKS.items() if start.startswith(mark)), None)


def decode(
    stream: IO[bytes],
    name: str,
    encoding: str | None = None,
    remedy: str = "Set encoding to the one it was saved in, such as gbk, cp1252 or utf-16-le.",
    span: range = range(sys.maxsize),
) -> Iterator[str]:
    """The text of a stream in parts of any size, without byte-order marks. It stands at `span`'s start."""
    data, position = stream.read(min(READ_BYTES, len(span))), span.start
    encoding = marked_encoding(data) or encoding or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            at = position + len(data) - len(error.object) + error.start
            raise InputError(
                f"{name} is not {encoding} text: byte {at:,} is 0x{error.object[error.start]:02x}. {remedy}"
            ) from None
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text: {error}. {remedy}") from None
        if not position and text.count("\0", 0, 1024) > 2:  # binary, or UTF-16 with no mark
            raise InputError(f"{name} is not {encoding} text: it has NUL bytes at its start. {remedy}")
        yield text.replace("\ufeff", "")
        if not data:
            return
        position += len(data)
        data = stream.read(min(READ_BYTES, span.stop - position))
