"""Where a task writes. An output folder holds `model-1`, `model-2`, ..., so nothing is overwritten."""

import csv
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from w2v_paddle.console import note
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.saved.folders import next_folder, saving

MANIFEST = "model.json"
_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")

Output = str | os.PathLike[str] | None


@contextmanager
def new_folder(output: Output, stem: str = "model") -> Iterator[Path | None]:
    """Made before the work, so that a bad path shows at once; removed if the work fails."""
    if output is None:
        yield None
        return
    output = Path(output).expanduser()
    if (output / MANIFEST).exists():
        raise InputError(
            f"{output} is itself a model. Use a folder that holds models, such as {output.parent}."
        )
    with saving(output):
        folder = next_folder(output, stem)
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    note(f"Saved {folder}")


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """For spreadsheets: with a byte-order mark, and an apostrophe before text that would run as a formula."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell for cell in row]
            for row in rows
        )
