"""What both tasks learn: logits from a weight for each word, plus a function of the vectors."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack


@dataclass(frozen=True, eq=False)
class Features:
    sparse: csr_array  # which words there are
    dense: np.ndarray  # what the vectors say

    @classmethod
    def joined(cls, parts: Iterable["Features"]) -> "Features":
        sparse, dense = zip(*((part.sparse, part.dense) for part in parts), strict=True)
        return cls(csr_array(vstack(sparse), dtype=np.float32), np.vstack(dense, dtype=np.float32))

    def first(self, count: int) -> "Features":
        return Features(self.sparse[:count], self.dense[:count])


def dense_logits(dense: Any, weights: Mapping[str, Any], erf: Callable[[Any], Any]) -> Any:
    """On Paddle's tensors while a head is fitted, and then on NumPy's arrays: answers need no Paddle."""
    dense = (dense - weights["centre"]) * weights["scale"]
    if "vectors.weight" in weights:
        return dense @ weights["vectors.weight"] + weights["bias"]
    hidden = dense @ weights["vectors.0.weight"] + weights["vectors.0.bias"]
    hidden = hidden * (0.5 + 0.5 * erf(hidden * math.sqrt(0.5)))  # GELU
    return hidden @ weights["vectors.2.weight"] + weights["vectors.2.bias"] + weights["bias"]


def _erf(values: np.ndarray) -> np.ndarray:
    from scipy.special import erf  # a tenth of a second, which a linear head is spared

    return erf(values)


def shapes(sparse: int, dense: int, hidden: int, outputs: int) -> dict[str, tuple[int, ...]]:
    """A head's weights, under the names that they are saved by."""
    layers = {
        "vectors.0.weight": (dense, hidden),
        "vectors.0.bias": (hidden,),
        "vectors.2.weight": (hidden, outputs),
        "vectors.2.bias": (outputs,),
    }
    return {
        "words.weight": (sparse, outputs),
        "centre": (dense,),
        "scale": (dense,),
        "bias": (outputs,),
        **(layers if hidden else {"vectors.weight": (dense, outputs)}),
    }


@dataclass(frozen=True, eq=False, repr=False)
class Head:
    sizes: dict[str, int]  # the arguments of `shapes`
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        if {name: weight.shape for name, weight in self.weights.items()} != shapes(**self.sizes):
            raise ValueError("the head's weights have the wrong shapes")

    def logits(self, features: Features) -> np.ndarray:
        return features.sparse @ self.weights["words.weight"] + dense_logits(
            features.dense, self.weights, _erf
        )
