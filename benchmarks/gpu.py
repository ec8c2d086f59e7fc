"""Time each model on the GPU, on wiki17m. It needs neither Paddle nor a peer.

usage: W2V_DATA=FOLDER python benchmarks/gpu.py
"""

import re
import sys

import inputs
from cases import measure
from common import Table
from training_cases import english

COMMON = "--dim 128 --window 5 --sample 1e-4 --epochs 5"  # the size that papers on GPUs report
JOBS = COMMON, "", f"{COMMON} --model cbow", f"{COMMON} --subwords", "--model glove"


def pace_and_scores(folder):
    return re.search(r"([\d.e+]+) M words/s\n", (folder / "notes.txt").read_text())[1], english(folder)


def main(device):
    command, table = [sys.executable, "-m", "w2v_paddle", "train", "--corpus", inputs.wiki17m_txt()], Table()
    for flags in JOBS:
        result = measure([*command, "--output", "out", "--device", device, *flags.split()], pace_and_scores)
        pace, scores = result.accuracy
        table.add(
            {"Flags": flags, "M words/s": pace, "Whole command, s": f"{result.whole:.1f}", "Accuracy": scores}
        )


if __name__ == "__main__":
    main(*sys.argv[1:] or ["gpu"])
