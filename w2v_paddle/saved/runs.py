"""What a run holds, and how it is written and read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.saved.folders import (
    CHECKPOINT,
    CONFIG,
    FORMAT,
    HISTORY,
    MANIFEST,
    VERSION,
    VOCABULARY,
    WEIGHTS,
    choose_run,
    is_finished,
    read_json,
    saving,
    write_json,
)
from w2v_paddle.saved.tensor_file import blocks, read_tensors, write_tensors
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.text.vocabulary import Vocabulary

_INPUT_TABLE = "embedding.weight"
_OURS, _TRAINERS = "vectors/", "trainer/"  # prefixes of the tensors that are not the Layer's


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """What a run knows beyond its vectors."""

    vocabulary: Vocabulary
    settings: dict[str, Any]
    weights: dict[str, np.ndarray]  # under the Layer's parameter names
    history: list[dict[str, Any]]  # a row an epoch


class Contents(Protocol):
    """What is saved. `Vectors` has it all, and is made from it by keywords of these names."""

    words: list[str]
    tokenizer: Tokenizer
    subwords: Subwords | None
    ngram_matrix: np.ndarray | None
    trained: Trained | None

    @property
    def matrix(self) -> np.ndarray: ...


Made = TypeVar("Made")
Opened = tuple[Made, dict[str, Any], dict[str, np.ndarray]]  # and a checkpoint's state and tensors


def _parts_of_input_table(weights: Mapping[str, np.ndarray], words: int) -> dict[str, np.ndarray]:
    """Where `matrix` and `ngram_matrix` are found when they have no tensor of their own."""
    table = weights.get(_INPUT_TABLE)
    return {} if table is None else {"matrix": table[:words], "ngram_matrix": table[words:]}


def _equal(table: np.ndarray, other: np.ndarray) -> bool:
    return table.shape == other.shape and all(
        np.array_equal(table[rows], other[rows]) for rows in blocks(table)
    )


def _save(vectors: Contents, path: Path, notes: dict[str, Any], extra: Mapping[str, np.ndarray]) -> None:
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
    for name, part in _parts_of_input_table(weights, len(vectors.words)).items():
        if name in ours and _equal(ours[name], part):
            del ours[name]
    write_json(path.with_name(VOCABULARY), vocabulary, indent=None)
    write_json(path.with_name(MANIFEST), manifest)
    tensors = weights | {_OURS + name: tensor for name, tensor in ours.items()}
    with replacing(path) as draft:
        write_tensors(draft, tensors | {_TRAINERS + name: tensor for name, tensor in extra.items()}, notes)


def save_run(vectors: Contents, run: Path) -> None:
    """Finish a run. Its history, which holds timings, has its own file: equal weights give equal bytes."""
    with saving(run):
        _remove_drafts(run)
        if vectors.trained:
            write_json(run / HISTORY, vectors.trained.history)
        _save(vectors, run / WEIGHTS, {}, {})
        (run / CHECKPOINT).unlink(missing_ok=True)


def save_checkpoint(
    vectors: Contents, run: Path, state: dict[str, Any], tensors: dict[str, np.ndarray]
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


def _read(path: Path, manifest: dict[str, Any], make: Callable[..., Made]) -> Opened[Made]:
    weights, notes = read_tensors(path)
    vocabulary = read_json(path.with_name(VOCABULARY))
    words, extra = vocabulary["words"], _under(_TRAINERS, weights)
    ours = _parts_of_input_table(weights, len(words)) | _under(_OURS, weights)
    parts: dict[str, Any] = dict.fromkeys(("subwords", "ngram_matrix", "trained"))
    parts["tokenizer"] = Tokenizer.from_json(manifest["tokenizer"])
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
    return make(words=words, matrix=ours["matrix"], **parts), notes.get("state", {}), extra


def _open(path: Path, make: Callable[..., Made]) -> Opened[Made]:
    try:
        manifest = read_json(path.with_name(MANIFEST))
        if manifest["version"] <= VERSION:
            return _read(path, manifest, make)
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise InputError(
            f"The run {path.parent} is damaged ({error}). Copy it again, or train anew."
        ) from error
    raise InputError(
        f"{path.parent} has format version {manifest['version']}, and this release reads up to {VERSION}. "
        "Upgrade w2v_paddle."
    )


def load_checkpoint(run: Path, make: Callable[..., Made]) -> Opened[Made]:
    """The vectors, with the state and the tensors that `save_checkpoint` was given. Arrays are read-only."""
    return _open(run / CHECKPOINT, make)


def load_run(folder: Path, make: Callable[..., Made]) -> Made:
    run = choose_run(folder)
    if is_finished(run):
        return _open(run / WEIGHTS, make)[0]
    warn(f"{run} is unfinished: these vectors are from its last checkpoint.")
    return load_checkpoint(run, make)[0]
