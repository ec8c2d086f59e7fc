"""Arrays that may be larger than memory: written a part at a time to a file with no name, then mapped."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.files import cache_folder


@contextmanager
def _reporting_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Could not write scratch data in {cache_folder('scratch')}: {error.strerror}. "
            "Make room, set W2V_CACHE to a larger disk, or lower window or max_vocab."
        ) from error


def piled(parts: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """Join the first arrays of all parts end to end, and the second, and so on; flat and read-only."""
    parts = iter(parts)
    first = next(parts)
    with _reporting_a_full_disk(), ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(dir=cache_folder("scratch"))) for _ in first]
        for part in chain([first], parts):
            for file, array in zip(files, part, strict=True):
                file.write(np.ascontiguousarray(array).ravel().data)
                file.flush()
        maps = [
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b"" for file in files
        ]
    return [np.frombuffer(mapped, array.dtype) for mapped, array in zip(maps, first, strict=True)]
