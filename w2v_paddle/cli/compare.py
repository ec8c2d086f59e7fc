"""`w2v compare`"""

import argparse
from dataclasses import asdict

from w2v_paddle.cli.results import add_json, add_source, load_source, print_json, print_table
from w2v_paddle.vectors.compare import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("other", metavar="OTHER", help="the vectors to compare them with")
    parser.add_argument("-k", "--k", type=int, default=20, metavar="N", help="words to list (default: 20)")
    parser.add_argument(
        "--top",
        type=int,
        default=5000,
        metavar="N",
        help="use the N most frequent shared words (default: 5000)",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    found = compare(load_source(args), load_source(args, args.other), args.k, top=args.top)
    if args.json:
        print_json(asdict(found))
        return
    print(found)
    print_table([["word", "cosine", args.vectors, args.other], *(move.cells() for move in found.moved)])
