"""word2vec's two layouts and GloVe's, told from each other and from other files by their first lines."""

import re
from collections import Counter
from itertools import takewhile
from typing import IO

from w2v_paddle.compression import first_bytes
from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats import binary, projector
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.word_vectors import Vectors

MOST_DIMENSIONS = 20_000
HEAD = 1 << 20  # enough for two lines of the longest vectors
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


def read(stream: IO[bytes], source: Source) -> Vectors:
    head = first_bytes(stream, HEAD)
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
