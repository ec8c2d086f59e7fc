"""Training over a grid of settings, on one reading of the corpus."""

import json
import math
import os
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from w2v_paddle.config import READING, Config, configure
from w2v_paddle.console import note, warn
from w2v_paddle.data.corpus import corpus_of
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing
from w2v_paddle.saved.folders import next_folder
from w2v_paddle.settings import spell
from w2v_paddle.training.trainer import train_configured
from w2v_paddle.vectors.evaluation import TestSet, read_test_sets

MOST_TRIALS = 1000
_SAME_FOR_ALL = (*READING, "output", "evaluate")


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Any]  # its point on the grid
    scores: dict[str, float] = field(default_factory=dict)  # of the sets that it could be scored on
    seconds: float | None = None  # without reading and scoring
    output: str | None = None
    error: str | None = None  # why it has no result


def _describe(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {spell(value)}" for name, value in settings.items())


def _configs(grid: Mapping[str, Any], config: Any, settings: dict[str, Any]) -> list[Config]:
    """Every point is checked before any is trained."""
    values = {name: each.split(",") if isinstance(each, str) else list(each) for name, each in grid.items()}
    if fixed := next((name for name in grid if name in _SAME_FOR_ALL), None):
        raise InputError(
            f"{fixed} cannot vary within a sweep, which reads the corpus once. Sweep once for each."
        )
    if twice := next((name for name in grid if name in settings), None):
        raise InputError(f"{twice} is both set and on the grid. Remove one of them.")
    size = math.prod(map(len, values.values())) if values else 0
    if not 1 <= size <= MOST_TRIALS:
        raise InputError(f"The grid has {size:,} points. Give 1 to {MOST_TRIALS:,}, as in dim=50,100,200.")
    points = (dict(zip(values, point, strict=True)) for point in product(*values.values()))
    configs = [configure(config, **settings, **point) for point in points]
    if not configs[0].evaluate:
        raise InputError("A sweep needs something to score. Set evaluate to a test set, such as wordsim353.")
    if any(each.resume or each.overwrite for each in configs):
        raise InputError("Each sweep gets a new folder, so resume and overwrite have no effect. Remove them.")
    return configs


def _try(config: Config, point: dict[str, Any], tests: dict[str, TestSet]) -> Trial:
    began = time.perf_counter()
    try:
        vectors = train_configured(config)
    except InputError as error:  # such as a rate that diverges, which is a result too
        warn(f"{_describe(point)}: {error}")
        return Trial(point, error=str(error))
    seconds = time.perf_counter() - began
    scores = {name: test.score(vectors) for name, test in tests.items()}
    for name, score in scores.items():
        note(f"  {name}: {score}")
    return Trial(
        point, {name: score.value for name, score in scores.items() if score.exists}, seconds, config.output
    )


def _record(trials: list[Trial], folder: Path) -> None:
    from w2v_paddle.vectors.plots.curves import plot_curves

    with replacing(folder / "results.json") as draft:
        draft.write_text(json.dumps(list(map(asdict, trials)), indent=2))
    across, *others = trials[0].settings
    panels: dict[str, dict[str, dict[str, float]]] = {}
    for trial in (trial for trial in trials if trial.seconds is not None):
        line = _describe({name: trial.settings[name] for name in others})
        for name, value in (trial.scores | {"seconds of training": trial.seconds or 0}).items():
            panels.setdefault(name, {}).setdefault(line, {})[spell(trial.settings[across])] = value
    if panels:
        ticks = list(dict.fromkeys(spell(trial.settings[across]) for trial in trials))
        plot_curves(folder / "results.png", across, ticks, panels)


def sweep(
    grid: Mapping[str, Any],
    corpus: Any = None,
    *,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> list[Trial]:
    """Train at each point of a grid such as `{"dim": [50, 100]}`, and score on the sets in `evaluate`.

    With `output`, a new `sweep-N` there gets each run, `results.json` and `results.png`.
    """
    configs = _configs(grid, config, settings | {"corpus": corpus})
    tests, encoded = read_test_sets(configs[0].evaluate), corpus_of(configs[0])
    folder = next_folder(Path(configs[0].output), "sweep") if configs[0].output else None
    trials: list[Trial] = []
    try:
        for number, each in enumerate(configs, 1):
            point = {name: getattr(each, name) for name in grid}
            note(f"Trial {number} of {len(configs)}: {_describe(point)}")
            output = str(folder / f"trial-{number}") if folder else None
            trials.append(_try(replace(each, corpus=encoded, evaluate=(), output=output), point, tests))
    finally:  # an interrupted sweep keeps what it found
        if folder and trials:
            _record(trials, folder)
            note(f"Saved the results in {folder}")
    if all(trial.error for trial in trials):
        raise InputError(f"No trial finished. The last: {trials[-1].error}")
    return trials
