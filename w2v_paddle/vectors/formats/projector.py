"""The pair of TSV files that VisualDL and the TensorBoard Projector open."""

import io
from codecs import BOM_UTF8
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from w2v_paddle.compression import open_bytes
from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.formats.writing import writing
from w2v_paddle.vectors.word_vectors import Vectors

WORDS, NUMBERS = "_words.tsv", "_embds.tsv"
_ENDINGS = (  # ours, gensim's, and those of TensorBoard and its tutorials
    (WORDS, NUMBERS),
    ("metadata.tsv", "tensor.tsv"),
    ("metadata.tsv", "tensors.tsv"),
    ("metadata.tsv", "vectors.tsv"),
    ("meta.tsv", "vecs.tsv"),
)
_LABEL_COLUMNS = (b"word", b"words", b"token", b"label", b"name")


def find_pair(path: Path) -> tuple[Path, Path] | None:
    """The labels and the numbers, given either file or the prefix that they were exported under."""
    name = path.name if path.exists() else path.name + NUMBERS
    for endings in _ENDINGS:
        for given in (ending for ending in endings if ending in name):
            labels, numbers = (path.with_name(name.replace(given, ending)) for ending in endings)
            if labels.is_file() and numbers.is_file():
                return labels, numbers
    return None


def _labels(path: Path) -> list[bytes]:
    """The first line is a header exactly when there are several columns."""
    with open_bytes(path) as file:
        lines = [line for line in file.read().removeprefix(BOM_UTF8).splitlines() if line.strip()]
    if not lines or b"\t" not in lines[0]:
        return lines
    header, *rows = (line.split(b"\t") for line in lines)
    column = next((at for at, name in enumerate(header) if name.strip().lower() in _LABEL_COLUMNS), 0)
    return [b"".join(row[column : column + 1]) for row in rows]


def read(labels: Path, numbers: Path, source: Source) -> Vectors:
    from w2v_paddle.vectors.formats.text import read_rows

    with open_bytes(numbers) as content:
        file = io.BufferedReader(content, 1 << 20)  # type: ignore[type-var]  # lines are long
        first = file.readline().removeprefix(BOM_UTF8)
        lines = (line if line.isspace() else b"_ " + line for line in chain([first or b"\n"], file))
        _, matrix = read_rows(lines, len(first.split()) or 1, replace(source, name=str(numbers)))
    tokens = _labels(labels)[: source.limit]
    if len(tokens) != len(matrix):
        raise InputError(
            f"{labels} has {len(tokens):,} labels and {numbers} has {len(matrix):,} rows. "
            "They must match line for line, with no blank label, and a header only over several columns."
        )
    return source.vectors(source.decode(tokens), matrix)


def write(prefix: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    from w2v_paddle.vectors.formats.numbers import spell_rows

    paths = [Path(f"{prefix}{WORDS}"), Path(f"{prefix}{NUMBERS}")]
    with writing(paths[0]) as labels, writing(paths[1]) as numbers:
        labels.writelines(f"{word}\n".encode() for word in words)  # one column takes no header
        labels.flush()  # so that a full disk stops the export before either file is replaced
        numbers.writelines(row + b"\n" for row in spell_rows(matrix, "\t"))
    return paths
