"""Saves a small run of each kind. When a release changes the format, run it once into a new folder.

usage: python tests/make_fixtures.py tests/fixtures/version-N/trained
"""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
from planted import WORDS, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle.training.loop import Loop

KINDS = {
    "skipgram": {"phrases": True, "stop_words": ["the"], "max_vocab": 58},
    "cbow": {
        "model": "cbow",
        "subwords": True,
        "min_ngram": 5,
        "position_weights": True,
        "subtract_mean": True,
    },
    "hierarchical": {"loss": "hierarchical"},
    "sampled_softmax": {"loss": "sampled_softmax"},
    "glove": {"model": "glove"},
    "svd": {"model": "svd", "epochs": None},
    "doc2vec": {"model": "doc2vec"},
    "checkpoint": {"report_steps": 2},
    "checkpoint_adam": {"optimizer": "adam"},
    "checkpoint_glove": {"model": "glove"},
}


def facts(vectors):
    """All that a user can get from a run, with each table as a few sums."""
    tables = {"matrix": vectors.matrix, **(vectors.trained.weights if vectors.trained else {})}
    return {
        "words": vectors.words,
        "tables": {
            name: [*table.shape, float(table.sum()), float(abs(table).sum())]
            for name, table in tables.items()
        },
        "tokens": vectors.tokenizer("The Quick fox"),
        "pooled": vectors.embed([f"{vectors.words[0]} {vectors.words[1]}s"], "mean")[0].tolist(),
        "counts": vectors.trained and vectors.trained.vocabulary.counts.tolist(),
        "settings": vectors.trained and vectors.trained.settings,
        "history": vectors.trained and vectors.trained.history,
    }


def stop_in_epoch_two(loop, pause, after=Loop._after):
    if loop.cursor.epoch:
        signal.raise_signal(signal.SIGINT)
    after(loop, pause)


def main(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    Path("corpus.txt").write_text("\n".join(topic_sentences(200)))
    for kind, settings in KINDS.items():
        after = stop_in_epoch_two if "checkpoint" in kind else Loop._after
        with suppress(KeyboardInterrupt), patch.object(Loop, "_after", after):
            train("corpus.txt", output=kind, dim=4, sample=0, **settings)
    w2v.Vectors(WORDS, np.random.default_rng(0).random((60, 4))).save("plain")
    Path("facts.json").write_text(json.dumps({kind: facts(w2v.load(kind)) for kind in (*KINDS, "plain")}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
