"""Labelled pairs of questions, and a split that keeps each question on one side."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.split import hold_out, identities
from w2v_paddle.tasks.table import TEXT_COLUMNS, Table, as_text, is_empty

COLUMNS = ("question1", "question2", "is_duplicate")
_TRUE, _FALSE = re.compile(r"true|yes|[ty]|1([.,]0*)?", re.I), re.compile(r"false|no|[fn]|0([.,]0*)?", re.I)


@dataclass(frozen=True, eq=False)
class Pairs:
    questions: np.ndarray  # of strings, two a row
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.questions[rows], self.labels[rows])

    def split(self, seed: int) -> tuple["Pairs", "Pairs"]:
        """Training and test pairs. Pairs that are linked by questions in common stay together."""
        from scipy.sparse.csgraph import connected_components  # slow to import, and predict has no use for it

        first, second = identities(self.questions.ravel()).reshape(-1, 2).T
        links = coo_array((np.ones(len(self)), (first, second)), (2 * len(self), 2 * len(self)))
        groups = connected_components(links, directed=False)[1][first]
        train, test = hold_out(groups, self.labels, seed)
        return self[train], self[test]


def _label(cell: Any, number: int, name: str) -> bool:
    text = str(cell).strip()
    if text in ("0", "1"):  # nearly always
        return text == "1"
    if not _TRUE.fullmatch(text) and not _FALSE.fullmatch(text):
        found = "no label" if is_empty(cell) else f"the label {text!r:.40}"
        raise InputError(f"Row {number:,} of {name} has {found}. Write 1 or 0, true or false, or yes or no.")
    return bool(_TRUE.fullmatch(text))


def as_questions(rows: list[Any]) -> np.ndarray:
    questions = np.array([as_text(row[side]) for row in rows for side in (0, 1)], object).reshape(-1, 2)
    if empty := np.count_nonzero((questions == "").any(axis=1)):
        warn(f"{empty:,} of {len(rows):,} pairs have an empty question. They stay, and score 0.")
    return questions


def read_pairs(table: Table) -> Pairs:
    numbered = enumerate(table.rows(table.columns(COLUMNS)), 1)
    rows = {number: row for number, row in numbered if not all(map(is_empty, row))}
    labels = np.array([_label(row[2], number, table.name) for number, row in rows.items()], bool)
    if labels.all() or not labels.any():
        missing = "that is not a duplicate" if labels.any() else "that is a duplicate"
        raise InputError(f"{table.name} has no pair {missing}. Learning needs both kinds: add some.")
    return Pairs(as_questions(list(rows.values())), labels)


def holds_single_questions(table: Table) -> bool:
    """Whether this is a file to search. Pairs whose label column is misnamed are not."""
    if table.named:
        return len(table.named) == 1
    return not table.has(COLUMNS[:2]) and any(table.has([name]) for name in TEXT_COLUMNS)
