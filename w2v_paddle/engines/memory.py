"""Refuses a job that cannot fit, before it starts."""

import math

from w2v_paddle.engines.base import Job
from w2v_paddle.errors import InputError

_COPIES = {"sgd": 1, "adagrad": 2, "adam": 3}
_SOFTMAX_COPIES = 5  # logits, probabilities and their gradients


def table_bytes(job: Job) -> int:
    """The weights and the optimiser's state, and for the exact softmax a batch's score of every word."""
    config = job.config
    floats = (
        sum(rows * (dim + 15) for rows, dim in job.shapes.values())
        * _COPIES["adagrad" if config.model == "glove" else config.optimizer]
    )
    if config.loss == "softmax":
        inputs = (config.batch_size or 1) * (1 if config.averages_inputs else 2 * config.window)
        floats += len(job.corpus.vocabulary) * (inputs * _SOFTMAX_COPIES + config.dim)
    return 4 * floats


def check_fit(job: Job, needed: float, free: float, where: str) -> None:
    if needed <= free:
        return
    config, share = job.config, 0.9 * free / needed
    remedies = [f"max_vocab: {math.floor(len(job.corpus.vocabulary) * share)}"]
    if config.loss == "softmax":
        remedies += ["a smaller batch_size", "loss: sampled_softmax"]
    elif (dim := math.floor((config.dim + 15) * share) - 15) > 0:
        remedies.append(f"dim: {dim}")
    raise InputError(
        f"{len(job.corpus.vocabulary):,} words by {config.dim} dimensions need {needed / 1e9:.2f} GB, "
        f"and {where} has {free / 1e9:.2f} GB free. It would fit with {', or '.join(remedies)}."
    )
