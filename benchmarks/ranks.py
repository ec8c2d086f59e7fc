"""Accuracy, speed and traffic of real ranks of one thread each, with default settings. Linux only.

usage: W2V_DATA=FOLDER python benchmarks/ranks.py [RANKS ...]

Each job runs in a network namespace of its own, whose loopback counts the bytes. Then follows a calculation
of the traffic for many nodes, from the same schedule of merges.
"""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inputs
import numpy as np
from common import ANALOGY_WORDS, ROOT, Table, score

import w2v_paddle as w2v
from w2v_paddle.data import CHUNK
from w2v_paddle.data.sampling import keep_probabilities, noise_probabilities
from w2v_paddle.engines.turns import Turns

SEEDS = 1, 2, 3
PRIVATELY = 'ip link set lo up && GLOO_SOCKET_IFNAME=lo "$@" 2>&1 && cat /proc/net/dev'
WORDS, DIM, TOKENS, THREADS = 10**6, 300, 1e10, 16
LINK, WORDS_A_SECOND = 1e10 / 8, 3e6  # bytes a second; and a thread's pace at that size


def run(ranks, seed):
    launcher = ["-m", "paddle.distributed.launch", "--host", "127.0.0.1", "--nproc_per_node", ranks]
    train = [ROOT / "train.py", "--corpus", inputs.wiki17m_txt(), "--output", "out", "--seed", seed]
    command = [sys.executable, *launcher * (ranks > 1), *train, "--threads", 1, "--device", "cpu"]
    with tempfile.TemporaryDirectory() as folder:
        private = ["unshare", "--map-root-user", "--net", "sh", "-c", PRIVATELY, "sh"]
        printed = subprocess.check_output([*private, *map(str, command)], cwd=folder, text=True)
        vectors = w2v.load(Path(folder, "out"))
        return (
            100 * score(vectors, "questions-words.txt", ANALOGY_WORDS),
            score(vectors, "wordsim353.tsv"),
            float(re.search(r"Trained in ([\d.]+) s", printed)[1]),
            int(re.search(r"lo: *(\d+)", printed)[1]) / ranks / len(vectors.trained.history) / 1e6,
        )


def measure(counts):
    table, runs = Table(), {ranks: [] for ranks in counts}
    for seed in SEEDS:  # by turns, so that a slow spell of the machine falls on all alike
        for ranks in counts:
            runs[ranks].append(run(ranks, seed))
    for ranks in counts:
        analogies, pairs, seconds, megabytes = np.transpose(runs[ranks])
        table.add(
            {
                "Ranks": ranks,
                "Analogies, %": f"{analogies.mean():.1f} ({analogies.min():.1f} to {analogies.max():.1f})",
                "WordSim-353": f"{pairs.mean():.3f}",
                "Training, s": " ".join(f"{each:.1f}" for each in seconds),
                "MB that a rank sends an epoch": f"{np.median(megabytes):.0f}",
            }
        )


def ceiling():
    """What two cores give when nothing is merged."""
    alone = run(1, 1)[2]
    with ThreadPoolExecutor(2) as pool:
        slower = max(seconds for _, _, seconds, _ in pool.map(run, (1, 1), (1, 1)))
    print(f"Two separate jobs at once reach {2 * alone / slower:.2f} times one.")


def calculate(nodes):
    """Zipf's law, the default window and negatives, and a ring, in which a rank sends each sum twice."""
    counts = 1 / np.arange(1, WORDS + 1)
    counts *= TOKENS / counts.sum()
    centres = CHUNK * counts * keep_probabilities(counts, 1e-4) / TOKENS  # in a chunk
    visits = {"in": centres, "out": centres + 5 * centres.sum() * noise_probabilities(counts, 0.6)}
    loads = {"in": 0.05 * 12 * visits["in"], "out": 0.05 * 6 * visits["out"]}
    turns = Turns(loads, int(TOKENS / CHUNK), nodes, nodes * THREADS)
    row_bytes = 4 * (DIM + 1) * 2 * (nodes - 1) / nodes
    changed = sum(-np.expm1(-each * turns.size * turns.in_a_round).sum() for each in visits.values())
    due = [sum(map(len, level.values())) for level in turns.due]
    mean = changed / turns.in_a_round + sum(rows / 2 ** (k + 1) for k, rows in enumerate(due))
    return {
        "Nodes": nodes,
        "M words in a turn": f"{turns.size * CHUNK / 1e6:.0f}",
        "MB in the smallest, mean and largest merge": ", ".join(
            f"{row_bytes * rows / 1e6:,.0f}" for rows in (due[0], mean, changed)
        ),
        "Training a turn, s": f"{turns.size * CHUNK / (nodes * THREADS * WORDS_A_SECOND):.2f}",
        "Sending at 10 Gbit/s, s": f"{row_bytes * mean / LINK:.2f}",
    }


if __name__ == "__main__":
    if counts := [int(count) for count in sys.argv[1:] or (1, 2, 4, 8) if int(count)]:
        measure(counts)
        ceiling()
    table = Table()
    for nodes in (8, 32):
        table.add(calculate(nodes))
