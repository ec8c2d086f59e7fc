"""`w2v plot`"""

import argparse

from w2v_paddle.cli.results import add_source, load_source, print_table
from w2v_paddle.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("words", nargs="*", metavar="WORD", help="words to show; else the most frequent")
    parser.add_argument("--output", required=True, metavar="FILE", help="a .png or .svg to write")
    parser.add_argument("--top", type=int, metavar="N", help="how many frequent words (default: 1000)")
    parser.add_argument("--method", choices=("tsne", "pca"), help="(default: tsne)")
    parser.add_argument("--zoom", metavar="WORD", help="add a closer look round this word")
    parser.add_argument("--seed", type=int, metavar="N", help="t-SNE's seed (default: 1)")
    parser.add_argument(
        "--pair",
        nargs=2,
        action="append",
        metavar=("FROM", "TO"),
        help="draw arrows instead; give it once a pair",
    )


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.vectors.plots import plot_pairs, plot_words

    flags = {name: getattr(args, name) for name in ("top", "method", "zoom", "seed")}
    given = {name: value for name, value in flags.items() if value is not None}
    if args.pair and (args.words or given):
        raise InputError("--pair draws only its own words. Leave out other words, and the flags for them.")
    if args.pair:
        plot_pairs(load_source(args), args.output, args.pair)
    else:
        plot_words(load_source(args), args.output, args.words, **given)
    print_table([[args.output]])
