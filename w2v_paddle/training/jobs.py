"""From checked settings to a `Job`: the corpus is read, and every default is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from w2v_paddle.config import Config, configure
from w2v_paddle.data import corpus as corpora
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.shares import SAME_CORPUS
from w2v_paddle.data.stream import Stream
from w2v_paddle.engines.base import Job
from w2v_paddle.errors import InputError
from w2v_paddle.machine import usable_cores
from w2v_paddle.ranks import ALONE, Ranks
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.training.defaults import fit_to_corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def read_corpus(corpus: Any = None, **settings: Any) -> Corpus:
    """Read and count a corpus now: to look at it, to size a Layer, or to train on it more than once."""
    return corpora.read_corpus(configure(corpus=corpus, **settings))


def make_job(config: Config, known_words: Sequence[str] = (), layer: Any = None, ranks: Ranks = ALONE) -> Job:
    corpus = corpora.corpus_of(config, known_words, ranks)
    ranks.agree(
        {"The corpus": f"{corpus.word_count:,} tokens with fingerprint {corpus.fingerprint[:12]}"},
        SAME_CORPUS,
    )
    if known_words and not set(known_words) <= set(corpus.vocabulary.words):
        raise InputError("This corpus was read without the words of warm_start. Give its source instead.")
    config = replace(config, corpus=corpus.settings["corpus"])
    config = config.adopt(corpus.settings, "the corpus, which is already read")
    stream = Stream(corpus, config)
    job = Job(
        fit_to_corpus(config, corpus, stream),
        corpus,
        stream,
        corpus.tokens,
        stream.document_sizes.size,
        layer=layer,
        ranks=ranks,
    )
    if config.model == "glove":
        from w2v_paddle.data.cells import glove_cells  # SciPy takes a while to import

        return replace(job, items=glove_cells(stream, corpus.tokens))
    if not config.subwords:
        return job
    subwords = Subwords.of(corpus.vocabulary.words, config.min_ngram, config.max_ngram)
    return replace(job, subwords=subwords, bags=subwords.bags(corpus.vocabulary.words))


def cooccurrence(corpus: Any, **settings: Any) -> tuple["csr_array", list[str]]:
    """How often each word stands near each other one, and the words of the rows and columns.

    Unless set otherwise, every token counts, in a flat window of 5. The matrix is held in memory.
    """
    from scipy.sparse import vstack

    from w2v_paddle.data.cooccurrence import count_blocks

    usual: dict[str, Any] = {
        "model": "svd",
        "sample": 0,
        "window": 5,
        "window_shape": "flat",
        "threads": usable_cores(),
    }
    job = make_job(configure(corpus=corpus, **usual | settings))
    matrix = vstack(list(count_blocks(job.stream, job.corpus.tokens)), "csr")
    matrix.sort_indices()
    return matrix, job.corpus.vocabulary.words
