"""`w2v similar`"""

import argparse

from w2v_paddle.cli.results import add_search, add_source, load_source, print_json, print_neighbours


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("words", nargs="+", metavar="WORD", help="each gets its own list, unless summed")
    parser.add_argument("--sum", action="store_true", help="ask about the sum of the words")
    parser.add_argument("--minus", nargs="+", default=[], metavar="WORD", help="take these from the sum")
    add_search(parser)


def run(args: argparse.Namespace) -> None:
    vectors, where = load_source(args), {"top": args.top, "among": args.among}
    if args.sum or args.minus:
        query = " - ".join([" + ".join(args.words), *args.minus])
        found = {query: vectors.most_similar(args.words, args.k, negative=args.minus, **where)}
    else:
        found = dict(zip(args.words, vectors.most_similar_each(args.words, args.k, **where), strict=True))
    (print_json if args.json else print_neighbours)(found)
