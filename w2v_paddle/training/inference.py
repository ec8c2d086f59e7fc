"""Vectors for new texts from a doc2vec run: a text's row is trained while all else stands still."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job
from w2v_paddle.engines.fused.cpu_inference import infer_rows
from w2v_paddle.errors import InputError
from w2v_paddle.machine import usable_cores
from w2v_paddle.training.defaults import sgd_rate
from w2v_paddle.vectors import Vectors


def _ids(vectors: Vectors, texts: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The known words of all texts end to end, and where each text starts."""
    rows, ids, starts = {word: row for row, word in enumerate(vectors.words)}, [], [0]
    for text in texts:
        tokens = vectors.tokenizer(text) if isinstance(text, str) else map(str, text)
        ids += [rows[token] for token in tokens if token in rows]
        starts.append(len(ids))
    return np.array(ids, np.int32), np.array(starts)


def infer(vectors: Vectors, texts: Iterable[Any], epochs: int | None = None) -> np.ndarray:
    """A row for each text or token list. It depends on that text alone, and is zero if no word is known."""
    trained = vectors.trained
    if not trained or trained.settings.get("model") != "doc2vec":
        raise InputError("Only a run of model: doc2vec can infer vectors. Use vectors.embed instead.")
    config = replace(configure(**trained.settings), threads=usable_cores())
    if config.optimizer != "sgd":  # inference is by SGD, whose rates are of another size
        config = replace(config, lr=sgd_rate(config))
    # The run's own sampler, over no text: the new texts are given to the kernel one by one.
    corpus = Corpus(np.empty(0, np.int32), trained.vocabulary, vectors.tokenizer, 0, "")
    job = Job(config, corpus, Stream(corpus, config), corpus.tokens)
    weights = {INPUTS: trained.weights[INPUTS][: len(vectors)], OUTPUTS: trained.weights[OUTPUTS]}
    return infer_rows(job, weights, *_ids(vectors, texts), epochs or config.epochs or 1)
