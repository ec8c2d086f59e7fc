"""Training by itself: from a corpus that is read and starting weights that are made, to trained weights."""

from typing import NamedTuple

from common import seconds_of

from w2v_paddle import Vectors
from w2v_paddle.config import configure
from w2v_paddle.engines.choice import choose_engine, make_engine
from w2v_paddle.training.checkpoints import Cursor
from w2v_paddle.training.jobs import make_job
from w2v_paddle.training.loop import Loop
from w2v_paddle.training.reports import Reporter
from w2v_paddle.training.result import vectors_of
from w2v_paddle.training.start import starting_weights


class Timed(NamedTuple):
    seconds: float
    stepping: float  # of those seconds, in the engine's steps
    words: float
    vectors: Vectors


def prepare(settings):
    return make_job(choose_engine(configure(**settings)))


def _once(job):
    weights = list(starting_weights(job, None))

    def work():
        engine = make_engine(job)
        engine.load(weights, {})
        loop = Loop(job, engine, Cursor(job.corpus.fingerprint, 0), None, Reporter(job.config))
        return loop, loop.train(), engine.finish()

    seconds, (loop, words, trained) = seconds_of(work)
    return Timed(seconds, loop.seconds, words, vectors_of(job, trained, []))


def train(settings, tries):
    """The quickest try, since the first may compile."""
    job = prepare(settings)
    return min((_once(job) for _ in range(tries)), key=lambda run: run.seconds)
