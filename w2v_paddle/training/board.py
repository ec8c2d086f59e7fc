"""VisualDL: writing its logs, and serving them."""

import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from w2v_paddle.console import printable
from w2v_paddle.errors import InputError
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.search import principal_components, unit

WORDS_SHOWN = 3000
MOST_DIMENSIONS = 200  # above this, VisualDL's PCA collapses to four dots
_LOOPBACK = "127.0.0.1"


def _need_visualdl() -> None:
    if find_spec("visualdl") is None:
        raise InputError("This needs VisualDL. Run `pip install visualdl`.")


def _tag(name: str) -> str:
    return printable(name).replace("%", "_")  # VisualDL keeps % for its own use


def _label(word: str) -> str:
    """The page reads one label a line and skips blank lines, which would shift all that follow."""
    return printable(word) if word.replace("\ufeff", "").strip() else ascii(word)


class Board:
    """A log that VisualDL can show while it is being written."""

    def __init__(self, folder: Path) -> None:
        _need_visualdl()
        from visualdl import LogWriter

        self._writer = LogWriter(str(folder))

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *failure: object) -> None:
        self._writer.close()

    def scalar(self, tag: str, value: float, step: int) -> None:
        self._writer.add_scalar(_tag(tag), float(value), int(step))

    def text(self, tag: str, text: str, step: int) -> None:
        self._writer.add_text(_tag(tag), text, int(step))

    def embeddings(self, vectors: Vectors, tag: str) -> None:
        """Log the most frequent words. Only a tag's first record is shown, so give each epoch its own."""
        points = unit(vectors.matrix[:WORDS_SHOWN])
        points -= points.mean(axis=0)  # its PCA does not centre
        if vectors.dim > MOST_DIMENSIONS:
            points = principal_components(points, MOST_DIMENSIONS)
        self._writer.add_embeddings(_tag(tag), points, list(map(_label, vectors.words[:WORDS_SHOWN])))


def serve(folder: Path, port: int) -> None:
    """Show every log under a folder until interrupted: on loopback only, and with usage reports off."""
    _need_visualdl()
    try:  # VisualDL would wait for ever
        socket.create_server((_LOOPBACK, port)).close()
    except (OSError, OverflowError):
        raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from None
    private = ["--host", _LOOPBACK, "--port", str(port), "--disable-telemetry"]
    if subprocess.call([sys.executable, "-m", "visualdl.server.app", f"--logdir={folder}", *private]) > 0:
        raise InputError("VisualDL stopped with the error above. Try `pip install --upgrade visualdl`.")


def has_logs(folder: Path) -> bool:
    return any(any(folder.glob(f"{run}logs/vdlrecords.*")) for run in ("", "run-*/"))


def serve_vectors(vectors: Vectors, port: int) -> None:
    """For vectors that come with no logs."""
    with TemporaryDirectory() as folder:
        with Board(Path(folder, "logs")) as board:
            board.embeddings(vectors, "vectors")
        serve(Path(folder), port)
