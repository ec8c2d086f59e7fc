"""The two ways in which CPU code is compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit
from numba.extending import register_jitable

# Not all of fast math: the rest would let the compiler assume that no NaN occurs, and hide divergence.
FAST_MATH = ("contract", "arcp", "nsz")
_INLINED_SOURCES = ("jit.py", "data/__init__.py", "data/walker.py", "engines/fused/*.py")

# A part of a kernel. No reference counting: it is an atomic operation that threads fight over.
inline = register_jitable(fastmath=set(FAST_MATH), error_model="numpy", _nrt=False, forceinline=True)


@cache
def _digest() -> int:
    paths = sorted(path for pattern in _INLINED_SOURCES for path in Path(__file__).parent.glob(pattern))
    return crc32(b"".join(path.read_bytes() for path in paths))


def kernel(function: Any) -> Callable[..., Any]:
    """A function that Python calls: it frees the GIL, and is compiled once and kept on disk."""
    # Numba's cache watches only the kernel's own file, so its name carries a digest of the parts.
    function.__qualname__ += f"_{_digest():08x}"
    return njit(nogil=True, cache=True, fastmath=set(FAST_MATH), error_model="numpy")(function)
