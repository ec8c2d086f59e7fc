"""What every Layer here shares: tables with sparse gradients, and the way back from a run."""

import os
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from w2v_paddle.config import Config, configure
from w2v_paddle.errors import InputError
from w2v_paddle.saved.runs import Contents, load_run
from w2v_paddle.text.subwords import Bags

LAYERS: dict[str, type["WordModel"]] = {}  # by the `model` setting


def table(rows: int, dim: int, initializer: Any) -> nn.Embedding:
    return nn.Embedding(rows, dim, weight_attr=paddle.ParamAttr(initializer=initializer))


def with_gradient_of(value: Tensor, other: Tensor) -> Tensor:
    return value.detach() + (other - other.detach())


class WordModel(nn.Layer):
    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            LAYERS.setdefault(cls.name, cls)

    def __init__(self) -> None:
        super().__init__()
        self.sparse = False  # sparse gradients: far quicker, but not every optimiser takes them
        self.trainable_rows: Tensor | None = None  # 0 for a row of `embedding` that is frozen, else 1

    @classmethod
    def for_settings(cls, vocab_size: int, input_rows: int, config: Config, bags: Bags | None) -> "WordModel":
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """Those that this Layer's shape decides."""
        raise NotImplementedError

    @classmethod
    def from_run(cls, run: Contents | str | os.PathLike[str]) -> Any:
        """The Layer that a run trained, with all its weights."""
        vectors = (
            load_run(Path(run).expanduser(), SimpleNamespace) if isinstance(run, str | os.PathLike) else run
        )
        trained = vectors.trained
        kind = LAYERS.get(trained.settings["model"]) if trained else None
        if trained and kind and issubclass(kind, cls):
            bags = vectors.subwords.bags(vectors.words) if vectors.subwords else None
            layer = kind.for_settings(
                len(vectors.words),
                len(trained.weights["embedding.weight"]),
                configure(**trained.settings),
                bags,
            )
            if layer.state_dict().keys() == trained.weights.keys():
                layer.set_state_dict({name: np.array(weights) for name, weights in trained.weights.items()})
                return layer
        raise InputError(f"These vectors are not a run of {cls.__name__}. Use vectors.to_paddle() instead.")

    def rows(self, of: nn.Embedding, ids: Tensor) -> Tensor:
        rows = F.embedding(ids, of.weight, sparse=self.sparse)
        if of is self.embedding and self.trainable_rows is not None:
            return with_gradient_of(rows, rows * F.embedding(ids, self.trainable_rows))
        return rows
