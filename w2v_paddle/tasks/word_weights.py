"""A head's weights for words, while it is fitted.

A row has a few hundred words of many thousands. A loop takes that several times faster than Paddle's dense
products, so these weights stay on the host, and the Layer is given their sums.
"""

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.engines.fused.engine import padded_table
from w2v_paddle.engines.fused.simd import WIDTH
from w2v_paddle.engines.fused.sparse import multiply


class WordWeights:
    def __init__(self, sparse: csr_array, outputs: int) -> None:
        # A row's last vector runs on into the next rows, to which a batch's padding adds zeros.
        self._table = np.zeros((sparse.shape[1] + WIDTH, outputs), np.float32)
        self.matrix, self._outputs = self._table[:-WIDTH], outputs
        # One index type, or the kernel would be compiled for each.
        self._sparse = sparse.indptr.astype(int), sparse.indices.astype(np.int32, copy=False), sparse.data

    def sums(self, rows: np.ndarray) -> np.ndarray:
        batch = padded_table(rows.size, self._outputs)
        multiply(self._table, self._sparse, rows, batch, False)
        return batch[:, : self._outputs].copy()

    def step(self, rows: np.ndarray, changes: np.ndarray) -> None:
        """Move the rows' sums in the direction of `changes`."""
        batch = padded_table(rows.size, self._outputs)
        batch[:, : self._outputs] = changes
        multiply(self._table, self._sparse, rows, batch, True)
