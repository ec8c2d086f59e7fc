"""The settings that follow from the corpus, unless the user set them."""

from dataclasses import replace

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.sampling import WELL_COVERED, typical_count
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.contention import BUSIEST_LOAD, output_loads, windows_at_once

ADAPTIVE_RATES = {"adam": 0.01, "adagrad": 0.2}
GLOVE_RATE, GLOVE_BATCH = 0.1, 1024
MOST_WINDOWS_IN_A_BATCH = 512  # a larger batch falls out of the cache, and is slower per example
LEAST_STEPS_AN_EPOCH = 200


def _epochs(corpus: Corpus, at_text8: int) -> int:
    """Less text is worth going over more often, unless every word already occurs often."""
    epochs = at_text8 * (17e6 / corpus.word_count) ** 0.3 / max(1, typical_count(corpus) / WELL_COVERED)
    return int(np.clip(round(epochs), 5, 100))


def _rate(config: Config, corpus: Corpus) -> float:
    """The rate is set for words that occur a few times. Where there are none, a lower one is more exact."""
    rate = ADAPTIVE_RATES.get(config.optimizer) or config.usual_sgd_rate
    return rate / 2 if typical_count(corpus) >= 2 * WELL_COVERED else rate


def _batch_size(config: Config, stream: Stream, lr: float) -> int:
    most = MOST_WINDOWS_IN_A_BATCH // (8 if config.subwords else 1)
    windows = min(most, stream.windows_per_epoch / LEAST_STEPS_AN_EPOCH)
    if config.optimizer == "sgd":  # which sums a batch's steps
        windows = min(windows, windows_at_once(stream, lr), BUSIEST_LOAD / output_loads(stream, lr).max())
    pairs = stream.mean_context * stream.rules.outputs
    return max(1, int(windows if config.batch_of == "windows" else windows * pairs / 2))


def fit_to_corpus(config: Config, corpus: Corpus, stream: Stream) -> Config:
    config = replace(config, sample=stream.sample)
    if config.model == "svd":
        return config
    if config.model == "glove":
        epochs, lr, batch_size = max(15, _epochs(corpus, 15)), config.lr or GLOVE_RATE, GLOVE_BATCH
    else:
        epochs, lr = _epochs(corpus, 10), config.lr or _rate(config, corpus)
        batch_size = _batch_size(config, stream, lr) if config.engine == "paddle" else 0
    batch_size = config.batch_size or batch_size
    return replace(
        config,
        epochs=config.epochs or epochs,
        lr=lr,
        batch_size=batch_size if config.engine == "paddle" else None,
    )
