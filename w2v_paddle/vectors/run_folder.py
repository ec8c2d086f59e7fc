"""The project's own format. An output folder holds `run-1`, `run-2`, ..., so nothing is overwritten."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.text.vocabulary import Vocabulary
from w2v_paddle.vectors.tensor_file import blocks, read_tensors, write_tensors
from w2v_paddle.vectors.word_vectors import Vectors

FORMAT, VERSION = "w2v_paddle run", 1
MANIFEST, CONFIG, VOCABULARY, HISTORY = "run.json", "config.json", "vocabulary.json", "history.json"
WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"
_INPUT_TABLE = "embedding.weight"
_OURS, _TRAINERS = "vectors/", "trainer/"  # prefixes of the tensors that are not the Layer's


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """What a run knows beyond its vectors."""

    vocabulary: Vocabulary
    settings: dict[str, Any]
    weights: dict[str, np.ndarray]  # under the Layer's parameter names
    history: list[dict[str, Any]]  # a row an epoch


def is_run(folder: Path) -> bool:
    try:
        return read_json(folder / MANIFEST)["format"] == FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        return False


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


def _parts_of_input_table(weights: Mapping[str, np.ndarray], words: int) -> dict[str, np.ndarray]:
    """Where `matrix` and `ngram_matrix` are found when they have no tensor of their own."""
    table = weights.get(_INPUT_TABLE)
    return {} if table is None else {"matrix": table[:words], "ngram_matrix": table[words:]}


def _equal(table: np.ndarray, other: np.ndarray) -> bool:
    return table.shape == other.shape and all(
        np.array_equal(table[rows], other[rows]) for rows in blocks(table)
    )


def _save(vectors: Vectors, path: Path, notes: dict[str, Any], extra: Mapping[str, np.ndarray]) -> None:
    """The tensors come last: whatever stops a save, those that were there before still open."""
    manifest = {"format": FORMAT, "version": VERSION, "tokenizer": vectors.tokenizer.to_json()}
    vocabulary: dict[str, Any] = {"words": vectors.words}
    ours, weights = {"matrix": vectors.matrix}, {}
    if (subwords := vectors.subwords) and vectors.ngram_matrix is not None:
        manifest["subwords"] = {name: getattr(subwords, name) for name in ("shortest", "longest", "modulus")}
        ours |= {"ngram_matrix": vectors.ngram_matrix, "buckets": subwords.buckets}
    if trained := vectors.trained:
        vocabulary["counts"] = trained.vocabulary.counts.tolist()
        ours["dropped"], weights = trained.vocabulary.dropped, trained.weights
        write_json(path.with_name(CONFIG), trained.settings)
    for name, part in _parts_of_input_table(weights, len(vectors)).items():
        if name in ours and _equal(ours[name], part):
            del ours[name]
    write_json(path.with_name(VOCABULARY), vocabulary, indent=None)
    write_json(path.with_name(MANIFEST), manifest)
    tensors = weights | {_OURS + name: tensor for name, tensor in ours.items()}
    with replacing(path) as draft:
        write_tensors(draft, tensors | {_TRAINERS + name: tensor for name, tensor in extra.items()}, notes)


def save_run(vectors: Vectors, run: Path) -> None:
    """Finish a run. Its history, which holds timings, has its own file: equal weights give equal bytes."""
    with saving(run):
        _remove_drafts(run)
        if vectors.trained:
            write_json(run / HISTORY, vectors.trained.history)
        _save(vectors, run / WEIGHTS, {}, {})
        (run / CHECKPOINT).unlink(missing_ok=True)


def save_checkpoint(
    vectors: Vectors, run: Path, state: dict[str, Any], tensors: dict[str, np.ndarray]
) -> None:
    history = vectors.trained.history if vectors.trained else []
    with saving(run):
        _remove_drafts(run)
        _save(vectors, run / CHECKPOINT, {"history": history, "state": state}, tensors)


def _remove_drafts(run: Path) -> None:
    for draft in run.glob(".draft-*"):  # left by a kill
        draft.unlink()


def _under(prefix: str, tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): tensors.pop(name) for name in list(tensors) if name.startswith(prefix)}


def _read(path: Path, manifest: dict[str, Any]) -> tuple[Vectors, dict[str, Any], dict[str, np.ndarray]]:
    weights, notes = read_tensors(path)
    vocabulary = read_json(path.with_name(VOCABULARY))
    words, extra = vocabulary["words"], _under(_TRAINERS, weights)
    ours = _parts_of_input_table(weights, len(words)) | _under(_OURS, weights)
    parts: dict[str, Any] = {"tokenizer": Tokenizer.from_json(manifest["tokenizer"])}
    if "subwords" in manifest:
        parts["subwords"] = Subwords(buckets=ours["buckets"], **manifest["subwords"])
        parts["ngram_matrix"] = ours["ngram_matrix"]
    if "counts" in vocabulary:
        if len(vocabulary["counts"]) != len(words):
            raise ValueError(f"words were added to or taken from {VOCABULARY}")
        parts["trained"] = Trained(
            Vocabulary(words, np.array(vocabulary["counts"], np.int64), ours["dropped"]),
            read_json(path.with_name(CONFIG)),
            weights,
            notes["history"] if "history" in notes else read_json(path.with_name(HISTORY)),
        )
    return Vectors(words, ours["matrix"], **parts), notes.get("state", {}), extra


def _open(path: Path) -> tuple[Vectors, dict[str, Any], dict[str, np.ndarray]]:
    try:
        manifest = read_json(path.with_name(MANIFEST))
        if manifest["version"] <= VERSION:
            return _read(path, manifest)
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise InputError(
            f"The run {path.parent} is damaged ({error}). Copy it again, or train anew."
        ) from error
    raise InputError(
        f"{path.parent} has format version {manifest['version']}, and this release reads up to {VERSION}. "
        "Upgrade w2v_paddle."
    )


def load_checkpoint(run: Path) -> tuple[Vectors, dict[str, Any], dict[str, np.ndarray]]:
    """The vectors, with the state and the tensors that `save_checkpoint` was given. Arrays are read-only."""
    return _open(run / CHECKPOINT)


def choose_run(folder: Path) -> Path:
    """The folder if it is a run; else its newest finished run, or failing that its newest checkpoint."""
    runs = [folder] if (folder / MANIFEST).exists() else [path for _, path in numbered(folder)]
    if not runs:
        raise InputError(f"{folder} holds no run. Give the output folder of `w2v train`, or a vector file.")
    usable = list(filter(is_finished, runs)) or list(filter(has_checkpoint, runs))
    if not usable:
        raise InputError(f"{runs[-1]} is unfinished and has no checkpoint. Wait for it, or train again.")
    if usable[-1] != runs[-1]:
        warn(f"{runs[-1]} is unfinished, so this is the earlier {usable[-1].name}.")
    return usable[-1]


def load_run(folder: Path) -> Vectors:
    run = choose_run(folder)
    if is_finished(run):
        return _open(run / WEIGHTS)[0]
    warn(f"{run} is unfinished: these vectors are from its last checkpoint.")
    return load_checkpoint(run)[0]
