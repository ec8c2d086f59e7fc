"""Where a run stands, and how a later command carries on from there."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.config import SETTINGS, Config
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.engines.base import Weights
from w2v_paddle.errors import InputError
from w2v_paddle.ranks import Ranks
from w2v_paddle.saved.folders import has_checkpoint, is_finished, runs_in
from w2v_paddle.saved.runs import Trained, load_checkpoint
from w2v_paddle.settings import convert
from w2v_paddle.training.sharing import copy_from_first_rank
from w2v_paddle.vectors import Vectors, load

FROZEN = "frozen"  # stored beside the optimiser's tensors
_OF_THIS_COMMAND = {
    "threads",
    "device",
    "memory",
    "output",
    "overwrite",
    "resume",
    "warm_start",
    "visualdl",
    "rank_timeout",
}
_MAY_CHANGE = {
    "corpus",
    "checkpoint_epochs",
    "checkpoint_minutes",
    "probes",
    "evaluate",
    "report_steps",
    "export",
    "repeatable",
}


@dataclass
class Cursor:
    """With the seed, this decides every random draw that is still to come."""

    corpus: str = ""  # its fingerprint
    first_epoch: int = 0  # how many epochs a warm start had seen; their draws are not used again
    epoch: int = 0
    chunks: int = 0  # done in this epoch
    pauses: int = 0  # reached in the leg that starts there
    steps: int = 0
    loss: float = 0.0  # summed over this epoch so far
    examples: int = 0
    starting_loss: float | None = None
    history: list[dict[str, Any]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "history"}


@dataclass(frozen=True)
class Resumed:
    run: Path
    is_finished: bool
    vectors: Vectors
    trained: Trained
    cursor: Cursor
    optimizer: Weights
    frozen: np.ndarray | None

    def known_words(self, config: Config) -> list[str]:
        """The run's words, if it has any that only a warm start can have brought."""
        vocabulary = self.trained.vocabulary
        beyond = len(vocabulary) > (config.max_vocab or len(vocabulary))
        return vocabulary.words if beyond or vocabulary.counts.min() < config.min_count else []

    def check_corpus(self, corpus: Corpus) -> None:
        then, now = self.trained.vocabulary, corpus.vocabulary
        same_counts = then.words == now.words and np.array_equal(then.counts, now.counts)
        if not same_counts or self.cursor.corpus not in ("", corpus.fingerprint):
            raise InputError(
                f"corpus is not the text that {self.run} was trained on. "
                f"Give that text again, or use warm_start: {self.run} instead of resume."
            )


def _last_save(output: Path) -> Path | None:
    runs = runs_in(output)
    run = next((run for run in reversed(runs) if is_finished(run) or has_checkpoint(run)), None)
    was_killed_unsaved = run and is_finished(run) and run != runs[-1]
    return None if was_killed_unsaved else run


def _open(run: Path) -> Resumed:
    vectors, state, tensors = (load(run), {}, {}) if is_finished(run) else load_checkpoint(run, Vectors)
    if not (trained := vectors.trained):
        raise InputError(f"{run} holds another tool's vectors. Use warm_start instead of resume.")
    history = list(trained.history)
    cursor = Cursor(**state or {"epoch": len(history), "steps": history[-1]["steps"]}, history=history)
    frozen = tensors.pop(FROZEN).astype(bool) if FROZEN in tensors else None
    return Resumed(run, is_finished(run), vectors, trained, cursor, tensors, frozen)


def open_resumed(config: Config, ranks: Ranks) -> tuple[Config, Resumed | None]:
    """The last save in the output folder, and its settings. Any that were given again must be the same."""
    if not config.resume or config.output is None:
        return config, None
    with copy_from_first_rank(None if ranks.index else _last_save(Path(config.output)), ranks) as run:
        if run is None:
            return config, None
        resumed = _open(run)
    saved: dict[str, Any] = {
        name: declared.default for name, declared in SETTINGS.items() if name not in _OF_THIS_COMMAND
    }
    saved |= {
        name: convert(SETTINGS[name], value)
        for name, value in resumed.trained.settings.items()
        if name in saved
    }
    changed = _MAY_CHANGE & config.given
    if callable(config.tokenizer):
        changed.add("tokenizer")
    if resumed.is_finished and (config.epochs or 0) > (saved["epochs"] or 0) and not saved["freeze"]:
        changed.add("epochs")  # training on, along the schedule of the longer run
    if saved["repeatable"] and config.threads is None:  # its bytes depend on their number
        config = replace(config, threads=resumed.trained.settings["threads"])
    if config.engine == "auto":
        config = replace(config, engine=saved["engine"])
    return config.adopt({name: saved[name] for name in saved.keys() - changed}, str(resumed.run)), resumed
