"""From an engine's tables to `Vectors`."""

from typing import Any

import numpy as np

from w2v_paddle.config import COUNTED
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job, Weights
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.run_folder import Trained
from w2v_paddle.vectors.search import unit


def vectors_of(job: Job, weights: Weights, history: list[dict[str, Any]]) -> Vectors:
    vocabulary, table = job.corpus.vocabulary, weights[INPUTS]
    matrix, ngrams = (
        (job.bags.means(table), table[len(vocabulary) :]) if job.bags else (table[: len(vocabulary)], None)
    )
    if job.config.model in COUNTED and job.config.add_outputs:
        matrix = matrix + weights[OUTPUTS]
    if job.config.subtract_mean:
        mean = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
        matrix, ngrams = matrix - mean, None if ngrams is None else ngrams - mean
    return Vectors(
        vocabulary.words,
        unit(matrix) if job.config.unit_length else matrix,
        tokenizer=job.corpus.tokenizer,
        subwords=job.subwords,
        ngram_matrix=ngrams,
        trained=Trained(vocabulary, job.config.to_json(), weights, history),
    )
