"""What the benchmarks share: the real data, scores and tables."""

import bz2
import os
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

from w2v_paddle.vectors.evaluation import read_test_set

ROOT = Path(__file__).parents[1]
ANALOGY_WORDS = 30_000


def data(name):
    if "W2V_DATA" not in os.environ:
        sys.exit("Set W2V_DATA to the folder of real data.")
    return Path(os.environ["W2V_DATA"], name)


@cache
def wiki17m():
    return bz2.decompress(data("corpora/wiki17m.txt.bz2").read_bytes())


def in_lines(text, words=1000):
    """The same bytes, with every so many spaces turned into a line break. gensim cuts a longer line short."""
    characters = np.frombuffer(text, np.uint8).copy()
    characters[np.flatnonzero(characters == ord(" "))[words::words]] = ord("\n")
    return characters.tobytes()


def score(vectors, test_set, top=None):
    return read_test_set(data("eval") / test_set).score(vectors, top=top).value


def english_scores(vectors):
    return {
        "Analogies, %": f"{100 * score(vectors, 'questions-words.txt', ANALOGY_WORDS):.1f}",
        "WordSim-353": f"{score(vectors, 'wordsim353.tsv'):.3f}",
        "SimLex-999": f"{score(vectors, 'simlex999.txt'):.3f}",
    }


def seconds_of(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def best_seconds(work):
    return min(seconds_of(work)[0] for _ in range(4))


def flags_of(settings):
    return [part for name, value in settings.items() for part in (f"--{name.replace('_', '-')}", value)]


def markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)] if rows else []
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


class Table:
    """Prints a row at a time, so that a long benchmark shows what it has so far."""

    started = False

    def add(self, row):
        print(markdown([row]).splitlines()[-1] if self.started else markdown([row]), flush=True)
        self.started = True
