"""The error that users can act on."""

import os
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType

from w2v_paddle.interrupts import uninterrupted


class InputError(ValueError):
    """A fault in what the user gave. The message is one line: what was seen, then the remedy."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known spelling, or nothing if none is near."""
    known = list(known)
    starts = [each for each in known if len(each) > 2 and name.lower().startswith(each)]
    nearest = get_close_matches(name.lower(), known, n=1) or starts
    return f" Did you mean {nearest[0]}?" if nearest else ""


def import_paddle() -> ModuleType:
    from llvmlite import binding

    if binding.get_host_cpu_name().startswith("znver") and binding.get_host_cpu_features()["avx2"]:
        os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "5")  # or Paddle's MKL leaves AVX2 unused on AMD's cores
    try:
        with uninterrupted(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No ccache found")  # it matters only to C++ extensions
            return import_module("paddle")
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs Paddle ({error}). Run `pip install paddlepaddle`, or see docs/gpu.md for a GPU."
        ) from error
