"""Writing vectors for other tools."""

import os
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from w2v_paddle.compression import plain_suffix
from w2v_paddle.console import warn
from w2v_paddle.errors import InputError, did_you_mean
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.word_vectors import Vectors, check_positive

_SURROGATE = r"[\ud800-\udfff]"
_ENDS_A_WORD = rf"[ \t-\r\0]|\A\Z|\A\ufeff|{_SURROGATE}"
_ENDS_A_LABEL = rf"[\t\n\r\0]|\A[\s\ufeff]*\Z|\A\ufeff|{_SURROGATE}"  # the Projector skips blank lines


@dataclass(frozen=True)
class _Format:
    module: str  # in formats/, imported on use
    writer: str
    suffix: str
    cannot_hold: str | None  # a pattern for the parts of a token that would read back wrongly
    has_float16: bool = True


_FORMATS = {
    "tsv": _Format("projector", "write", "", _ENDS_A_LABEL),
    "word2vec": _Format("text", "write_with_header", ".txt", _ENDS_A_WORD),
    "word2vec-binary": _Format("binary", "write", ".bin", _ENDS_A_WORD, has_float16=False),
    "glove": _Format("text", "write", ".glove.txt", _ENDS_A_WORD),
    "fasttext": _Format("text", "write_with_header", ".vec", _ENDS_A_WORD),
    "npz": _Format("npz", "write", ".npz", r"\0\Z"),
    "paddle": _Format("paddle_files", "write_weights", ".pdparams", None),
    "paddle-inference": _Format("paddle_files", "write_inference_model", "", None, has_float16=False),
}
EXPORT_FORMATS = tuple(_FORMATS)


def _format(name: str) -> _Format:
    if name not in _FORMATS:
        raise InputError(
            f"There is no export format {name!r}.{did_you_mean(name, _FORMATS)} "
            f"The formats are {', '.join(_FORMATS)}."
        )
    return _FORMATS[name]


def export_name(format: str, stem: str = "vectors") -> str:
    """A fitting name to export this format under. An unknown format is refused."""
    return stem + _format(format).suffix


def format_of(output: str) -> str:
    """The format that a file's name asks for. Any other name is a prefix, as tsv takes."""
    suffix = plain_suffix(output)
    return next((name for name, format in _FORMATS.items() if format.suffix == suffix), "tsv")


def _target(output: str | os.PathLike[str], format: str) -> Path:
    """A folder gets a fitting name inside it. For a prefix, only a final slash marks a folder."""
    path, is_prefix = Path(output).expanduser(), not _format(format).suffix
    is_folder = os.fspath(output).endswith(("/", os.sep, ".")) or (path.is_dir() and not is_prefix)
    return path / export_name(format) if is_folder else path


def check_not_overwritten(source: str, output: str, format: str) -> None:
    """An export may hold less than its source, so it never takes that file's place."""
    from w2v_paddle.vectors.formats.projector import find_pair

    read, written = (
        {file.resolve() for file in find_pair(path) or (path, *path.parents) if file.is_file()}
        for path in (Path(source).expanduser(), _target(output, format))
    )
    if lost := read & written:
        raise InputError(f"{min(lost)} is what is being read, and would be lost. Choose another output.")


def _spell(part: re.Match[str]) -> str:
    return "".join("_" if char == " " else f"<U+{ord(char):04X}>" for char in part[0]) or "<empty>"


def _respelt(words: list[str], cannot_hold: str, format: str) -> list[str]:
    """The words, with a distinct new spelling for each that the format cannot hold."""
    pattern = re.compile(cannot_hold)
    # Letters and digits are safe in every format, and far quicker to tell than the pattern.
    rows = [row for row, word in enumerate(words) if not word.isalnum() and pattern.search(word)]
    if not rows:
        return words
    spelt, taken = list(words), set(words)
    for row in rows:
        spelt[row] = pattern.sub(_spell, words[row])
        while spelt[row] in taken:
            spelt[row] += "_"
        taken.add(spelt[row])
    warn(
        f"{format} cannot hold {len(rows):,} of the tokens, so they are respelt, "
        f"as {words[rows[0]]!r} to {spelt[rows[0]]!r}. A run folder keeps every token as it is."
    )
    return spelt


def export(
    vectors: Vectors,
    output: str | os.PathLike[str],
    format: str,
    *,
    top: int | None,
    unit_length: bool,
    float16: bool,
) -> list[Path]:
    how = _format(format)
    check_positive(top=top)
    words, matrix = vectors.words[:top], vectors.matrix[:top]
    if unit_length:
        matrix = unit(matrix)
    if float16:
        if not how.has_float16:
            raise InputError(f"{format} holds only float32. Leave float16 out, or choose npz.")
        if max(matrix.max(), -matrix.min()) > np.finfo(np.float16).max:
            raise InputError("Some numbers are too large for float16. Scale them to unit length as well.")
        matrix = matrix.astype(np.float16)
    if how.cannot_hold:
        words = _respelt(words, how.cannot_hold, format)
    path = _target(output, format)
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(
            f"{path} is a pipe or a device, and exports are written as files. Give a file's name."
        )
    write = getattr(import_module(f"{__package__}.formats.{how.module}"), how.writer)
    try:
        return write(path, words, matrix)
    except OSError as error:
        reason = f"{error.filename} is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(
            f"Could not write {path}: {reason or error}. Make room, or choose another path."
        ) from error
