"""`load`: vectors from a run or from another tool's file."""

import os
from pathlib import Path

from w2v_paddle.vectors.run_folder import load_run
from w2v_paddle.vectors.word_vectors import Vectors


def load(source: str | os.PathLike[str]) -> Vectors:
    return load_run(Path(source))
