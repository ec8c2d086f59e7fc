"""Word vectors: queries, files, scores and pictures."""

from w2v_paddle.vectors.export import EXPORT_FORMATS, export_name
from w2v_paddle.vectors.loading import load
from w2v_paddle.vectors.word_vectors import UnknownWord, Vectors

__all__ = ["EXPORT_FORMATS", "UnknownWord", "Vectors", "export_name", "load"]
