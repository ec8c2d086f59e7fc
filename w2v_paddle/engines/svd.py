"""`model: svd`: co-occurrence counts are weighted, and a truncated SVD makes them short."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from w2v_paddle.config import Config
from w2v_paddle.data.cooccurrence import MappedMatrix, block_cells, count_blocks
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job, Weights
from w2v_paddle.engines.fused.sparse import with_fast_products
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.errors import InputError
from w2v_paddle.machine import available_memory
from w2v_paddle.parallel import map_ahead

SINGULAR_VALUES = "singular_values"
MOST_CELLS = 2**31 - 1
# Three rounds score as well as an exact SVD does. A small matrix can afford to come close to it.
LEAST_ROUNDS, MOST_ROUNDS, CELLS_AFFORDED = 3, 50, 5e7


def weigh(
    counts: np.ndarray, rows: np.ndarray, columns: np.ndarray, sums: np.ndarray, config: Config
) -> np.ndarray:
    """The weight of each cell. The counts are symmetric, so `sums` serves for rows and for columns."""
    if config.weighting == "counts":
        return np.minimum(counts, config.count_cap)
    if config.weighting == "log":
        return np.log1p(counts)
    if config.weighting == "ppmi":
        smoothed = sums**config.smoothing
        return np.maximum(
            np.log(counts * (smoothed.sum() / config.shift) / (sums[rows] * smoothed[columns])), 0
        )
    total = sums.sum()
    spreads = np.sqrt(sums * (total - sums))
    correlations = (total * counts - sums[rows] * sums[columns]) / (spreads[rows] * spreads[columns])
    return np.sqrt(np.maximum(correlations, 0))


def weighted_blocks(job: Job) -> Iterator[csr_array]:
    counts = MappedMatrix(count_blocks(job.stream, job.corpus.tokens), len(job.corpus.vocabulary))
    cells = block_cells(job.stream)
    sums = np.concatenate([block.sum(axis=1, dtype=np.float64) for _, block in counts.blocks(cells)])

    def weighted(part: tuple[slice, csr_array]) -> csr_array:
        span, block = part
        rows = np.repeat(np.arange(span.start, span.stop), np.diff(block.indptr))
        values = weigh(block.data, rows, block.indices, sums, job.config).astype(np.float32)
        result = csr_array((values, block.indices.copy(), block.indptr), shape=block.shape)
        result.eliminate_zeros()
        return result

    return map_ahead(weighted, counts.blocks(cells), job.config.threads or 1)


def factorise(job: Job) -> Weights:
    config, words = job.config, len(job.corpus.vocabulary)
    if config.dim >= words:
        raise InputError(
            f"dim is {config.dim}, and the SVD of {words:,} words has {words - 1:,} at most. Lower dim."
        )
    # The SVD works on several copies of a table.
    check_fit(job, 3 * table_bytes(job), available_memory(), "this machine")
    matrix = MappedMatrix(weighted_blocks(job), words)
    if not matrix.values.size:
        raise InputError("Every weight of the matrix is zero. Lower shift, or set sample to 0.")
    if matrix.values.size > MOST_CELLS:
        raise InputError(
            f"The matrix has over {MOST_CELLS:,} cells. Lower window or max_vocab, or raise shift."
        )
    rounds = int(np.clip(CELLS_AFFORDED / matrix.values.size, LEAST_ROUNDS, MOST_ROUNDS))
    whole = with_fast_products(matrix.rows(0, words), config.threads or 1)
    left, values, right = randomized_svd(
        whole, config.dim, n_iter=rounds, transpose=False, random_state=config.seed % 2**32
    )
    inputs, outputs = (np.ascontiguousarray(side * values**config.singular_power) for side in (left, right.T))
    return {INPUTS: inputs, OUTPUTS: outputs, SINGULAR_VALUES: values}
