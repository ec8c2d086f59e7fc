"""The ways in which CPU code is compiled, and how kernels are kept on disk."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

# Not all of fast math: the rest would let the compiler assume that no NaN occurs, and hide divergence.
FAST_MATH = ("contract", "arcp", "nsz")
_INLINED_SOURCES = ("jit.py", "config.py", "data/__init__.py", "data/walker.py", "engines/fused/*.py")

# A part of a kernel. No reference counting: it is an atomic operation that threads fight over.
inline = register_jitable(fastmath=set(FAST_MATH), error_model="numpy", _nrt=False, forceinline=True)
# A part whose plain loops add up in any order, which lets the compiler vectorise them.
reducing = register_jitable(
    fastmath={*FAST_MATH, "reassoc"}, error_model="numpy", _nrt=False, forceinline=True
)


@cache
def _digest() -> int:
    paths = sorted(path for pattern in _INLINED_SOURCES for path in Path(__file__).parent.glob(pattern))
    return crc32(b"".join(path.read_bytes() for path in paths))


class _QuickCache(FunctionCache):
    """Numba's own first imports all that its compiler needs, SciPy too: half a second that a hit can save."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def name_for_cache(function: Any, *constants: object) -> Any:
    """Numba's cache watches only a kernel's own file, so its name carries a digest of the other parts."""
    function.__qualname__ += f"_{crc32(repr(constants).encode(), _digest()):08x}"
    return function


def kernel(function: Any, *constants: object) -> Callable[..., Any]:
    """A function that Python calls: it frees the GIL, and is compiled once and kept on disk."""
    compiled = njit(nogil=True, fastmath=set(FAST_MATH), error_model="numpy")(
        name_for_cache(function, *constants)
    )
    with suppress(RuntimeError):  # no folder can be written to, so each run compiles
        compiled._cache = _QuickCache(function)
    return compiled
