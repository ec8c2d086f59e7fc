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
CELLS_AHEAD = 16


@kernel
def multiply(
    by_column: np.ndarray,
    sparse: tuple[np.ndarray, ...],
    rows: np.ndarray,
    by_row: np.ndarray,
    backward: bool,
) -> None:
    """Add `sparse[rows] @ by_column` to `by_row`, or backward, `sparse[rows].T @ by_row` to `by_column`."""
    starts, columns, values = sparse
    for place, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            column, value = columns[cell], values[cell]
            upcoming = columns[min(cell + CELLS_AHEAD, columns.size - 1)]
            for d in range(0, by_column.shape[1], WIDTH):
                fetch(by_column, upcoming, d)
                if backward:
                    add(by_column, column, d, load(by_row, place, d) * value)
                else:
                    add(by_row, place, d, load(by_column, column, d) * value)


def with_fast_products(square: csr_array, threads: int, transposed: bool = False) -> Any:
    """Still a SciPy matrix with the same cells, so that a library's solver takes it."""
    threads = min(threads, MOST_THREADS)
    cuts = np.searchsorted(square.indptr, np.linspace(0, square.nnz, threads + 1)).tolist()
    plain, cells = square.T if transposed else square, (square.indptr, square.indices, square.data)

    class Fast(type(plain)):  # type: ignore[misc]
        def __matmul__(self, dense: np.ndarray) -> np.ndarray:
            table = padded_copy(dense)

            def part(rows: tuple[int, int]) -> np.ndarray:
                into = padded_table(*table.shape)
                by_column, by_row = (into, table) if transposed else (table, into)
                multiply(by_column, cells, np.arange(*rows), by_row[slice(*rows)], transposed)
                return into

            return reduce(iadd, map_ahead(part, pairwise(cuts), threads))[:, : dense.shape[1]]

        def __rmatmul__(self, dense: np.ndarray) -> np.ndarray:
            return (self.T @ dense.T).T

        @property
        def T(self) -> Any:
            return with_fast_products(square, threads, not transposed)

    return Fast(plain)
