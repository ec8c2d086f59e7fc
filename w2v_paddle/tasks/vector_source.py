"""The vectors that a task is given."""

import os

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors import Vectors, load
from w2v_paddle.vectors.embedding import WordTable

VectorSource = Vectors | str | os.PathLike[str] | None


def open_vectors(source: VectorSource) -> Vectors | None:
    return source if source is None or isinstance(source, Vectors) else load(source)


def check_coverage(texts: Texts, table: WordTable) -> None:
    known = texts.tokens() @ table.has_vector > 0
    if not known.any():
        raise InputError("The vectors know no word of these texts. Give others, or none to train them here.")
    if not known.all():
        warn(f"{(~known).sum():,} of {known.size:,} training texts have no word that the vectors know.")
