"""The weights that training starts from: random ones, or those of earlier vectors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.engines.base import BIASES, INPUTS, OUTPUTS, POSITIONS, Job
from w2v_paddle.errors import InputError
from w2v_paddle.training.result import FINISHES
from w2v_paddle.vectors import Vectors, load


def open_warm_start(config: Config) -> tuple[Config, Vectors | None]:
    """The earlier vectors, and the settings with their dimension and their n-gram lengths."""
    if config.warm_start is None:
        if config.freeze:
            raise InputError("freeze has no effect without warm_start. Set warm_start, or remove freeze.")
        return config, None
    earlier = config.warm_start if isinstance(config.warm_start, Vectors) else load(config.warm_start)
    config = config.adopt({"dim": earlier.dim}, "warm_start")
    if earlier.subwords and "subwords" not in config.given and not config.obstacle("subwords"):
        config = replace(config, subwords=True)
    if earlier.subwords and config.subwords:
        lengths = {"min_ngram": earlier.subwords.shortest, "max_ngram": earlier.subwords.longest}
        config = config.adopt(lengths, "warm_start")
    return config, earlier


def epochs_of(earlier: Vectors | None) -> int:
    return len(earlier.trained.history) if earlier and earlier.trained else 0


def ids_of(earlier: Vectors, words: list[str]) -> np.ndarray:
    """Where each of the earlier words now stands."""
    ids = {word: index for index, word in enumerate(words)}
    return np.array([ids[word] for word in earlier.words])


def frozen_rows(job: Job, earlier: Vectors) -> np.ndarray:
    """Every input row that one of the earlier words is made of."""
    frozen, ids = np.zeros(job.shapes[INPUTS][0], bool), ids_of(earlier, job.corpus.vocabulary.words)
    frozen[job.bags.of(ids)[1] if job.bags else ids] = True
    return frozen


def _fresh(name: str, shape: tuple[int, int], config: Config) -> np.ndarray:
    if name == POSITIONS:
        return np.ones(shape, np.float32)
    is_glove = config.model == "glove"
    if not is_glove and (name == BIASES or (name == OUTPUTS and config.init_scale is None)):
        return np.zeros(shape, np.float32)
    table = np.random.default_rng([config.seed, *name.encode()]).random(shape, np.float32)
    table -= 0.5
    table *= 2 * (config.init_scale or (0.5 if is_glove else 1) / config.dim)
    return table


def _carry_inputs(table: np.ndarray, job: Job, earlier: Vectors, ids: np.ndarray) -> None:
    if job.bags is None or job.subwords is None:
        table[ids] = earlier.matrix
        return
    if (
        earlier.subwords
        and earlier.ngram_matrix is not None
        and earlier.subwords.modulus == job.subwords.modulus
    ):
        _, now, then = np.intersect1d(job.subwords.buckets, earlier.subwords.buckets, True, True)
        table[len(job.corpus.vocabulary) + now] = earlier.ngram_matrix[then]
    # A word's own row makes up what its bag's mean still lacks.
    table[ids] += (earlier.matrix - job.bags.means(table)[ids]) * np.diff(job.bags.starts)[ids, None]


def _carry(name: str, table: np.ndarray, job: Job, earlier: Vectors, ids: np.ndarray) -> None:
    if name == INPUTS:
        return _carry_inputs(table, job, earlier, ids)
    trained = earlier.trained
    if trained is None or name not in trained.weights or trained.settings.get("loss") != job.config.loss:
        return
    if any(map(trained.settings.get, FINISHES)):  # the vectors no longer fit the other tables
        return
    if name == POSITIONS:
        if trained.weights[name].shape == table.shape:
            table[:] = trained.weights[name]
    elif job.config.loss != "hierarchical":  # its rows belong to a tree that is gone
        table[ids] = trained.weights[name]


def starting_weights(job: Job, earlier: Vectors | None) -> Iterator[tuple[str, np.ndarray]]:
    """A table at a time, so that only one is ever held twice."""
    for name, shape in job.shapes.items():
        table = _fresh(name, shape, job.config)
        if earlier:
            _carry(name, table, job, earlier, ids_of(earlier, job.corpus.vocabulary.words))
        yield name, table
        del table
