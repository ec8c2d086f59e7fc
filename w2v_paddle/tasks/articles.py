"""Articles with their categories: from a table, a MediaWiki export or the Simple English Wikipedia layout."""

import ast
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.console import note, warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.table import Columns, Table, as_text, is_empty, is_path

COLUMNS = ("text", "categories")
_SEPARATORS = "\n|;,"
_TRAINING, _VALIDATION, _TEST = (
    ("train", "training"),
    ("val", "valid", "validation", "dev"),
    ("test", "testing"),
)


@dataclass(frozen=True, eq=False)
class Articles:
    texts: np.ndarray  # of strings
    categories: list[set[str]]
    is_test: np.ndarray | None = None  # where the file has a split of its own
    column: str = COLUMNS[0]  # where the texts were


def _listed(cell: Any) -> Any:
    """A list that was written into a cell, as JSON or as pandas does, is a list again."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError):
                return parse(cell.strip())
    return cell


def _name(cell: Any) -> str:
    return as_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _categories(cells: Iterable[Any], separator: str | None) -> list[set[str]]:
    cells = list(map(_listed, cells))
    if not separator:
        joined = "".join(cell for cell in cells if isinstance(cell, str))
        separator = next((mark for mark in _SEPARATORS if mark in joined), "\n")
        if separator != "\n":
            note(f"Reading {separator!r} as the mark between categories; set separator if it is another")
    lists = (
        cell.split(separator) if isinstance(cell, str) else cell if isinstance(cell, Iterable) else [cell]
        for cell in cells
    )
    return [set(map(_name, names)) - {""} for names in lists]


def _is_test(splits: dict[int, Any], name: str) -> np.ndarray:
    sides = {number: as_text(cell).strip().lower() for number, cell in splits.items()}
    for number, side in sides.items():
        if side not in (*_TRAINING, *_VALIDATION, *_TEST):
            raise InputError(
                f"Row {number:,} of {name} has the split {side!r:.40}. Write train, dev or test."
            )
    held = _TEST if any(side in _TEST for side in sides.values()) else _VALIDATION
    return np.array([side in held for side in sides.values()])


def _check_not_swapped(rows: list[Any], columns: Sequence[str]) -> None:
    texts, categories = ({str(row[place]) for row in rows} for place in (0, 1))
    if len(categories) > 5 * len(texts) and max(map(len, categories)) > 5 * max(map(len, texts)):
        raise InputError(
            f"{columns[0]} has {len(texts):,} short values and {columns[1]} {len(categories):,} long ones. "
            f"The texts come first: set column to {columns[1]},{columns[0]}."
        )


def _from_table(table: Table, separator: str | None) -> Articles:
    columns = table.columns(COLUMNS)
    numbered = enumerate(table.rows([*columns, "split"], columns), 1)
    rows = {number: row for number, row in numbered if not all(map(is_empty, row))}
    _check_not_swapped(list(rows.values()), columns)
    splits = {number: row[2] for number, row in rows.items() if len(row) > 2}
    return Articles(
        np.array([as_text(row[0]) for row in rows.values()], object),
        _categories((row[1] for row in rows.values()), separator),
        _is_test(splits, table.name) if splits else None,
        columns[0],
    )


def _fields(path: Path, encoding: str | None) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = [
        line.strip().split("\t") for line in Table(path, (), encoding).texts() if line
    ]
    if path.name != "categories" and (odd := next((row for row in rows if len(row) != 2), None)):
        raise InputError(
            f"{path} has the line {' '.join(odd)!r:.60}. Each must be a name, a tab and a number."
        )
    return rows


def _from_simple_wikipedia(corpus: Path, encoding: str | None) -> Articles:
    titles, memberships, listed = (
        _fields(corpus.with_name(name), encoding) for name in ("articles_dict", "categories", "cats_dict")
    )
    if len(titles) != len(memberships):
        raise InputError(
            f"{corpus.parent}: articles_dict has {len(titles):,} lines, categories {len(memberships):,}. "
            "They match line by line: fetch both again."
        )
    names = {number: name for name, number in listed}
    if unnamed := {number for _, *numbers in memberships for number in numbers} - names.keys():
        warn(f"cats_dict lacks {len(unnamed):,} categories, which go by their numbers.")
    # One file numbers its rows and the other has page ids, so only their order ties them together.
    by_title = {
        title.replace("_", " "): {names.get(number, number) for number in numbers}
        for (title, _), (_, *numbers) in zip(titles, memberships, strict=True)
    }
    pages = [list(page) for filled, page in groupby(Table(corpus, (), encoding).texts(), bool) if filled]
    return Articles(
        np.array(["\n".join(paragraphs) for _, *paragraphs in pages], object),
        [by_title.get(title.strip().replace("_", " "), set()) for title, *_ in pages],
    )


def read_articles(
    data: Any, column: Columns = (), encoding: str | None = None, separator: str | None = None
) -> Articles:
    if is_path(data) and not column:
        path = Path(data).expanduser()
        corpus = path / "corpus.txt" if path.is_dir() else path
        if corpus.name.startswith("corpus.txt") and corpus.with_name("articles_dict").exists():
            return _from_simple_wikipedia(corpus, encoding)
    return _from_table(Table(data, column, encoding), separator)
