"""What the commands on files of texts share: their flags, and how a report is printed."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from w2v_paddle.cli.results import SOURCE_HELP, add_json, print_json, print_table

if TYPE_CHECKING:
    from w2v_paddle.tasks.result import Result

_LINES_AT_ONCE = 1000


def add_file(parser: argparse.ArgumentParser, holds: str, columns: str) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{holds}; - for standard input")
    parser.add_argument("--column", nargs="+", default=[], metavar="NAME", help=columns)
    parser.add_argument("--encoding", help="of FILE; UTF-8 unless a byte-order mark says otherwise")
    add_json(parser)


def reading(args: argparse.Namespace) -> dict[str, Any]:
    """A lone column is passed as text, so that `a,b` is split."""
    return {"column": args.column[0] if len(args.column) == 1 else args.column, "encoding": args.encoding}


def add_learning(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("--vectors", help=f"{SOURCE_HELP}; to learn without any, they are trained on FILE")
    parser.add_argument(
        "--output", default=output, metavar="FOLDER", help=f"where to save (default: {output})"
    )
    parser.add_argument(
        "--device", choices=("auto", "cpu", "gpu"), default="auto", help="where the head trains"
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of all that is random (default: 1)")


def print_json_lines(rows: Sequence[Any]) -> None:
    """Many lines to a write, since the output may have no buffer."""
    for start in range(0, len(rows), _LINES_AT_ONCE):
        print("\n".join(map(json.dumps, rows[start : start + _LINES_AT_ONCE])))


def print_result(result: "Result", as_json: bool) -> None:
    if as_json:
        print_json(result.report)
        return
    summary, tables = result.tables()
    print(summary)
    for rows in tables:
        print()
        print_table(rows)
