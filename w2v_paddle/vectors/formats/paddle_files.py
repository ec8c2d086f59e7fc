"""Vectors for Paddle: a Layer, its weights, or an inference model. The words go beside them as JSON."""

import json
import pickle
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from w2v_paddle.errors import import_paddle
from w2v_paddle.files import replacing
from w2v_paddle.vectors.formats.writing import writing


def embedding_layer(matrix: np.ndarray, *, freeze: bool) -> Any:
    layer = import_paddle().nn.Embedding(*matrix.shape)
    layer.weight.set_value(np.array(matrix, layer.weight.dtype.name.lower(), order="C"))
    layer.weight.trainable = not freeze
    return layer


def _write_words(prefix: Path, words: list[str]) -> Path:
    path = Path(f"{prefix}_words.json")
    with writing(path) as file:
        file.write(json.dumps(words).encode())
    return path


def write_weights(path: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    """What `paddle.save` writes for a state dict, without the wait for Paddle's import."""
    with replacing(path) as draft, draft.open("wb") as file:
        pickle.dump({"weight": matrix}, file, protocol=4)
    return [path, _write_words(path.with_name(path.name.removesuffix(".pdparams")), words)]


def write_inference_model(prefix: Path, words: list[str], matrix: np.ndarray) -> list[Path]:
    """A model from `ids`, int64 of shape (batch, length), to their vectors."""
    paddle, written = import_paddle(), []
    ids = paddle.static.InputSpec([None, None], "int64", "ids")
    with TemporaryDirectory() as folder:
        paddle.jit.save(embedding_layer(matrix, freeze=True), f"{folder}/model", input_spec=[ids])
        for part in sorted(Path(folder).iterdir()):
            written.append(Path(f"{prefix}{part.name.removeprefix('model')}"))
            with replacing(written[-1]) as draft:
                shutil.copyfile(part, draft)
    return [*written, _write_words(prefix, words)]
