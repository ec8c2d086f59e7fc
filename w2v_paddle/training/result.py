"""From an engine's tables to `Vectors`."""

from typing import Any

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job, Weights
from w2v_paddle.saved.runs import Trained
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.search import inverse_lengths, unit

FINISHES = ("add_outputs", "subtract_mean", "unit_length")


def _finished(
    config: Config, table: np.ndarray, ngrams: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The n-grams move with the words, so that an unseen word stays comparable with them."""
    if config.subtract_mean:
        mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
        table, ngrams = table - mean, None if ngrams is None else ngrams - mean
    if config.unit_length:
        table, ngrams = unit(table), None if ngrams is None else ngrams * np.median(inverse_lengths(table))
    return table, ngrams


def vectors_of(job: Job, weights: Weights, history: list[dict[str, Any]]) -> Vectors:
    config, vocabulary, inputs = job.config, job.corpus.vocabulary, weights[INPUTS]
    words = len(vocabulary)
    matrix, ngrams = _finished(
        config, *(job.bags.means(inputs), inputs[words:]) if job.bags else [inputs[:words]]
    )
    if config.add_outputs:  # finished first, so that both tables have an equal say
        matrix = matrix + _finished(config, weights[OUTPUTS])[0]
        matrix = unit(matrix) if config.unit_length else matrix
    return Vectors(
        vocabulary.words,
        matrix,
        tokenizer=job.corpus.tokenizer,
        subwords=job.subwords,
        ngram_matrix=ngrams,
        trained=Trained(vocabulary, config.to_json(), weights, history),
    )
