"""`w2v senses`"""

import argparse
from dataclasses import asdict

from w2v_paddle.cli.results import add_json, add_source, load_source, print_json, print_table
from w2v_paddle.vectors.senses import senses


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_argument(
        "-k", "--k", type=int, default=8, metavar="N", help="neighbours of each sense (default: 8)"
    )
    parser.add_argument("--count", type=int, metavar="N", help="look for N senses, however weak")
    parser.add_argument(
        "--top", type=int, default=30_000, metavar="N", help="use the N most frequent words (default: 30000)"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    vectors = load_source(args)
    found = {word: senses(vectors, word, args.k, count=args.count, top=args.top) for word in args.words}
    if args.json:
        print_json({word: list(map(asdict, each)) for word, each in found.items()})
        return
    for word, each in found.items():
        print_table([[word], *([f"{sense.weight:6.0%}", ", ".join(sense.neighbours)] for sense in each)])
