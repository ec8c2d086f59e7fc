"""What the tests of reading share."""

from itertools import groupby

from w2v_paddle.config import configure
from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.corpus import read_corpus


def read(corpus, known_words=(), **settings):
    return read_corpus(configure(corpus=corpus, **{"min_count": 1, **settings}), known_words)


def sentences(corpus):
    runs = groupby(corpus.tokens.tolist(), BOUNDARY.__ne__)
    return [[corpus.vocabulary.words[token] for token in run] for is_word, run in runs if is_word]


def counts(corpus):
    return dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts.tolist(), strict=True))
