"""Between NumPy and Arrow without a copy. Arrow's own converters import pandas, which takes half a second."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa


def to_arrow(values: np.ndarray) -> pa.Array:
    if values.dtype == bool:
        return to_arrow(values.view(np.uint8)).cast(pa.bool_())
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, buffers)


def to_numpy(values: pa.Array) -> np.ndarray:
    if values.type == pa.bool_():
        return to_numpy(values.cast(pa.uint8())).view(bool)
    kind = np.dtype(str(values.type))
    return np.frombuffer(values.buffers()[1] or b"", kind, len(values), values.offset * kind.itemsize)


def slices(data: bytes | np.ndarray, offsets: np.ndarray) -> pa.Array:
    """The byte strings between each int64 offset and the next."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), offsets.size - 1, buffers)


def strings(items: Iterable[str | bytes]) -> pa.Array:
    """Text as UTF-8 byte strings, which is how words are held while a corpus is read."""
    encoded = [item.encode(errors="surrogatepass") if isinstance(item, str) else item for item in items]
    return slices(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))
