"""`w2v similarity`"""

import argparse

from w2v_paddle.cli.results import add_json, add_source, load_source, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("words", nargs=2, metavar="WORD")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    cosine = load_source(args).similarity(*args.words)
    if args.json:
        print_json(cosine)
    else:
        print(f"{cosine:.3f}")
