"""A saved model: safetensors and JSON, with its own copy of the vectors."""

import os
from pathlib import Path
from typing import Any

from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.saved.folders import numbered, read_json, saving, write_json
from w2v_paddle.saved.runs import load_run, save_run
from w2v_paddle.saved.tensor_file import read_tensors, write_tensors
from w2v_paddle.tasks.head import Head
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.models import CategoryModel, DuplicateModel, Encoder, Model
from w2v_paddle.tasks.output import MANIFEST
from w2v_paddle.vectors import Vectors

FORMAT, VERSION = "w2v_paddle model", 1
REPORT, LEXICONS, HEAD, VECTORS = "report.json", "words.json", "head.safetensors", "vectors"
_MODELS: dict[str, type[Model]] = {DuplicateModel.task: DuplicateModel, CategoryModel.task: CategoryModel}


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
            write_tensors(draft, model.head.weights, {})
        write_json(
            folder / LEXICONS,
            [{"holders": each.holders, "texts": each.texts} for each in lexicons],
            indent=None,
        )
        write_json(folder / REPORT, report)
        write_json(
            folder / MANIFEST, {"format": FORMAT, "version": VERSION, "head": model.head.sizes} | facts
        )


def _read(folder: Path, manifest: dict[str, Any]) -> Model:
    head, model = Head(manifest["head"], read_tensors(folder / HEAD)[0]), _MODELS[manifest["task"]]
    lexicons = (Lexicon(**each) for each in read_json(folder / LEXICONS))
    encoder = Encoder(model.extractor, load_run(folder / VECTORS, Vectors), *lexicons)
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
