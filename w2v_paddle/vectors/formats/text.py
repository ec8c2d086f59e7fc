"""A word and its numbers on each line: word2vec text and fastText `.vec` with a header, GloVe without."""

from pathlib import Path

import numpy as np

from w2v_paddle.files import replacing
from w2v_paddle.vectors.formats.numbers import spell_rows


def write(path: Path, words: list[str], matrix: np.ndarray, header: bytes = b"") -> list[Path]:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(header)
        rows = zip(words, spell_rows(matrix, " "), strict=True)
        file.writelines(b"%b %b\n" % (word.encode(), numbers) for word, numbers in rows)
    return [path]


def write_with_header(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    return write(path, words, matrix, b"%d %d\n" % matrix.shape)
