"""What the ranks of a job must have in common before they train, and what is rank 0's alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from w2v_paddle.config import Config
from w2v_paddle.errors import InputError
from w2v_paddle.files import cache_folder
from w2v_paddle.ranks import Ranks

_BYTES_AT_A_TIME = 1 << 26
# Paths may differ from node to node. What they hold is compared once it is read.
_OF_A_NODE = ("corpus", "stop_words", "warm_start", "output", "evaluate", "threads", "device", "memory")


def check_same_settings(config: Config, ranks: Ranks, **more: object) -> None:
    if ranks.count > 1 and config.model == "svd":
        raise InputError(
            "model: svd takes no steps, so it cannot be spread over ranks. Run it in one process."
        )
    settings = {name: value for name, value in config.to_json().items() if name not in _OF_A_NODE}
    ranks.agree(settings | {"resume": config.resume} | more, "Give every rank the same settings.")


def for_this_rank(config: Config, ranks: Ranks) -> Config:
    """Rank 0 alone reports and saves."""
    return replace(config, output=None, probes=(), evaluate=(), visualdl=False) if ranks.index else config


@contextmanager
def copy_from_first_rank(run: Path | None, ranks: Ranks) -> Iterator[Path | None]:
    """Rank 0's run folder, or on other ranks a passing copy of it, since nodes need share no disk."""
    own = (
        [path.name for suffix in ("json", "safetensors") for path in run.glob(f"[!.]*.{suffix}")]
        if run
        else []
    )
    names = ranks.gather_json(own)[0]
    if ranks.count == 1 or not names:
        yield run
        return
    with TemporaryDirectory(dir=cache_folder("scratch")) as folder:
        run = run or Path(folder)
        for name in names:
            with (run / Path(name).name).open("wb" if ranks.index else "rb") as file:
                while data := ranks.gather(b"" if ranks.index else file.read(_BYTES_AT_A_TIME))[0]:
                    if ranks.index:
                        file.write(data)
        yield run
