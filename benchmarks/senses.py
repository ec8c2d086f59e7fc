"""Measure `senses` on words merged on purpose, where the truth is known.

usage: python benchmarks/senses.py CORPUS

Unrelated words of the corpus are merged in pairs, and vectors are trained before and after. A sense counts
as a word's if 3 of its 8 neighbours are among that word's 100 nearest before the merge.
"""

import argparse

import numpy as np

import w2v_paddle as w2v
from w2v_paddle.config import configure
from w2v_paddle.data import BOUNDARY
from w2v_paddle.data.corpus import read_corpus
from w2v_paddle.vectors.search import unit
from w2v_paddle.vectors.senses import senses

PAIRS, TOP = 200, 30_000


def unrelated_pairs(vectors):
    """A frequent word, and one of up to three times its rank."""
    random, pairs, used = np.random.default_rng(1), [], set()
    while len(pairs) < PAIRS:
        row = random.integers(500, 5000)
        pair = vectors.words[row], vectors.words[int(row * random.uniform(1, 3))]
        if used.isdisjoint(pair) and min(map(len, pair)) > 3 and vectors.similarity(*pair) < 0.15:
            pairs.append(pair)
            used.update(pair)
    return pairs


def merged_sentences(corpus, pairs):
    merged = {word: "+".join(pair) for pair in pairs for word in pair}
    words = np.array([merged.get(word, word) for word in corpus.vocabulary.words], object)
    for sentence in np.split(corpus.tokens, np.flatnonzero(corpus.tokens == BOUNDARY)):
        yield words[sentence[sentence != BOUNDARY]].tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    corpus = read_corpus(configure(corpus=parser.parse_args().corpus))
    before = w2v.train(corpus)
    rows = unit(before.matrix[:TOP])
    before = w2v.Vectors(before.words[:TOP], rows - rows.mean(axis=0))
    pairs = unrelated_pairs(before)
    after = w2v.train(merged_sentences(corpus, pairs))

    both, right = [], []
    for pair in pairs:
        truths = [dict(near).keys() for near in before.most_similar_each(pair, 100)]
        found = senses(after, "+".join(pair))
        hits = np.array([[len(truth & sense.neighbours) >= 3 for truth in truths] for sense in found])
        both.append(hits.any(axis=0).all() and hits.any(axis=1).sum() > 1)
        right += hits.any(axis=1).tolist()
    print(f"Both words found, as separate senses: {np.mean(both):.0%} of {PAIRS} pairs")
    print(f"Senses that are one of the two words: {np.mean(right):.0%} of {len(right)}")


if __name__ == "__main__":
    main()
