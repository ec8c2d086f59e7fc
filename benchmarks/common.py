"""What the benchmarks share: the real data, scores, timed commands and tables."""

import bz2
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

from w2v_paddle.vectors.evaluation import read_test_set

ROOT = Path(__file__).parents[1]
ANALOGY_WORDS = 30_000
# A child's peak memory starts from its parent's, so commands are measured through this.
SMALL_PARENT = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print("", time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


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


def timed(*command):
    """Run a command with no cached corpus. Returns its seconds, its peak megabytes and what it printed."""
    with tempfile.TemporaryDirectory() as cache_folder:
        done = subprocess.run(
            [sys.executable, "-c", SMALL_PARENT, *map(str, command)],
            env=os.environ | {"W2V_CACHE": cache_folder},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        sys.exit(done.stderr)
    return *map(float, done.stdout.split()[-2:]), done.stderr + done.stdout


def seconds_of(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


class Table:
    """Markdown, a row at a time, so that a long benchmark shows what it has so far."""

    started = False

    def add(self, row):
        lines = [row.values()] if self.started else [row, ["---"] * len(row), row.values()]
        self.started = True
        for line in lines:
            print("|", " | ".join(map(str, line)), "|", flush=True)
