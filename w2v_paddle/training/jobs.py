"""From checked settings to a `Job`: the corpus is read, and every default is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from w2v_paddle.config import Config
from w2v_paddle.data.corpus import Corpus, read_corpus
from w2v_paddle.data.sources import locations
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.base import Job
from w2v_paddle.errors import InputError
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.training.defaults import fit_to_corpus


def _corpus_and_its_name(config: Config, known_words: Sequence[str]) -> tuple[Corpus, Config]:
    """Texts in memory have no name, and a run must not store them."""
    if isinstance(config.corpus, Corpus):
        if known_words and not set(known_words) <= set(config.corpus.vocabulary.words):
            raise InputError("This corpus was read without the words of warm_start. Give its source instead.")
        return config.corpus, replace(config, corpus=None)
    places = tuple(locations(config.corpus) or ())
    return read_corpus(config, known_words), replace(config, corpus=places[0] if len(places) == 1 else places)


def make_job(config: Config, known_words: Sequence[str] = (), layer: Any = None) -> Job:
    corpus, config = _corpus_and_its_name(config, known_words)
    stream = Stream(corpus, config)
    job = Job(fit_to_corpus(config, stream), corpus, stream, layer=layer)
    if not config.subwords:
        return job
    subwords = Subwords.of(corpus.vocabulary.words, config.min_ngram, config.max_ngram)
    return replace(job, subwords=subwords, bags=subwords.bags(corpus.vocabulary.words))
