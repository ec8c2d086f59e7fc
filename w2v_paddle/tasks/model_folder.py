"""Saved models. An output folder holds `model-1`, `model-2`, ..., so nothing is overwritten."""

import csv
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.console import note
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.tasks.features import article_features, pair_features
from w2v_paddle.tasks.head import Head
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.models import CategoryModel, DuplicateModel, Encoder, Model
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.run_folder import (
    load_run,
    next_folder,
    numbered,
    read_json,
    save_run,
    saving,
    write_json,
)
from w2v_paddle.vectors.tensor_file import read_tensors, write_tensors

FORMAT, VERSION = "w2v_paddle model", 1
MANIFEST, REPORT, LEXICONS, HEAD, VECTORS = (
    "model.json",
    "report.json",
    "words.json",
    "head.safetensors",
    "vectors",
)
_MODELS = {
    DuplicateModel.task: (DuplicateModel, pair_features),
    CategoryModel.task: (CategoryModel, article_features),
}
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


def save_model(model: Model, report: dict[str, Any], folder: Path) -> None:
    """The manifest comes last: a folder without it is not a model."""
    vectors, lexicons = model.encoder.vectors, (model.encoder.words, model.encoder.terms)
    parts: dict[str, Any] = {
        name: getattr(vectors, name) for name in ("tokenizer", "subwords", "ngram_matrix")
    }
    facts = {name: getattr(model, name) for name in ("task", "outputs", "threshold", "columns")}
    with saving(folder):
        save_run(Vectors(vectors.words, vectors.matrix, **parts), folder / VECTORS)
        with replacing(folder / HEAD) as draft:
            write_tensors(draft, {name: value.numpy() for name, value in model.head.state_dict().items()}, {})
        write_json(folder / LEXICONS, list(map(asdict, lexicons)), indent=None)
        write_json(folder / REPORT, report)
        write_json(
            folder / MANIFEST, {"format": FORMAT, "version": VERSION, "head": model.head.sizes} | facts
        )


def _read(folder: Path, manifest: dict[str, Any]) -> Model:
    head, tensors = Head(**manifest["head"]), read_tensors(folder / HEAD)[0]
    for name, value in head.state_dict().items():
        if tensors[name].shape != tuple(value.shape):
            raise ValueError(f"{name} has the wrong shape")
        value.set_value(np.array(tensors[name]))
    model, extract = _MODELS[manifest["task"]]
    encoder = Encoder(
        extract, load_run(folder / VECTORS), *(Lexicon(**each) for each in read_json(folder / LEXICONS))
    )
    facts = (manifest[name] for name in ("outputs", "threshold", "columns"))
    return model(encoder, head, *facts)


def load_model(source: str | os.PathLike[str]) -> Model:
    """Open a model's folder, or the newest model in an output folder."""
    output = Path(source).expanduser()
    candidates = [*(path for _, path in numbered(output, "model")), output]
    folder = next((path for path in reversed(candidates) if (path / MANIFEST).is_file()), None)
    if folder is None:
        raise InputError(
            f"{output} holds no model. Give the output folder of `w2v duplicates` or `w2v categorize`."
        )
    try:
        manifest = read_json(folder / MANIFEST)
        if manifest["version"] <= VERSION:
            return _read(folder, manifest)
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise InputError(f"The model {folder} is damaged ({error}). Copy it again, or train anew.") from error
    raise InputError(
        f"{folder} has format version {manifest['version']}, and this release reads up to {VERSION}. "
        "Upgrade w2v_paddle."
    )
