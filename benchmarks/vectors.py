"""Time reading, writing, queries and the analogy test, beside gensim.

usage: W2V_DATA=FOLDER python benchmarks/vectors.py [--vectors RUN_OR_FILE]

The vectors are random, with each analogy's words planted as noisy parallel pairs; --vectors replaces the
smaller set with trained ones. Quick jobs count their best of three. To finish in minutes, gensim does a
stated share of its slowest jobs at the larger size, and its time, which is linear in them, is scaled up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from w2v_paddle import Vectors, load
from w2v_paddle.vectors.evaluation import read_test_set


def seconds(work):
    times = []
    while len(times) < 3 and sum(times) < 3:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def planted(analogies, size, dim):
    random = np.random.default_rng(0)
    common = random.standard_normal(dim)  # trained vectors share a direction
    known = {}
    for questions in analogies.sections.values():
        topic, offset = random.standard_normal((2, dim))
        for first, second in sorted({(a.lower(), b.lower()) for a, b, _, _ in questions}):
            known.setdefault(first, common + topic / 2 + random.standard_normal(dim))
            known.setdefault(second, known[first] + offset / 2 + 0.8 * random.standard_normal(dim))
    words, matrix = [f"word{row}" for row in range(size)], random.standard_normal((size, dim), np.float32)
    matrix += common
    for row, word in zip(random.choice(size // 2, len(known), replace=False), known, strict=True):
        words[row], matrix[row] = word, known[word]
    return Vectors(words, matrix / 4)


def in_gensim(vectors, rows):
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words[:rows], vectors.matrix[:rows])
    return keyed


def every_nth(path, step, folder):
    lines = path.read_text().splitlines(keepends=True)
    part = folder / "questions.txt"
    part.write_text("".join(line for at, line in enumerate(lines) if line.startswith(":") or at % step == 0))
    return part


def jobs(vectors, questions, folder, fewer):
    """Each job's name, its target ratio, our work, gensim's, and how many times less of it gensim does."""
    size, text, binary = len(vectors), folder / "vectors.txt", folder / "vectors.bin"
    keyed, part, read = (
        in_gensim(vectors, size),
        in_gensim(vectors, size // fewer),
        KeyedVectors.load_word2vec_format,
    )
    words, some = vectors.words[:1000], every_nth(questions, fewer**2, folder)
    vectors.export(binary, "word2vec-binary")
    yield (
        "write text",
        4,
        lambda: vectors.export(text),
        lambda: part.save_word2vec_format(folder / "g.txt"),
        fewer,
    )
    yield "read text", 8, lambda: load(text), lambda: read(text, limit=size // fewer), fewer
    yield "read binary", 3, lambda: load(binary), lambda: read(binary, binary=True), 1
    yield (
        "1,000 queries in one call",
        4,
        lambda: vectors.most_similar_each(words),
        lambda: list(map(keyed.most_similar, words[::fewer])),
        fewer,
    )
    yield (
        "100 single queries",
        1,
        lambda: list(map(vectors.most_similar, words[:100])),
        lambda: list(map(keyed.most_similar, words[:100])),
        1,
    )
    yield (
        "analogy test",
        5,
        lambda: read_test_set(questions).score(vectors),
        lambda: keyed.evaluate_word_analogies(some, restrict_vocab=size),
        fewer**2,
    )


def report(vectors, questions, fewer):
    print(
        f"\n{f'{len(vectors):,} x {vectors.dim}':<26}{'ours, s':>9}{'gensim, s':>11}{'ratio':>8}{'target':>8}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, target, our_work, their_work, scale in jobs(vectors, questions, Path(folder), fewer):
            ours, theirs = seconds(our_work), scale * seconds(their_work)
            share = f"  gensim timed on 1/{scale}" if scale > 1 else ""
            print(f"{name:<26}{ours:>9.3f}{theirs:>11.3f}{theirs / ours:>8.1f}{target:>8}{share}", flush=True)
        command = [sys.executable, "-m", "w2v_paddle", "similar", vectors.save(folder), vectors.words[100]]
        print(f"{'w2v similar, start to end':<26}{seconds(lambda: subprocess.check_output(command)):>9.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vectors", help="trained vectors to use as the smaller set")
    args = parser.parse_args()
    if "W2V_DATA" not in os.environ:
        parser.error("set W2V_DATA to the folder of real data")
    questions = Path(os.environ["W2V_DATA"], "eval/questions-words.txt")
    analogies = read_test_set(questions)
    report(load(args.vectors) if args.vectors else planted(analogies, 68_000, 100), questions, fewer=1)
    report(planted(analogies, 400_000, 300), questions, fewer=8)


if __name__ == "__main__":
    main()
