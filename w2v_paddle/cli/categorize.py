"""`w2v categorize`"""

import argparse

from w2v_paddle.cli.task_flags import add_file, add_learning, print_result, reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(
        parser,
        "a table, a MediaWiki export or a Simple English Wikipedia folder",
        "the columns of the texts and their categories (default: text categories)",
    )
    add_learning(parser, "runs/categories")
    parser.add_argument("--separator", metavar="TEXT", help="between the categories in a cell")
    parser.add_argument(
        "--min-articles",
        type=int,
        metavar="N",
        help="leave out smaller categories (default: up to 10 if there are over 200 categories, else 1)",
    )
    parser.add_argument(
        "--compare",
        nargs="+",
        default=[],
        metavar="CATEGORY",
        help="names, or patterns such as '*mathematicians', to give distances for (default: the 12 largest)",
    )


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.categories import categorize

    names = ("vectors", "output", "separator", "min_articles", "compare", "device", "seed")
    result = categorize(args.file, **reading(args), **{name: getattr(args, name) for name in names})
    print_result(result, args.json)
