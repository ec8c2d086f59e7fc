"""Rows of numbers to text and back, through Arrow."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2v_paddle.vectors.tensor_file import blocks


def _spell(rows: np.ndarray, separator: str) -> list[bytes]:
    values = rows.astype(np.float32).ravel()
    if rows.dtype == np.float16:  # five digits tell any two of them apart
        scale = 10.0 ** (4 - np.floor(np.log10(np.maximum(np.abs(values), 1e-8), dtype=float)))
        values = (np.round(values * scale) / scale).astype(np.float32)
    starts = np.arange(0, values.size + 1, rows.shape[1], dtype=np.int32)
    fields = pa.ListArray.from_arrays(starts, pa.array(values).cast(pa.string()))
    return pc.binary_join(fields, separator).cast(pa.binary()).to_pylist()


def spell_rows(matrix: np.ndarray, separator: str) -> Iterator[bytes]:
    """Each row as text, with the fewest digits that read back as the same number."""
    parts, threads = [matrix[rows] for rows in blocks(matrix)], pa.cpu_count()
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(parts), threads):  # a round at a time, so that a slow disk holds them back
            for lines in pool.map(lambda part: _spell(part, separator), parts[start : start + threads]):
                yield from lines
