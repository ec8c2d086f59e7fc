"""doc2vec's training and inference beside gensim's, on Reuters, with the same threads and settings.

usage: W2V_DATA=FOLDER python benchmarks/documents.py

Accuracy is the share of test articles whose nearest training article has one of their categories.
"""

import bz2
import json
from functools import partial

import numpy as np
from common import Table, data, seconds_of
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

import w2v_paddle as w2v
from w2v_paddle.machine import usable_cores
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.training.inference import infer
from w2v_paddle.vectors.search import unit

SETTINGS = {"window": 5, "epochs": 20, "sample": 1e-4, "min_count": 5}


def ours(texts, doc_model):
    return partial(infer, w2v.train(texts, model="doc2vec", doc_model=doc_model, device="cpu", **SETTINGS))


def gensim(texts, **mode):
    tagged = [TaggedDocument(tokens, [number]) for number, tokens in enumerate(texts)]
    model = Doc2Vec(tagged, workers=usable_cores(), **SETTINGS, **mode)
    return lambda new: np.array([model.infer_vector(tokens) for tokens in new])


TRAINERS = {
    "gensim DBOW, words untrained": partial(gensim, dm=0),
    "gensim DBOW": partial(gensim, dm=0, dbow_words=1),
    "`dbow`": partial(ours, doc_model="dbow"),
    "gensim DM": partial(gensim, dm=1, dm_mean=1, alpha=0.05),
    "`dm`": partial(ours, doc_model="dm"),
}


def main():
    with bz2.open(data("categories/reuters.jsonl.bz2")) as lines:
        articles = list(map(json.loads, lines))
    texts = [Tokenizer()(article["text"]) for article in articles]
    labels = np.array([set(article["categories"]) for article in articles])
    known, table = np.array([article["split"] == "train" for article in articles]), Table()
    ours(texts[:100], "dm")(texts[:1])  # loads the kernels
    for name, train in TRAINERS.items():
        training, embed = seconds_of(partial(train, [texts[number] for number in np.flatnonzero(known)]))
        inferring, rows = seconds_of(partial(embed, texts))
        nearest = (rows[~known] @ unit(rows[known]).T).argmax(axis=1)
        right = np.mean(list(map(bool, labels[known][nearest] & labels[~known])))
        times = {"Training, s": f"{training:.2f}", "Inference, s": f"{inferring:.2f}"}
        table.add({"": name, **times, "Accuracy, %": f"{100 * right:.1f}"})


if __name__ == "__main__":
    main()
