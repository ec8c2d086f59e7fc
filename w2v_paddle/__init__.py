"""Fast word vectors on PaddlePaddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from w2v_paddle.errors import InputError

if TYPE_CHECKING:
    from w2v_paddle.tasks.categories import categorize
    from w2v_paddle.tasks.duplicates import duplicates
    from w2v_paddle.tasks.model_folder import load_model
    from w2v_paddle.tasks.search import find_duplicates
    from w2v_paddle.tasks.transformer import TextEmbedder
    from w2v_paddle.training import cooccurrence, read_corpus, train
    from w2v_paddle.vectors import Vectors, load

__all__ = [
    "InputError",
    "TextEmbedder",
    "Vectors",
    "categorize",
    "cooccurrence",
    "duplicates",
    "find_duplicates",
    "load",
    "load_model",
    "read_corpus",
    "train",
]

_HOMES = dict.fromkeys(("train", "read_corpus", "cooccurrence"), "training") | {
    "load": "vectors",
    "Vectors": "vectors",
    "TextEmbedder": "tasks.transformer",
    "categorize": "tasks.categories",
    "duplicates": "tasks.duplicates",
    "find_duplicates": "tasks.search",
    "load_model": "tasks.model_folder",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a query does not pay for the trainer, nor `--help` for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
