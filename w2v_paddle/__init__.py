"""Fast word vectors on PaddlePaddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from w2v_paddle.errors import InputError

if TYPE_CHECKING:
    from w2v_paddle.training import cooccurrence, read_corpus, train
    from w2v_paddle.vectors import Vectors, load

__all__ = ["InputError", "Vectors", "cooccurrence", "load", "read_corpus", "train"]

_HOMES = dict.fromkeys(("train", "read_corpus", "cooccurrence"), "training") | {
    "load": "vectors",
    "Vectors": "vectors",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a query does not pay for the trainer, nor `--help` for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
