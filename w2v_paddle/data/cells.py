"""The co-occurrence matrix as GloVe trains on it: (word, context, log count, weight) for each cell."""

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.data.cooccurrence import count_blocks
from w2v_paddle.data.scratch import piled
from w2v_paddle.data.stream import NO_WINDOWS, Stream
from w2v_paddle.errors import InputError

MOST_WORDS = 2**24  # ids are exact in float32 up to here


def glove_cells(stream: Stream, tokens: np.ndarray) -> np.ndarray:
    if stream.word_shares.size > MOST_WORDS:
        raise InputError(f"GloVe takes up to {MOST_WORDS:,} words. Set max_vocab.")
    config, rows_done = stream.config, 0

    def cells_of(block: csr_array) -> tuple[np.ndarray]:
        nonlocal rows_done
        cells = np.empty((block.nnz, 4), np.float32)
        cells[:, 0] = np.repeat(
            np.arange(block.shape[0], dtype=np.float32) + rows_done, np.diff(block.indptr)
        )
        cells[:, 1], cells[:, 2] = block.indices, np.log(block.data)
        cells[:, 3] = np.minimum(block.data / config.x_max, 1) ** config.alpha
        rows_done += block.shape[0]
        return (cells,)

    (numbers,) = piled(map(cells_of, count_blocks(stream, tokens)))
    if not numbers.size:
        raise InputError(NO_WINDOWS)
    return numbers.reshape(-1, 4)
