"""What a run says as it goes: losses, probes' neighbours and scores, on the terminal and in VisualDL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from w2v_paddle.config import Config
from w2v_paddle.console import note, warn
from w2v_paddle.errors import InputError
from w2v_paddle.training.board import Board
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.evaluation import read_test_set

NEIGHBOURS = 6
MOST_SNAPSHOTS = 10  # of the embeddings in VisualDL, in one run


class Reporter:
    def __init__(self, config: Config) -> None:
        """Whatever cannot be reported is refused now, not after an epoch."""
        installed = find_spec("visualdl") is not None
        if config.visualdl and not installed:
            raise InputError("visualdl is set, but VisualDL is not installed. Run `pip install visualdl`.")
        self._wants_board = installed and config.visualdl is not False
        self._board: Board | None = None
        self._probes = list(config.probes)
        self._test_sets = [read_test_set(source) for source in config.evaluate]

    @contextmanager
    def logging_in(self, run: Path | None) -> Iterator[None]:
        with Board(run / "logs") if run and self._wants_board else nullcontext() as self._board:
            yield

    def scalar(self, tag: str, value: float, step: int) -> None:
        if self._board:
            self._board.scalar(tag, value, step)

    def _show_probes(self, vectors: Vectors, step: int) -> None:
        for probe in list(self._probes):
            try:
                neighbours = ", ".join(word for word, _ in vectors.most_similar(probe, NEIGHBOURS))
            except InputError as error:
                warn(f"Leaving a probe out: {error}")
                self._probes.remove(probe)
                continue
            note(f"  {probe}: {neighbours}")
            if self._board:
                self._board.text(f"probes/{probe}", neighbours, step)

    def report(
        self, title: str, step: int, losses: dict[str, float], current: Callable[[], Vectors], snapshot: bool
    ) -> dict[str, float]:
        """Returns the scores. `current` is called only if something needs the vectors."""
        listed = ", ".join(f"{name.replace('_', ' ')} {loss:.4f}" for name, loss in losses.items())
        note(f"{title}: {listed}" if losses else title)
        scores = {}
        if self._probes or self._test_sets or (snapshot and self._board):
            vectors = current()
            self._show_probes(vectors, step)
            for test_set in self._test_sets:
                score = test_set.score(vectors)
                note(f"  {test_set.name}: {score}")
                if score.exists:
                    scores[test_set.name] = score.value
                    self.scalar(f"scores/{test_set.name}", score.value, step)
            if snapshot and self._board:
                self._board.embeddings(vectors, title.partition("/")[0].replace(" ", "_"))
        return scores
