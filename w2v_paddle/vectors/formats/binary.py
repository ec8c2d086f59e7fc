"""word2vec's binary layout: a text header, then for each word its bytes, a space and its float32s."""

from pathlib import Path

import numpy as np

from w2v_paddle.files import replacing


def write(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        file.writelines(
            b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, matrix, strict=True)
        )
    return [path]
