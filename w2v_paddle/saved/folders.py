"""An output folder holds `run-1`, `run-2`, ..., so nothing is overwritten."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing

FORMAT, VERSION = "w2v_paddle run", 1
MANIFEST, CONFIG, VOCABULARY, HISTORY = "run.json", "config.json", "vocabulary.json", "history.json"
WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"


def is_run(folder: Path) -> bool:
    try:
        return read_json(folder / MANIFEST)["format"] == FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        return False


def is_in_a_run(path: Path) -> bool:
    """Whether it is a run's file of tensors, which stands for the run."""
    return path.name in (WEIGHTS, CHECKPOINT) and is_run(path.parent)


def is_finished(run: Path) -> bool:
    return (run / WEIGHTS).is_file()


def has_checkpoint(run: Path) -> bool:
    return (run / CHECKPOINT).is_file()


def numbered(output: Path, stem: str = "run") -> list[tuple[int, Path]]:
    matches = ((re.fullmatch(f"{stem}-([0-9]+)", path.name), path) for path in output.glob(f"{stem}-*"))
    return sorted((int(match[1]), path) for match, path in matches if match)


def runs_in(output: Path) -> list[Path]:
    """Oldest first."""
    return [path for _, path in numbered(output) if is_run(path)]


@contextmanager
def saving(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Could not save in {folder}: {error.strerror or error}. "
            "Make room or choose another output folder; earlier saves are whole."
        ) from error


def next_folder(output: Path, stem: str) -> Path:
    """Make the next of `stem-1`, `stem-2`, ..., even while another process does the same."""
    output.mkdir(parents=True, exist_ok=True)
    numbers = count(max((number for number, _ in numbered(output, stem)), default=0) + 1)
    while True:
        folder = output / f"{stem}-{next(numbers)}"
        with suppress(FileExistsError):
            folder.mkdir()
            return folder


def new_run(output: Path) -> Path:
    if is_run(output):
        raise InputError(f"{output} is itself a run. Use a folder that holds runs, such as {output.parent}.")
    if output.is_file():
        raise InputError(f"{output} is a file. Give a folder for the run.")
    with saving(output):
        run = next_folder(output, "run")
        write_json(run / MANIFEST, {"format": FORMAT, "version": VERSION})
    return run


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    with replacing(path) as draft:  # a lone surrogate becomes its own JSON escape
        text = json.dumps(value, ensure_ascii=False, indent=indent) + "\n"
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def choose_run(folder: Path) -> Path:
    """The folder if it is a run; else its newest finished run, or failing that its newest checkpoint."""
    folder = folder.parent if is_in_a_run(folder) else folder
    runs = [folder] if (folder / MANIFEST).exists() else [path for _, path in numbered(folder)]
    if not runs:
        inside = "".join(f", such as {run.parent}" for run in sorted(folder.glob("*/run-1"))[:1])
        raise InputError(
            f"{folder} holds no run. Give the output folder of `w2v train`{inside}, or a vector file."
        )
    usable = list(filter(is_finished, runs)) or list(filter(has_checkpoint, runs))
    if not usable:
        raise InputError(f"{runs[-1]} is unfinished and has no checkpoint. Wait for it, or train again.")
    if usable[-1] != runs[-1]:
        warn(f"{runs[-1]} is unfinished, so this is the earlier {usable[-1].name}.")
    return usable[-1]
