"""From settings to a finished run: the epoch loop, reports and checkpoints."""

from w2v_paddle.training.jobs import cooccurrence, read_corpus
from w2v_paddle.training.trainer import train

__all__ = ["cooccurrence", "read_corpus", "train"]
