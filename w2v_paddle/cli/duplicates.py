"""`w2v duplicates`"""

import argparse
from typing import TYPE_CHECKING

from w2v_paddle.cli.results import print_table
from w2v_paddle.cli.task_flags import add_file, add_learning, print_json_lines, print_result, reading
from w2v_paddle.console import note
from w2v_paddle.errors import InputError

if TYPE_CHECKING:
    from w2v_paddle.tasks.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(
        parser,
        "labelled pairs to learn from, or questions to search",
        "three for pairs (default: question1 question2 is_duplicate), or one to search (text or question)",
    )
    add_learning(parser, "runs/duplicates")
    parser.add_argument("--model", help="in a search, score with this saved model and not by word alignment")
    parser.add_argument("--threshold", type=float, metavar="X", help="in a search, the lowest score to list")


def _search(table: "Table", args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.search import find_duplicates

    options = {name: getattr(args, name) for name in ("vectors", "model", "threshold", "output", "seed")}
    found = find_duplicates(table.texts(), **options)
    note(f"Likely pairs: {len(found):,}")
    if args.json:
        print_json_lines(found)
        return
    for pair in found:
        first, second = ([f"row {pair[f'row{side}']}", pair[f"question{side}"]] for side in (1, 2))
        print_table([[f"{pair['score']:.3f}", *first], ["", *second]])


def _learn(table: "Table", args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.duplicates import learn_duplicates

    if args.model or args.threshold is not None:
        raise InputError("--model and --threshold are for a search. To score pairs, use `w2v predict`.")
    print_result(learn_duplicates(table, args.vectors, args.output, args.device, args.seed), args.json)


def run(args: argparse.Namespace) -> None:
    from w2v_paddle.tasks.pairs import holds_single_questions
    from w2v_paddle.tasks.table import Table

    table = Table(args.file, **reading(args))
    (_search if holds_single_questions(table) else _learn)(table, args)
