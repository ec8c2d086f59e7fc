"""A sparse matrix whose products with tables are made in SIMD, on threads. SciPy's are far slower."""

from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.engines.fused.engine import padded_copy, padded_table
from w2v_paddle.engines.fused.simd import WIDTH, add, fetch, load
from w2v_paddle.jit import kernel
from w2v_paddle.parallel import map_ahead

MOST_THREADS = 4  # each adds into a table of its own
CELLS_AHEAD = 8


@kernel
def _multiply(
    matrix: tuple[np.ndarray, ...],
    rows: tuple[int, int],
    transposed: bool,
    table: np.ndarray,
    into: np.ndarray,
) -> None:
    starts, columns, values = matrix
    for row in range(*rows):
        for cell in range(starts[row], starts[row + 1]):
            source, target = (row, columns[cell]) if transposed else (columns[cell], row)
            upcoming, value = columns[min(cell + CELLS_AHEAD, columns.size - 1)], values[cell]
            for d in range(0, table.shape[1], WIDTH):
                fetch(into if transposed else table, upcoming, d)
                add(into, target, d, load(table, source, d) * value)


def with_fast_products(square: csr_array, threads: int, transposed: bool = False) -> Any:
    """Still a SciPy matrix with the same cells, so that a library's solver takes it."""
    threads = min(threads, MOST_THREADS)
    cuts = np.searchsorted(square.indptr, np.linspace(0, square.nnz, threads + 1)).tolist()
    plain = square.T if transposed else square

    class Fast(type(plain)):  # type: ignore[misc]
        def __matmul__(self, dense: np.ndarray) -> np.ndarray:
            table = padded_copy(dense)

            def part(rows: tuple[int, int]) -> np.ndarray:
                into = padded_table(*table.shape)
                _multiply((square.indptr, square.indices, square.data), rows, transposed, table, into)
                return into

            return reduce(iadd, map_ahead(part, pairwise(cuts), threads))[:, : dense.shape[1]]

        def __rmatmul__(self, dense: np.ndarray) -> np.ndarray:
            return (self.T @ dense.T).T

        @property
        def T(self) -> Any:
            return with_fast_products(square, threads, not transposed)

    return Fast(plain)
