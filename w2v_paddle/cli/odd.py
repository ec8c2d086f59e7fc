"""`w2v odd`"""

import argparse

from w2v_paddle.cli.results import add_json, add_source, load_source, print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("words", nargs="+", metavar="WORD", help="three or more")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    word = load_source(args).odd_one_out(args.words)
    if args.json:
        print_json(word)
    else:
        print_table([[word]])
