"""`w2v analogy`"""

import argparse

from w2v_paddle.cli.results import (
    add_method,
    add_search,
    add_source,
    load_source,
    print_json,
    print_neighbours,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    for name, example in zip("abc", ("man", "king", "woman"), strict=True):
        parser.add_argument(name, metavar=name.upper(), help=f"such as {example}")
    add_method(parser)
    add_search(parser)


def run(args: argparse.Namespace) -> None:
    found = load_source(args).analogy(
        args.a, args.b, args.c, args.k, method=args.method, top=args.top, among=args.among
    )
    if args.json:
        print_json(found)
    else:
        print_neighbours({f"{args.a} is to {args.b} as {args.c} is to": found})
