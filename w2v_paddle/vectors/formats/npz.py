"""The `.npz` of PaddleNLP's `TokenEmbedding`: the arrays `vocab` and `embedding`."""

import math
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from w2v_paddle.errors import InputError
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.formats.writing import writing
from w2v_paddle.vectors.word_vectors import Vectors

MOST_BYTES_OF_WORDS = 4 << 30
_BYTES_IN_A_BLOCK = 1 << 18


def _array(archive: ZipFile, name: str, source: Source) -> np.ndarray:
    """As `np.load`, which would allocate whatever the header claims, and could not stop at `limit`."""
    with archive.open(f"{name}.npy") as file:
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        )
        shape, by_columns, dtype = read_header(file)
        if dtype.hasobject:
            raise ValueError(f"{name} holds pickled objects, which could run code")
        if source.limit and not by_columns:
            shape = (min(shape[0], source.limit), *shape[1:])
        size, data = math.prod(shape) * dtype.itemsize, bytearray()
        while len(data) < size and (block := file.read(min(size - len(data), _BYTES_IN_A_BLOCK))):
            data += block  # one large read would hold it twice
    return np.frombuffer(data, dtype).reshape(shape, order="F" if by_columns else "C")[: source.limit]


def read(archive: ZipFile, source: Source) -> Vectors:
    try:
        words, matrix = _array(archive, "vocab", source), _array(archive, "embedding", source)
        if words.ndim != 1 or matrix.ndim != 2 or len(words) != len(matrix) or not matrix.shape[1]:
            raise ValueError(f"their shapes are {words.shape} and {matrix.shape}")
        matrix = matrix.astype(np.float32, copy=False)
    except (KeyError, ValueError, IndexError, OverflowError) as error:
        raise InputError(
            f"{source.name} is not PaddleNLP's layout ({error}). "
            "Save `vocab`, an array of strings, and `embedding`, with a row for each."
        ) from None
    spelt = source.decode(words.tolist()) if words.dtype.kind == "S" else list(map(str, words.tolist()))
    return source.vectors(spelt, matrix)


def write(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    longest = max(words, key=len)
    if 4 * len(longest) * len(words) > MOST_BYTES_OF_WORDS:
        raise InputError(
            f"npz pads every word to the longest, and {longest[:20]!r}... has {len(longest):,} characters. "
            "Export fewer words, or another format."
        )
    with writing(path) as file:
        np.savez(file, vocab=np.array(words), embedding=matrix)
    return [path]
