"""Time each model from text to vectors beside its peers, with the same threads and settings.

usage: W2V_DATA=FOLDER python benchmarks/training.py [--threads N] [--device gpu] [--no-peers] [JOB ...]

The corpus is wiki17m as plain text, in lines of 1,000 words. Kernels are cached; the corpus's ids are not.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from common import ROOT, Table, english_scores, in_lines, timed, wiki17m

import w2v_paddle as w2v
from w2v_paddle.machine import usable_cores

COMMON = "--dim 100 --window 5 --sample 1e-4 --epochs 5"
GENSIM = """
import gensim.models, json, sys, time
corpus, output, kind, settings = sys.argv[1:]
model = getattr(gensim.models, kind)(vector_size=100, window=5, sample=1e-4, epochs=5, **json.loads(settings))
model.build_vocab(corpus_file=corpus)
began = time.perf_counter()
model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=model.epochs)
print(f"Trained in {time.perf_counter() - began} s")
model.wv.save_word2vec_format(output, binary=True)
"""
HIERARCHICAL = {"hs": 1, "negative": 0}
GENSIMS = {
    "gensim skip-gram": ("Word2Vec", {"sg": 1, "alpha": 0.025}),
    "gensim CBOW": ("Word2Vec", {"alpha": 0.05}),
    "gensim skip-gram, hierarchical": ("Word2Vec", {"sg": 1, "alpha": 0.025, **HIERARCHICAL}),
    "gensim CBOW, hierarchical": ("Word2Vec", {"alpha": 0.05, **HIERARCHICAL}),
    "gensim FastText": ("FastText", {"sg": 1, "alpha": 0.05}),
}
JOBS = {  # our flags, and the peers
    "skipgram": (COMMON, ["gensim skip-gram"]),
    "defaults": ("", ["gensim skip-gram"]),
    "glove": ("--model glove", ["gensim skip-gram"]),
    "svd": ("--model svd", ["gensim skip-gram"]),
    "paddle": ("--config text8_paddle.yaml", ["gensim skip-gram"]),
    "cbow": (f"{COMMON} --model cbow", ["gensim CBOW"]),
    "skipgram-hierarchical": (f"{COMMON} --loss hierarchical", ["gensim skip-gram, hierarchical"]),
    "cbow-hierarchical": (f"{COMMON} --model cbow --loss hierarchical", ["gensim CBOW, hierarchical"]),
    "subwords": (f"{COMMON} --subwords", ["gensim FastText", "fasttext skipgram"]),
    "best": ("--config best.yaml", ["fasttext skipgram"]),
    "skipgram-128": (f"{COMMON} --dim 128", []),  # the size that GPU papers report
}


class Bench:
    def __init__(self, folder, args):
        self.folder, self.args, self.corpus = folder, args, folder / "corpus.txt"
        self.corpus.write_bytes(in_lines(wiki17m()))
        self.peer = cache(self._peer)

    def measure(self, output, *command):
        seconds, megabytes, printed = timed(*command)
        training = re.search(r"Trained in ([\d.]+) s", printed)
        scores = english_scores(w2v.load(output))
        return {
            "train": float(training[1]) if training else None,
            "whole": seconds,
            "MB": megabytes,
            "scores": scores,
        }

    def ours(self, name):
        flags = [
            str(ROOT / "configs" / flag) if flag.endswith(".yaml") else flag for flag in JOBS[name][0].split()
        ]
        output, device = self.folder / name, "cpu" if name == "svd" else self.args.device
        command = [sys.executable, ROOT / "train.py", *flags, "--corpus", self.corpus, "--output", output]
        command += ["--threads", self.args.threads, "--device", device]
        timed(*command, "--max-tokens", 20_000, "--max-vocab", 1000)  # compiles the kernels
        return self.measure(output, *command)

    def _peer(self, name):
        output = self.folder / "peer"
        if name in GENSIMS:
            kind, settings = GENSIMS[name]
            settings = json.dumps(settings | {"workers": self.args.threads})
            return self.measure(output, sys.executable, "-c", GENSIM, self.corpus, output, kind, settings)
        flags = "-input", self.corpus, "-output", output, "-thread", self.args.threads, "-verbose", 0
        return self.measure(output.with_suffix(".vec"), "fasttext", "skipgram", *flags)


def row(name, result, peer=None):
    def seconds(part):
        if not result[part]:
            return ""
        return f"{result[part]:.3g}" + (
            f" (**{peer[part] / result[part]:.1f}×**)" if peer and peer[part] else ""
        )

    times = {"Training, s": seconds("train"), "Whole command, s": seconds("whole")}
    return {"": name, **times, "Peak MB": f"{result['MB']:,.0f}", **result["scores"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", default=list(JOBS), help=", ".join(JOBS))
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--no-peers", action="store_true")
    args, table, shown = parser.parse_args(), Table(), set()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args)
        for job in args.jobs:
            names = (
                []
                if args.no_peers
                else [name for name in JOBS[job][1] if name in GENSIMS or shutil.which("fasttext")]
            )
            for name in (name for name in names if name not in shown):
                table.add(row(name, bench.peer(name)))
                shown.add(name)
            fastest = min(map(bench.peer, names), key=lambda peer: peer["whole"], default=None)
            table.add(row(f"`{job}`", bench.ours(job), fastest))


if __name__ == "__main__":
    main()
