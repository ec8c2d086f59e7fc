"""`w2v categorize`"""

import argparse
from typing import Any

from w2v_paddle.cli.results import print_json, print_table
from w2v_paddle.cli.task_flags import add_file, add_learning, reading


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


def _print_report(report: dict[str, Any]) -> None:
    print(
        f"{report['categories']:,} categories; {report['train']:,} articles to learn from, "
        f"{report['test']:,} held out, {report['left_out']:,} left out\n"
        f"micro F1 {report['micro_f1']:.3f}, macro F1 {report['macro_f1']:.3f}, "
        f"precision at 1 {report['precision_at_1']:.3f}\n"
    )
    points = (point.values() for point in report["learning_curve"])
    curve = ([f"{size:,}", *(f"{score:.3f}" for score in scores)] for size, *scores in points)
    print_table([["articles", "micro F1", "macro F1", "precision at 1"], *curve])
    print()
    rows = [
        [f"{number} {name}", f"{count:,}", *(f"{distance:.2f}" for distance in row)]
        for number, (name, count, row) in enumerate(zip(*report["distances"].values(), strict=True), 1)
    ]
    print_table([["distances", "articles", *map(str, range(1, len(rows) + 1))], *rows])


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.categories import categorize

    names = ("vectors", "output", "separator", "min_articles", "compare", "device", "seed")
    result = categorize(args.file, **reading(args), **{name: getattr(args, name) for name in names})
    (print_json if args.json else _print_report)(result.report)
