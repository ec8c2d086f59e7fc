"""Text in parts of any size, regrouped into chunks that end where a line or a token does."""

import io
from collections.abc import Iterable, Iterator, Sequence

from w2v_paddle.errors import InputError

CHUNK_CHARACTERS = 2_000_000
MAX_RECORD_CHARACTERS = 64_000_000


def too_long(what: str, remedy: str) -> InputError:
    return InputError(f"{what} is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters. {remedy}")


def _last_break(text: str, start: int, breaks: Sequence[str]) -> int:
    for mark in breaks:
        if (at := text.rfind(mark, start, start + CHUNK_CHARACTERS)) >= 0:
            return at + len(mark)
    return start


def chunks(parts: Iterable[str], breaks: Sequence[str], overlong: InputError) -> Iterator[str]:
    """Each chunk but the last ends with one of `breaks`, the earliest listed that is in reach."""
    unbroken: list[str] = []  # whole stretches that had no break
    waiting: list[str] = []
    size = 0
    for part in parts:
        waiting.append(part)
        size += len(part)
        if size < CHUNK_CHARACTERS:
            continue
        text, start = "".join(waiting), 0
        while len(text) - start >= CHUNK_CHARACTERS:
            if (end := _last_break(text, start, breaks)) > start:
                yield "".join([*unbroken, text[start:end]])
                unbroken = []
            else:
                end = start + CHUNK_CHARACTERS
                unbroken.append(text[start:end])
                if len(unbroken) * CHUNK_CHARACTERS > MAX_RECORD_CHARACTERS:
                    raise overlong
            start = end
        waiting, size = [text[start:]], len(text) - start
    yield "".join(unbroken + waiting)


def lines(parts: Iterable[str], name: str) -> Iterator[str]:
    """Lines with their ends. Unlike `str.splitlines`, this takes only CR and LF as ends."""
    for chunk in chunks(parts, "\n\r", too_long(f"A line of {name}", "Write one record a line.")):
        yield from io.StringIO(chunk.replace("\0", " "), newline="")  # Python 3.10's csv rejects NUL
