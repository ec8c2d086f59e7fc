"""The pair of TSV files that VisualDL and the TensorBoard Projector open."""

from pathlib import Path

import numpy as np

from w2v_paddle.files import replacing
from w2v_paddle.vectors.formats.numbers import spell_rows

WORDS, NUMBERS = "_words.tsv", "_embds.tsv"


def write(prefix: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    paths = [Path(f"{prefix}{WORDS}"), Path(f"{prefix}{NUMBERS}")]
    with replacing(paths[0]) as labels, replacing(paths[1]) as draft, draft.open("wb") as file:
        labels.write_bytes("".join(f"{word}\n" for word in words).encode())  # one column takes no header
        file.writelines(row + b"\n" for row in spell_rows(matrix, "\t"))
    return paths
