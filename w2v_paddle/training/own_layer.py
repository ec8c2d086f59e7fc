"""Training a Layer of the user's own, in place."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from w2v_paddle.config import Config, check_together
from w2v_paddle.engines.base import INPUTS, Job, Weights
from w2v_paddle.errors import InputError, import_paddle


def has_own_forward(layer: Any) -> bool:
    from w2v_paddle.models import LAYERS

    return type(layer) not in LAYERS.values()


def _input_table(layer: Any) -> Any:
    if not isinstance(layer, import_paddle().nn.Layer):
        raise InputError(f"layer must be a paddle.nn.Layer, not {type(layer).__name__}.")
    if INPUTS not in layer.state_dict():
        raise InputError(
            "The Layer has no `embedding`. Give that name to the nn.Embedding of its word vectors."
        )
    return layer.state_dict()[INPUTS]


def adopt_layer(config: Config, layer: Any) -> Config:
    """The settings with what the Layer already decides."""
    from w2v_paddle.models import WordModel

    decided: dict[str, Any] = {"dim": _input_table(layer).shape[1]}
    if name := next((name for name in ("init_scale", "warm_start") if name in config.given), None):
        raise InputError(f"{name} has no effect on a Layer, which starts from its own weights. Remove it.")
    decided |= layer.settings() if isinstance(layer, WordModel) else {"model": "skipgram", "subwords": False}
    if has_own_forward(layer) and decided["model"] == "skipgram":
        decided |= {"loss": "negative", "batch_of": "triples"}
    return check_together(config.adopt(decided, "the Layer").with_defaults())


def layer_weights(job: Job) -> Iterator[tuple[str, np.ndarray]]:
    rows, needed = _input_table(job.layer).shape[0], job.shapes[INPUTS][0]
    if rows != needed:
        raise InputError(
            f"The Layer has {rows:,} rows, and this corpus needs {needed:,}. "
            "Read it first with w2v.read_corpus, and size the Layer by len(corpus.vocabulary)."
        )
    return ((name, tensor.numpy()) for name, tensor in job.layer.state_dict().items())


def put_back(layer: Any, weights: Weights) -> None:
    for name, tensor in layer.state_dict().items():
        tensor.set_value(np.ascontiguousarray(weights[name]))
