"""The settings that follow from the corpus and the model, unless the user set them."""

from dataclasses import replace

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.contention import BUSIEST_LOAD, output_loads, windows_at_once

SGD_RATES = {
    ("skipgram", "negative"): 0.05,
    ("skipgram", "hierarchical"): 0.025,
    ("skipgram", "softmax"): 0.05,
    ("skipgram", "sampled_softmax"): 0.05,
    ("cbow", "negative"): 0.05,
    ("cbow", "hierarchical"): 0.05,
    ("cbow", "softmax"): 0.05,
    ("cbow", "sampled_softmax"): 0.05,
}
ADAPTIVE_RATES = {"adam": 0.01, "adagrad": 0.2}
MOST_WINDOWS_IN_A_BATCH = 512  # a larger batch falls out of the cache, and is slower per example
LEAST_STEPS_AN_EPOCH = 200


def _epochs(words: int) -> int:
    """Five for the 17 million words of text8. Less text is worth going over more often."""
    return int(np.clip(round(5 * (17e6 / words) ** 0.4), 5, 100))


def _batch_size(config: Config, stream: Stream, lr: float) -> int:
    """SGD sums a batch's steps, so the busiest row limits how many windows it can hold."""
    windows = min(MOST_WINDOWS_IN_A_BATCH, stream.windows_per_epoch / LEAST_STEPS_AN_EPOCH)
    if config.optimizer == "sgd":
        windows = min(windows, windows_at_once(stream, lr), BUSIEST_LOAD / output_loads(stream, lr).max())
    pairs = stream.mean_context * stream.rules.outputs
    return max(1, int(windows if config.batch_of == "windows" else windows * pairs / 2))


def fit_to_corpus(config: Config, stream: Stream) -> Config:
    lr = config.lr or ADAPTIVE_RATES.get(config.optimizer) or SGD_RATES[config.model, config.loss]
    return replace(
        config,
        sample=stream.sample,
        negatives=config.noise_words,
        epochs=config.epochs or _epochs(stream.words),
        lr=lr,
        batch_size=(config.batch_size or _batch_size(config, stream, lr))
        if config.engine == "paddle"
        else None,
    )
