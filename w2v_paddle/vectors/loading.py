"""`load`: vectors from a run or from another tool's file."""

import os
from pathlib import Path

from w2v_paddle.saved.folders import is_in_a_run
from w2v_paddle.saved.runs import load_run
from w2v_paddle.vectors.word_vectors import Vectors, check_positive


def load(source: str | os.PathLike[str], *, limit: int | None = None, encoding: str = "utf-8") -> Vectors:
    """Open a run, an output folder's newest run, or a vector file, whose format is told from its content.

    `limit` keeps only the first rows, and `encoding` is that of a vector file's words.
    One member of a zip is named as `archive.zip/member`.
    """
    check_positive(limit=limit)
    path = Path(source).expanduser()
    if not path.is_dir() and not is_in_a_run(path):
        from w2v_paddle.vectors.formats.reading import read_file

        return read_file(os.fspath(source), limit, encoding)
    run = load_run(path, Vectors)
    if limit is None or limit >= len(run):
        return run
    words, matrix = run.words[:limit], run.matrix[:limit]
    return Vectors(
        words, matrix, tokenizer=run.tokenizer, subwords=run.subwords, ngram_matrix=run.ngram_matrix
    )
