"""How both tasks start and finish. The vectors train in the background, while the slow imports are made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from w2v_paddle.interrupts import uninterrupted
from w2v_paddle.saved.folders import saving
from w2v_paddle.tasks.background import Start, background
from w2v_paddle.tasks.model_folder import save_model
from w2v_paddle.tasks.models import Model
from w2v_paddle.tasks.output import Output, new_folder
from w2v_paddle.tasks.own_vectors import Training
from w2v_paddle.tasks.result import Result
from w2v_paddle.tasks.threads import on_one_thread
from w2v_paddle.tasks.vector_source import VectorSource, open_vectors
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.vectors import Vectors


@dataclass(frozen=True)
class Work:
    folder: Path | None
    start: Start  # more work in the background
    tokenizer: Tokenizer  # of the vectors
    wait_for_vectors: Callable[[], Vectors]

    def finish(self, model: Model, report: dict[str, Any], draw: Callable[[Path], None]) -> Result:
        """The pictures are drawn while the model goes to the disk."""
        if self.folder:
            wait_for_the_disk = self.start(partial(save_model, model, report, self.folder))
            with saving(self.folder):
                draw(self.folder)
            wait_for_the_disk()
        return Result(report, model, self.folder)


@contextmanager
def learning(source: VectorSource, training: Training, output: Output, device: str) -> Iterator[Work]:
    given = open_vectors(source)
    with on_one_thread(), new_folder(output) as folder, background() as start:
        if given:
            work = Work(folder, start, given.tokenizer, lambda: given)
        else:
            work = Work(folder, start, Tokenizer(), start(training.run))
        from w2v_paddle.tasks.fitting import use_device

        use_device(device)
        if folder:
            with uninterrupted():
                import_module("w2v_paddle.vectors.plots.reports")
        yield work
