"""Time each model on the GPU, on wiki17m. It needs neither Paddle nor a peer.

usage: W2V_DATA=FOLDER python benchmarks/gpu.py [PATTERN]

Training counts the copies to the GPU and back. The whole command goes from text to a saved run.
"""

import re
import sys

import inputs
from cases import measure
from common import Table, english_scores, flags_of
from timed_training import train

COMMON = {"dim": 128, "sample": 1e-4, "epochs": 5}  # the size that papers on GPUs report
JOBS = {
    "skip-gram": COMMON,
    "skip-gram, dim 300": COMMON | {"dim": 300},
    "skip-gram, hierarchical": COMMON | {"loss": "hierarchical"},
    "CBOW": COMMON | {"model": "cbow"},
    "CBOW, hierarchical": COMMON | {"model": "cbow", "loss": "hierarchical"},
    "subwords": COMMON | {"subwords": True},
    "defaults": {},
    "GloVe, 15 epochs": {"model": "glove", "epochs": 15},
}


def main(pattern=""):
    table = Table()
    for name in filter(re.compile(pattern).search, JOBS):
        settings = JOBS[name] | {"corpus": str(inputs.wiki17m_txt()), "device": "gpu"}
        run = train(settings, tries=3)
        command = measure([sys.executable, "-m", "w2v_paddle", "train", *flags_of(settings)])
        table.add(
            {
                "Model": name,
                "Training, s": f"{run.seconds:.3f}",
                "M words/s": f"{run.words / run.seconds / 1e6:.0f}",
                "Without copies": f"{run.words / run.stepping / 1e6:.0f}",
                "Whole command, s": f"{command.whole:.1f}",
                **english_scores(run.vectors),
            }
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
