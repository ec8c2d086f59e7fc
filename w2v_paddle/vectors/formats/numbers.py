"""Rows of numbers to text and back, through Arrow on all cores."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from w2v_paddle.machine import usable_cores
from w2v_paddle.parallel import map_ahead
from w2v_paddle.saved.tensor_file import blocks
from w2v_paddle.text.arrays import strings, to_arrow, to_numpy

NUMBERS_IN_A_BLOCK = 1 << 17
THREADS = min(usable_cores(), 8)  # more would only wait for the one that reads or writes


def _spell(rows: np.ndarray, separator: str) -> list[bytes]:
    values = rows.astype(np.float32).ravel()
    if rows.dtype == np.float16:  # five digits tell any two of them apart
        scale = 10.0 ** (4 - np.floor(np.log10(np.maximum(np.abs(values), 1e-8), dtype=float)))
        values = (np.round(values * scale) / scale).astype(np.float32)
    starts = np.arange(0, values.size + 1, rows.shape[1], dtype=np.int32)
    fields = pa.ListArray.from_arrays(to_arrow(starts), to_arrow(values).cast(pa.string()).view(pa.binary()))
    return pc.binary_join(fields, strings([separator]).cast(pa.binary())[0]).to_pylist()


def spell_rows(matrix: np.ndarray, separator: str) -> Iterator[bytes]:
    """Each row as text, with the fewest digits that read back as the same number."""
    parts = blocks(matrix, NUMBERS_IN_A_BLOCK)
    for lines in map_ahead(lambda rows: _spell(matrix[rows], separator), parts, THREADS):
        yield from lines


def parse_rows(rows: list[bytes], dim: int) -> np.ndarray:
    """Rows of `dim` numbers between spaces or tabs. Anything else is a ValueError."""
    fields = pc.ascii_split_whitespace(strings(rows).view(pa.large_string()))
    if (np.diff(to_numpy(fields.offsets)) != dim).any():
        raise ValueError("rows of another length")
    return to_numpy(fields.values.cast(pa.float32()).view(pa.int32())).view(np.float32)
