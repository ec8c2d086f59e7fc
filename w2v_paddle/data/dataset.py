"""Training examples for a Paddle loop of the user's own."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.data.batches import chunks_to_shuffle, triple_batches
from w2v_paddle.data.corpus import corpus_of
from w2v_paddle.data.order import Order
from w2v_paddle.data.stream import Stream
from w2v_paddle.errors import import_paddle

import_paddle()
import paddle  # noqa: E402


class TripleDataset(paddle.io.IterableDataset):
    """Shuffled batches of (target, context, label). Wrap it in `DataLoader(dataset, batch_size=None)`.

    Each pass is a new epoch, subsampled anew. Workers of a DataLoader get copies of the dataset, so with
    `num_workers` set `dataset.epoch` yourself before each pass.
    """

    def __init__(self, corpus: Any = None, **settings: Any) -> None:
        config = configure(corpus=corpus, batch_of="triples", **settings)
        self.corpus = corpus_of(config)
        self.vocabulary = self.corpus.vocabulary
        self.batch_size = config.batch_size or 256
        self.epoch = 0
        self._stream, self._order = Stream(self.corpus, config), Order(self.corpus.tokens, config.seed)

    def __iter__(self) -> Iterator[tuple[np.ndarray, ...]]:
        legs = self._order.legs(self.epoch, chunks_to_shuffle(self._stream, self.batch_size))
        self.epoch += 1
        if worker := paddle.io.get_worker_info():
            legs = islice(legs, worker.id, None, worker.num_workers)
        return (tuple(batch) for leg in legs for batch in triple_batches(self._stream, leg, self.batch_size))
