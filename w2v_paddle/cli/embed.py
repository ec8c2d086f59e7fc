"""`w2v embed`"""

import argparse
import sys
from pathlib import Path

import numpy as np

from w2v_paddle.cli.results import SOURCE_HELP, print_json
from w2v_paddle.cli.task_flags import add_file, reading
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.tasks.table import Table
from w2v_paddle.text.texts import cut
from w2v_paddle.vectors import load
from w2v_paddle.vectors.embedding import METHODS, Pooling


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=SOURCE_HELP)
    add_file(parser, "a text on each line, or a table", "the column of the texts (default: text or question)")
    parser.add_argument("--method", choices=METHODS, help="infer for a doc2vec run and else mean, unless set")
    parser.add_argument(
        "--stop-words", nargs="+", default=[], metavar="WORD", help="words, a file, or english"
    )
    parser.add_argument("--fit", action="store_true", help="learn the weights of tfidf or sif from FILE")
    parser.add_argument("--output", type=Path, metavar="FILE.npy", help="write this instead of printing")


def run(args: argparse.Namespace) -> None:
    if args.output and args.output.suffix != ".npy":
        raise InputError(
            f"{args.output} does not end in .npy. Give a name that does, or redirect the output."
        )
    if args.fit and args.method not in ("tfidf", "sif"):
        raise InputError("--fit has no effect without --method tfidf or sif. Remove it.")
    pooling = Pooling(load(args.vectors), args.method, ",".join(args.stop_words))
    texts = Table(args.file, **reading(args)).texts()
    rows = (pooling.fitted(cut(texts, pooling.vectors.tokenizer)) if args.fit else pooling).embed(texts)
    if args.output:
        with replacing(args.output.expanduser()) as draft:
            np.save(draft, rows)
    elif args.json:
        for row in rows:
            print_json(row.tolist())
    else:
        np.savetxt(sys.stdout, rows, "%.9g", "\t")
