"""Accuracy with nothing set but the corpus and its tokenizer, beside gensim's defaults and its skip-gram.

usage: W2V_DATA=FOLDER python benchmarks/defaults.py [--device gpu] [CORPUS ...]
"""

import argparse
import bz2
from functools import partial

import numpy as np
from common import Table, data, english_scores, in_lines, score, seconds_of, wiki17m

import w2v_paddle as w2v
from w2v_paddle.machine import usable_cores
from w2v_paddle.text.tokenizer import Tokenizer


def english(megabytes):
    lines = in_lines(wiki17m()[: megabytes * 10**6]).decode().splitlines()
    return [line.split() for line in lines], lambda vectors: list(english_scores(vectors).items())[:2]


def chinese():
    def judge(vectors):
        analogies, pairs = score(vectors, "zh_analogies.txt"), score(vectors, "zh_wordsim240.txt")
        return [("Analogies, %", f"{100 * analogies:.1f}"), ("WordSim-240", f"{pairs:.3f}")]

    with bz2.open(data("corpora/zh.txt.bz2"), "rt", encoding="utf-8") as lines:
        return list(map(Tokenizer(), lines)), judge


def baskets():
    """Each item of a held-out basket is hidden in turn, and looked for among the neighbours of the others."""
    rows = [
        [item.strip() for item in line.split(",")]
        for line in data("items/groceries.csv").read_text().splitlines()
    ]

    def judge(vectors):
        ranks = []
        for row in rows[::5]:
            known = [item for item in row if item in vectors]
            for hidden in known if len(known) > 1 else []:
                found = vectors.most_similar([item for item in known if item != hidden], len(vectors))
                ranks.append(1 + [item for item, _ in found].index(hidden))
        ranks = np.array(ranks)
        return [
            ("In the top 10, %", f"{100 * np.mean(ranks <= 10):.1f}"),
            ("MRR", f"{np.mean(1 / ranks):.3f}"),
        ]

    return [row for number, row in enumerate(rows) if number % 5], judge


def cora():
    """Ten walks of 40 steps from each paper; its class is then told from its vector."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    edges, labels = (np.loadtxt(data(f"items/cora_{name}.txt"), int) for name in ("edgelist", "labels"))
    sources, targets = np.unique(np.vstack([edges, edges[:, ::-1]]), axis=0).T
    degrees, random = np.bincount(sources), np.random.default_rng(0)
    walks = [random.permutation(np.tile(np.unique(sources), 10))]
    for _ in range(39):
        walks.append(targets[np.searchsorted(sources, walks[-1]) + random.integers(degrees[walks[-1]])])

    def judge(vectors):
        folds, rows = StratifiedKFold(5, shuffle=True, random_state=0), vectors[labels[:, 0]]
        accuracy = cross_val_score(LogisticRegression(max_iter=1000), rows, labels[:, 1], cv=folds).mean()
        return [("Classes right, %", f"{100 * accuracy:.1f}")]

    return np.transpose(walks).astype(str).tolist(), judge


CORPORA = {f"english-{size}mb": partial(english, size) for size in (1, 10, 100)}
CORPORA |= {"chinese": chinese, "baskets": baskets, "cora": cora}


def gensim(sentences, **settings):
    from gensim.models import Word2Vec

    found = Word2Vec(sentences, workers=usable_cores(), **settings).wv
    return w2v.Vectors(found.index_to_key, found.vectors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", default=list(CORPORA), help=", ".join(CORPORA))
    parser.add_argument("--device", default="cpu")
    args, table = parser.parse_args(), Table()
    trainers = {"w2v_paddle": partial(w2v.train, device=args.device)}
    trainers |= {"gensim": gensim, "gensim skip-gram": partial(gensim, sg=1)}
    for name in args.corpora:
        sentences, judge = CORPORA[name]()
        runs = {who: seconds_of(partial(train, sentences)) for who, train in trainers.items()}
        scores = {
            who: [*judge(vectors), ("Seconds", f"{seconds:.1f}")] for who, (seconds, vectors) in runs.items()
        }
        for row in zip(*scores.values(), strict=True):
            table.add(
                {"Corpus": name, "Measure": row[0][0]}
                | {who: value for who, (_, value) in zip(scores, row, strict=True)}
            )


if __name__ == "__main__":
    main()
