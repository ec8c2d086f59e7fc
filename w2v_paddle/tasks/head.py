"""What both tasks learn: logits from a weight for each word, plus a function of the vectors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

# erf(x / √2) is the tanh of x times this polynomial in x², highest power first.
_ERF_SERIES = (1.1811278e-06, -3.2065633e-05, -0.00011365298, 0.036438169, 0.79785248)


@dataclass(frozen=True, eq=False)
class Features:
    sparse: csr_array  # which words there are
    dense: np.ndarray  # what the vectors say

    @classmethod
    def joined(cls, parts: Iterable["Features"]) -> "Features":
        sparse, dense = zip(*((part.sparse, part.dense) for part in parts), strict=True)
        return cls(csr_array(vstack(sparse), dtype=np.float32), np.vstack(dense, dtype=np.float32))

    def __getitem__(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.sparse[rows], self.dense[rows])


def dense_logits(dense: Any, weights: Mapping[str, Any], gelu: Callable[[Any], Any]) -> Any:
    """On Paddle's tensors while a head is fitted, and then on NumPy's arrays: answers need no Paddle."""
    if "vectors.weight" in weights:
        return dense @ weights["vectors.weight"] + weights["bias"]
    hidden = gelu(dense @ weights["vectors.0.weight"] + weights["vectors.0.bias"])
    return hidden @ weights["vectors.2.weight"] + weights["vectors.2.bias"] + weights["bias"]


def scaled(dense: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    return (dense - weights["centre"]) * weights["scale"]


def gelu(values: np.ndarray) -> np.ndarray:
    """Right to 4e-6. SciPy's erf takes several times as long, and a tenth of a second to import."""
    squares, series = np.minimum(values * values, 36), np.zeros_like(values)
    for coefficient in _ERF_SERIES:
        series *= squares
        series += coefficient
    return values * (0.5 + 0.5 * np.tanh(series * values))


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
        dense = dense_logits(scaled(features.dense, self.weights), self.weights, gelu)
        return features.sparse @ self.weights["words.weight"] + dense
