"""How a head is fitted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    epochs: int
    least_steps: int  # a small file needs more epochs
    batch_size: int
    lr: float  # of SGD, for each example. Adaptive steps would trust a rare word as much as a frequent one
    dense_spread: float  # the standard deviation that dense features are scaled to
    least_spread: float  # a feature that varies less than this is scaled as if it did not
    hidden: int = 0  # units between the dense features and the logits; they are stepped by Adam
    hidden_lr: float = 0.005
    bias: float = 0.0
    margin: float = 0.0  # a right answer must clear this before its loss fades
    balance: float = 0.0  # an output's positive rows weigh the odds against them to this power
