"""What test_ranks.py launches. One launch serves many tests, since a launch takes seconds."""

import json
import os
import signal
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from planted import purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle.training import launched
from w2v_paddle.training.loop import Loop

RECIPES = {
    "skipgram": {},
    "two threads": {"threads": 2},
    "repeatable threads": {"threads": 2, "repeatable": True},
    "cbow": {"model": "cbow", "subwords": True, "position_weights": True, "held_out": 0.1},
    "hierarchical": {"loss": "hierarchical"},
    "doc2vec": {"model": "doc2vec", "epochs": 6},
    "glove": {"model": "glove", "epochs": 30, "corpus": topic_sentences(4000, strays=0.2)},
    "paddle": {"engine": "paddle"},
    "adam": {"optimizer": "adam"},
    "sampled softmax": {"loss": "sampled_softmax", "epochs": 4},
    "own layer": {"layer": None},
}


def summary(vectors):
    tables = np.concatenate([table.ravel() for table in vectors.trained.weights.values()])
    return {"purity": purity(vectors), "bytes": tables.tobytes().hex(), "words": vectors.words}


def trained(recipe):
    from w2v_paddle.models import SkipGram

    layer = {"layer": SkipGram(60, 16)} if "layer" in recipe else {}  # at random, so unlike on each rank
    return summary(train(**{"corpus": "topics.txt"} | recipe | layer))


def refusal(**settings):
    try:
        train(**{"corpus": "topics.txt"} | settings)
    except w2v.InputError as error:
        return str(error)


def stopped_and_resumed(rank):
    def after(loop, pause, after=Loop._after):
        if rank == 1 and loop.cursor.epoch == 1:
            signal.raise_signal(signal.SIGINT)
        after(loop, pause)

    try:
        with patch.object(Loop, "_after", after):
            train("topics.txt", output=f"stopped-{rank}")
    except KeyboardInterrupt:
        return summary(train("topics.txt", output=f"stopped-{rank}", resume=True))


def with_a_slow_rank(rank):
    def end_epoch(loop, end_epoch=Loop._end_epoch):
        time.sleep(1.2 * (rank == loop.cursor.epoch))
        end_epoch(loop)

    with patch.object(Loop, "_end_epoch", end_epoch), patch.object(launched, "SECONDS_BETWEEN_ANSWERS", 0):
        return trained({})


def main():
    rank = int(os.environ["PADDLE_TRAINER_ID"])
    found = {name: trained(recipe) for name, recipe in RECIPES.items()}
    found |= {
        "again": trained({"output": f"saved-{rank}", "probes": [found["skipgram"]["words"][0]]}),
        "resumed": stopped_and_resumed(rank),
        "slow": with_a_slow_rank(rank),
        "other setting": refusal(window=3 + rank),
        "other text": refusal(corpus=("topics.txt", "changed.txt")[rank]),
        "other text in memory": refusal(corpus=topic_sentences(seed=rank)),
        "missing file": refusal(corpus=("topics.txt", "absent.txt")[rank]),
        "svd": refusal(model="svd", epochs=None),
    }
    Path(f"found-{rank}.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main()
