"""doc2vec's inference: the training step on one text at a time, with only that text's row free to move."""

from dataclasses import replace
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.data import CHUNK
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.base import INPUTS, OUTPUTS, Job
from w2v_paddle.engines.fused.cpu import CpuWord2Vec, Threads, word2vec_chunk
from w2v_paddle.engines.fused.layout import Desk
from w2v_paddle.jit import kernel
from w2v_paddle.machine import usable_cores
from w2v_paddle.parallel import map_ahead
from w2v_paddle.saved.runs import Trained
from w2v_paddle.text.tokenizer import Tokenizer

TEXTS_AT_A_TIME = 64  # between chances to stop at Ctrl-C
ROWS_APART = 4  # so that threads' rows share no cache line, nor its neighbour


@kernel
def _infer(
    shared: Any,
    desk: Desk,
    ids: np.ndarray,
    starts: np.ndarray,
    rates: np.ndarray,
    row: int,
    into: np.ndarray,
) -> None:
    embedding = shared[2].embedding
    for text in range(starts.size - 1):
        tokens = ids[starts[text] : starts[text + 1]]
        embedding[row] = 0
        for epoch in range(rates.size):
            for start in range(0, tokens.size, CHUNK):
                word2vec_chunk(shared, desk, tokens, 1000 * epoch, start, row, rates[epoch])
        for d in range(into.shape[1]):
            into[text, d] = embedding[row, d]


def _job(trained: Trained, tokenizer: Tokenizer) -> Job:
    """The run's own sampler, over no text: the new texts are given to the kernel one by one."""
    config = replace(configure(**trained.settings), threads=usable_cores())
    if config.optimizer != "sgd":  # inference is by SGD, whose rates are of another size
        config = replace(config, lr=config.usual_sgd_rate)
    corpus = Corpus(np.empty(0, np.int32), trained.vocabulary, tokenizer, 0, "")
    return Job(config, corpus, Stream(corpus, config), corpus.tokens)


def infer(trained: Trained, tokenizer: Tokenizer, ids: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A row for each text, whose words are ids[starts[t] : starts[t + 1]]. It depends on that text alone."""
    job = _job(trained, tokenizer)
    config, words = job.config, len(job.corpus.vocabulary)
    threads = Threads(config.threads or 1)
    spare = np.zeros((ROWS_APART * threads.count, config.dim), np.float32)
    engine = CpuWord2Vec(
        replace(job, spare_rows=len(spare), frozen=np.arange(words + len(spare)) < words), threads
    )
    if config.doc_model == "dbow":  # its words predict on their own, so they have no say in a text's row
        engine.rules = engine.rules._replace(window=0)
    inputs = np.vstack([trained.weights[INPUTS][:words], spare])
    engine.load([(INPUTS, inputs), (OUTPUTS, trained.weights[OUTPUTS])], {})

    first_rate = job.lr / 2 if config.doc_model == "dbow" else job.lr  # as measured on Reuters
    rates = np.linspace(first_rate, 0, config.epochs or 1, endpoint=False, dtype=np.float32)
    rows, free = np.empty((starts.size - 1, config.dim), np.float32), list(enumerate(engine.desks))

    def infer_some(first: int) -> None:
        worker, desk = free.pop()
        last = first + TEXTS_AT_A_TIME
        _infer(
            (*engine.shared, engine.recipe._replace(steps_outputs=False)),
            desk,
            ids,
            starts[first : last + 1],
            rates,
            words + ROWS_APART * worker,
            rows[first:last],
        )
        free.append((worker, desk))

    list(map_ahead(infer_some, range(0, len(rows), TEXTS_AT_A_TIME), threads.count))
    return rows
