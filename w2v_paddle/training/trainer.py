"""`train`, in the order that it runs: settings, corpus, weights, epochs, save."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.config import Config, configure
from w2v_paddle.console import note
from w2v_paddle.data.stream import NO_WINDOWS
from w2v_paddle.engines.base import Engine, Job
from w2v_paddle.engines.choice import choose_engine, make_engine
from w2v_paddle.errors import InputError
from w2v_paddle.ranks import Ranks
from w2v_paddle.saved.folders import has_checkpoint, is_finished, new_run, runs_in
from w2v_paddle.saved.runs import save_run
from w2v_paddle.training import own_layer
from w2v_paddle.training.checkpoints import Cursor, Resumed, open_resumed
from w2v_paddle.training.jobs import make_job
from w2v_paddle.training.launched import join_ranks
from w2v_paddle.training.loop import Diverged, Loop
from w2v_paddle.training.reports import Reporter
from w2v_paddle.training.result import vectors_of
from w2v_paddle.training.sharing import check_same_settings, for_this_rank
from w2v_paddle.training.start import epochs_of, frozen_rows, open_warm_start, starting_weights
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.export import export_name

_NEED_OUTPUT = ("overwrite", "resume", "checkpoint_epochs", "checkpoint_minutes", "visualdl", "export")


def _check_saving(config: Config) -> None:
    for name in _NEED_OUTPUT:
        if config.output is None and name in config.given and getattr(config, name):
            raise InputError(f"{name} has no effect without output. Set output to a folder for the run.")
    for format in config.export:
        export_name(format)


@contextmanager
def _run_folder(config: Config, resumed: Resumed | None) -> Iterator[Path | None]:
    """Made before the corpus is read, so that a bad path shows at once; removed if nothing comes of it."""
    if resumed and not resumed.is_finished and config.output:
        yield resumed.run
        return
    run = None if config.output is None else new_run(Path(config.output))
    diverged = False
    try:
        yield run
    except Diverged:
        diverged = True
        raise
    finally:
        if run and not is_finished(run) and (diverged or not has_checkpoint(run)):
            shutil.rmtree(run, ignore_errors=True)


def _read(config: Config, resumed: Resumed | None, earlier: Vectors | None, layer: Any, ranks: Ranks) -> Job:
    if not resumed:
        return make_job(config, earlier.words if earlier else (), layer, ranks)
    job = make_job(config, resumed.known_words(config), layer, ranks)
    resumed.check_corpus(job.corpus)
    return job


def _begin(job: Job, earlier: Vectors | None) -> tuple[Job, Engine, Cursor]:
    if earlier and job.config.freeze:
        job = replace(job, frozen=frozen_rows(job, earlier))
    engine = make_engine(job)
    engine.load(starting_weights(job, earlier) if job.layer is None else own_layer.layer_weights(job), {})
    return job, engine, Cursor(job.corpus.fingerprint, epochs_of(earlier))


def _carry_on(job: Job, resumed: Resumed) -> tuple[Job, Engine, Cursor]:
    if job.layer is None and resumed.trained.weights.keys() != job.shapes.keys():
        raise InputError(f"{resumed.run} trained a Layer of your own. Resume from Python, with it as layer.")
    job = replace(job, frozen=resumed.frozen)
    engine = make_engine(job)
    engine.load(resumed.trained.weights.items(), resumed.optimizer)
    return job, engine, replace(resumed.cursor, corpus=job.corpus.fingerprint)


def _describe(job: Job, **more: float | None) -> None:
    chosen = {name: getattr(job.config, name) for name in ("epochs", "lr", "sample", "batch_size")} | more
    listed = ", ".join(f"{name} {value:g}" for name, value in chosen.items() if value is not None)
    note(f"{job.corpus.word_count:,} tokens of {len(job.corpus.vocabulary):,} words; {listed}")
    commonest = (word[:20] for word in job.corpus.vocabulary.words[:8])
    note(f"Most frequent: {', '.join(commonest)}")  # a misreading shows here


def _factorise(job: Job, reporter: Reporter) -> Vectors:
    from w2v_paddle.engines.svd import factorise

    _describe(job)
    history: list[dict[str, float]] = [{"epoch": 1, "steps": 1}]
    vectors = vectors_of(job, factorise(job), history)
    history[0] |= reporter.report("Factorised", 1, {}, lambda: vectors, snapshot=True)
    return vectors


def _run_epochs(job: Job, engine: Engine, cursor: Cursor, run: Path | None, reporter: Reporter) -> Vectors:
    _describe(job, ranks=job.ranks.count if job.ranks.count > 1 else None, workers=engine.workers)
    loop = Loop(job, engine, cursor, run, reporter)
    try:
        words = loop.train()
    except KeyboardInterrupt:
        if job.layer is not None:  # in a notebook, the Layer lives on
            own_layer.put_back(job.layer, engine.finish())
        raise
    if not any("loss" in row for row in cursor.history):
        raise InputError(NO_WINDOWS)
    weights = engine.finish()
    if not all(np.isfinite([table.min(), table.max()]).all() for table in weights.values()):
        raise loop.diverged("some weights are not numbers")
    if loop.seconds:
        note(f"Trained in {loop.seconds:.2f} s, {words / loop.seconds / 1e6:.3g} M words/s")
    if job.layer is not None:
        own_layer.put_back(job.layer, weights)
    return vectors_of(job, weights, cursor.history)


def _save(vectors: Vectors, run: Path, config: Config) -> None:
    save_run(vectors, run)
    note(f"Saved {run}")
    for format in config.export:
        note("Exported " + " and ".join(map(str, vectors.export(run / export_name(format), format))))
    if config.overwrite:
        runs = runs_in(run.parent)
        for earlier in runs[: runs.index(run)]:
            shutil.rmtree(earlier)


def _train(config: Config, layer: Any, ranks: Ranks) -> Vectors:
    check_same_settings(config, ranks)
    config, resumed = open_resumed(config, ranks)
    config, earlier = (config, None) if resumed else open_warm_start(config)
    if layer is not None:
        config = own_layer.adopt_layer(config, layer)
    config = choose_engine(config, layer is not None and own_layer.has_own_forward(layer), announce=True)
    check_same_settings(
        config, ranks, warm_start=earlier and f"{len(earlier):,} words after {epochs_of(earlier)} epochs"
    )
    config = for_this_rank(config, ranks)
    reporter = Reporter(config)
    if config.resume:
        note(f"Resuming {resumed.run}" if resumed else f"Nothing to resume in {config.output}; starting")

    if resumed and resumed.is_finished and config.epochs == resumed.trained.settings.get("epochs"):
        _read(config, resumed, earlier, layer, ranks)
        note(f"{resumed.run} is finished. To train on, raise epochs or use warm_start.")
        return resumed.vectors

    with _run_folder(config, resumed) as run:
        job = _read(config, resumed, earlier, layer, ranks)
        with reporter.logging_in(run):
            if config.model == "svd":
                vectors = _factorise(job, reporter)
            else:
                start = _carry_on(job, resumed) if resumed else _begin(job, earlier)
                vectors = _run_epochs(*start, run, reporter)
        if run:
            _save(vectors, run, config)
    return vectors


def train_configured(config: Config, layer: Any = None) -> Vectors:
    _check_saving(config)
    with join_ranks(config.needs_cpu, config.rank_timeout) as ranks:
        return _train(config, layer, ranks)


def train(
    corpus: Any = None, *, config: str | os.PathLike[str] | None = None, layer: Any = None, **settings: Any
) -> Vectors:
    """Train word vectors. Nothing is written unless `output` is set.

    `corpus` is a path, glob, URL or known name, an iterable of texts or token lists, or what `read_corpus`
    returned. `config` is a YAML file, and `settings` override it. `layer` is a Layer to train in place.
    """
    return train_configured(configure(config, corpus=corpus, **settings), layer)
