"""What the commands on vectors share: their source, their common flags, and how they print."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any
from unicodedata import combining, east_asian_width

from w2v_paddle.console import printable

if TYPE_CHECKING:
    from w2v_paddle.vectors import Vectors

SOURCE_HELP = "a run, its output folder, or a vector file"


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=SOURCE_HELP)
    parser.add_argument("--limit", type=int, metavar="N", help="read only the first N rows")
    parser.add_argument(
        "--encoding", default="utf-8", help="encoding of a vector file's words (default: utf-8)"
    )


def load_source(args: argparse.Namespace, source: str | None = None) -> "Vectors":
    from w2v_paddle.vectors import load

    return load(source or args.vectors, limit=args.limit, encoding=args.encoding)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", "--k", type=int, default=10, metavar="N", help="answers to list (default: 10)")
    parser.add_argument("--top", type=int, metavar="N", help="answer only from the N most frequent words")
    parser.add_argument("--among", nargs="+", metavar="WORD", help="answer only from these words")
    add_json(parser)


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=("add", "mul"),
        default="add",
        help="analogies by 3CosAdd (the default) or 3CosMul",
    )


def print_json(value: Any) -> None:
    print(json.dumps(value))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(char) in "WF" else not combining(char) for char in text)


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns. A character that the output's encoding lacks is spelt out."""
    encoding = sys.stdout.encoding or "utf-8"
    cells = [
        [printable(cell).encode(encoding, "backslashreplace").decode(encoding) for cell in row]
        for row in rows
    ]
    widths: dict[int, int] = {}
    for row in cells:
        for column, cell in enumerate(row[:-1]):
            widths[column] = max(widths.get(column, 0), _width(cell))
    for row in cells:
        padded = (cell + " " * (widths[column] - _width(cell) + 2) for column, cell in enumerate(row[:-1]))
        print("".join([*padded, *row[-1:]]))


def print_neighbours(found: dict[str, list[tuple[str, float]]]) -> None:
    for query, neighbours in found.items():
        print_table([[query], *([f"  {word}", f"{score:.3f}"] for word, score in neighbours)])
