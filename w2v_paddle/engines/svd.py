"""`model: svd`: co-occurrence counts are weighted, and a truncated SVD makes them short."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, svds

from w2v_paddle.config import Config
from w2v_paddle.data.cooccurrence import MappedMatrix, block_cells, count_blocks
from w2v_paddle.data.parallel import map_ahead
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job, Weights
from w2v_paddle.engines.memory import check_fit, table_bytes
from w2v_paddle.errors import InputError
from w2v_paddle.machine import available_memory

SINGULAR_VALUES = "singular_values"
TOLERANCE = 1e-2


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
    config, words, threads = job.config, len(job.corpus.vocabulary), job.config.threads or 1
    if config.dim >= words:
        raise InputError(
            f"dim is {config.dim}, and the SVD of {words:,} words has {words - 1:,} at most. Lower dim."
        )
    # ARPACK keeps twice as many vectors as it is asked for, and the results come on top.
    check_fit(job, 3 * table_bytes(job), available_memory(), "this machine")
    matrix = MappedMatrix(weighted_blocks(job), words)
    if not matrix.values.size:
        raise InputError("Every weight of the matrix is zero. Lower shift, or set sample to 0.")
    parts = list(matrix.blocks(min(matrix.values.size / threads, 2**30)))
    with ThreadPoolExecutor(threads) as pool:

        def times(x: np.ndarray) -> np.ndarray:
            return np.concatenate(list(pool.map(lambda part: part[1] @ x, parts)))

        def transposed_times(x: np.ndarray) -> np.ndarray:
            return np.asarray(sum(pool.map(lambda part: (x[part[0]].T @ part[1]).T, parts)))

        operator = LinearOperator(
            (words, words), times, transposed_times, times, np.float32, transposed_times
        )
        start = np.random.default_rng(config.seed).standard_normal(words, np.float32)
        left, values, right = svds(operator, config.dim, tol=TOLERANCE, v0=start)
    falling = np.argsort(-values)
    return {
        INPUTS: np.ascontiguousarray(left[:, falling] * values[falling] ** config.singular_power),
        OUTPUTS: np.ascontiguousarray(right[falling].T),
        SINGULAR_VALUES: values[falling],
    }
