"""Time reading, counting and encoding, beside gensim's `build_vocab`.

usage: W2V_DATA=FOLDER python benchmarks/reading.py [--threads N] [--repeats N]

Each figure is the best of several first reads of a plain file, with no cached ids and imports left out.
"""

import argparse
import bz2
import json
import os
import tempfile
from pathlib import Path

from common import Table, data, in_lines, seconds_of, wiki17m
from gensim.models import Word2Vec

from w2v_paddle.config import configure
from w2v_paddle.data.corpus import read_corpus


def corpora():
    clean = wiki17m()
    yield "clean text", in_lines(clean, 1000)
    with bz2.open(data("categories/wiki.jsonl.bz2")) as articles:
        prose = "".join(json.loads(article)["text"] + "\n" for article in articles).encode()
    yield "raw prose", prose * (len(clean) // len(prose))
    yield "two-word lines", in_lines(clean, 2)


def seconds(work, *arguments):
    with tempfile.TemporaryDirectory() as os.environ["W2V_CACHE"]:
        return seconds_of(lambda: work(*arguments))[0]


def ours(path, threads):
    read_corpus(configure(corpus=path, threads=threads))


def gensim(path, threads):
    Word2Vec(workers=threads).build_vocab(corpus_file=str(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    clean_pace, table = None, Table()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        for name, text in corpora():
            size = path.write_bytes(text)
            own, peer = (
                min(seconds(work, path, args.threads) for _ in range(args.repeats)) for work in (ours, gensim)
            )
            clean_pace = clean_pace or own / size
            times = {"w2v_paddle, s": f"{own:.2f}", "gensim, s": f"{peer:.2f}", "Ratio": f"{peer / own:.1f}"}
            table.add({"Corpus": name, **times, "Time per byte, clean = 1": f"{own / size / clean_pace:.2f}"})


if __name__ == "__main__":
    main()
