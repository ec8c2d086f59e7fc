"""Time and memory at ten times wiki17m, and what is left after `kill -9` at random moments. Linux only.

usage: W2V_DATA=FOLDER python benchmarks/scale.py [skipgram] [glove] [svd] [kills]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from common import ROOT, Table, in_lines, wiki17m

import w2v_paddle as w2v

KILLS = 20
MODELS = {
    "skipgram": ["--epochs", 2],
    "glove": ["--model", "glove", "--epochs", 1],
    "svd": ["--model", "svd"],
}


def start(corpus, *flags):
    command = [sys.executable, ROOT / "train.py", "--corpus", corpus, "--device", "cpu", *flags]
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)


def watch(process):
    """Seconds, and the peak of the memory that no file backs."""
    began, peak = time.perf_counter(), 0
    while process.poll() is None:
        with suppress(OSError, TypeError):  # it has just ended
            peak = max(
                peak, int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
            )
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{process.args} failed")
    return time.perf_counter() - began, peak / 1000


def write_corpora():
    """Ten copies, each with its own spelling of some words, so that the vocabulary and cells grow too."""
    text = in_lines(wiki17m()) + b"\n"
    Path("1.txt").write_bytes(text)
    with Path("10.txt").open("wb") as large:
        for copy in range(10):
            large.write(text.replace(b"z", b"z%d" % copy).replace(b"k ", b"k%d " % copy))


def grow(model, table):
    watch(start("1.txt", *MODELS[model], "--max-tokens", 20_000, "--max-vocab", 1000))  # compiles the kernels
    for size in (1, 10):
        seconds, peak = watch(start(f"{size}.txt", *MODELS[model], "--output", "run"))
        vectors = w2v.load("run")
        sizes = {"Words": f"{len(vectors):,}", "Two tables, MB": f"{2 * vectors.matrix.nbytes / 1e6:.0f}"}
        table.add(
            {
                "Model": model,
                "Times wiki17m": size,
                **sizes,
                "Seconds": f"{seconds:.1f}",
                "Peak MB": f"{peak:.0f}",
            }
        )


def kills():
    """Saves are made as often as can be, so that most kills fall within one."""
    flags = "--threads", 1, "--epochs", 4, "--resume", "--output"
    seconds, _ = watch(start("1.txt", *flags, "unbroken"))
    in_a_save = 0
    for delay in np.random.default_rng(0).uniform(0, seconds / 3, KILLS):
        process = start("1.txt", *flags, "killed", "--checkpoint-minutes", 1e-4)
        time.sleep(delay)
        process.kill()
        process.wait()
        in_a_save += any(Path("killed").glob("*/.draft-*"))
        if any(Path("killed").glob("*/[cw]*.safetensors")):
            w2v.load("killed")
    watch(start("1.txt", *flags, "killed", "--checkpoint-minutes", 5))
    same = np.array_equal(w2v.load("killed").matrix, w2v.load("unbroken").matrix)
    print(f"{KILLS} kills, {in_a_save} with a save half written; the same bytes as an unbroken run: {same}")


def main():
    wiki17m()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        os.environ["W2V_CACHE"], home, table = str(Path(folder).resolve()), Path.cwd(), Table()
        os.chdir(folder)
        write_corpora()
        for job in sys.argv[1:] or [*MODELS, "kills"]:
            kills() if job == "kills" else grow(job, table)
        os.chdir(home)


if __name__ == "__main__":
    main()
