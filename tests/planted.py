"""Corpora whose right answer is known."""

import numpy as np

import w2v_paddle as w2v
from w2v_paddle.config import configure
from w2v_paddle.engines.choice import choose_engine
from w2v_paddle.training.jobs import make_job

TOPICS, WORDS_A_TOPIC = 6, 10
WORDS = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefghijklmnop"), (60, 4))]
TOPIC_OF = {word: index // WORDS_A_TOPIC for index, word in enumerate(WORDS)}


def topic_sentences(count=1500, seed=0, strays=0):
    """Each sentence draws its eight words from one topic, but for a share of strays."""
    random = np.random.default_rng(seed)
    ids = random.integers(TOPICS, size=(count, 1)) * WORDS_A_TOPIC + random.integers(
        WORDS_A_TOPIC, size=(count, 8)
    )
    ids = np.where(random.random(ids.shape) < strays, random.integers(len(WORDS), size=ids.shape), ids)
    return [" ".join(WORDS[index] for index in row) for row in ids]


def purity(vectors):
    """The share of each word's five nearest neighbours that come from its own topic."""
    found = vectors.most_similar_each(WORDS, 5)
    return np.mean(
        [
            TOPIC_OF.get(near) == TOPIC_OF[word]
            for word, row in zip(WORDS, found, strict=True)
            for near, _ in row
        ]
    )


def train(corpus=None, **settings):
    """A quick, repeatable run."""
    usual = {"dim": 16, "epochs": 3, "threads": 1, "device": "cpu"} | (
        {"visualdl": False} if "output" in settings else {}
    )
    return w2v.train(topic_sentences() if corpus is None else corpus, **usual | settings)


def job_for(corpus, **settings):
    usual = {"min_count": 1, "sample": 0, "threads": 1, "device": "cpu"}
    return make_job(choose_engine(configure(corpus=corpus, **usual | settings)))
