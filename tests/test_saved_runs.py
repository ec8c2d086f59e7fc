"""Runs that earlier releases saved still open whole, and their checkpoints resume."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from make_fixtures import facts

import w2v_paddle as w2v

RUNS = [run.parent for run in sorted(Path(__file__).parent.glob("fixtures/*/trained/*/run-1"))]


def each(runs):
    return pytest.mark.parametrize("run", runs, ids=lambda run: f"{run.parents[1].name}-{run.name}")


def test_every_kind_is_there():
    assert len(RUNS) >= 11


@each(RUNS)
def test_a_run_opens_whole(run):
    then, now = json.loads((run.parent / "facts.json").read_text())[run.name], facts(w2v.load(run))
    np.testing.assert_allclose(now.pop("pooled"), then.pop("pooled"), atol=1e-6)
    assert now.pop("tables") == {
        name: pytest.approx(sums, abs=1e-3) for name, sums in then.pop("tables").items()
    }
    assert now == then


@each([run for run in RUNS if run.name not in ("plain", "svd")])
def test_a_run_becomes_its_layer(paddle, run):
    from w2v_paddle.models import WordModel

    weights = w2v.load(run).trained.weights
    for name, tensor in WordModel.from_run(run).state_dict().items():
        np.testing.assert_array_equal(tensor.numpy(), weights[name])


@each([run for run in RUNS if "checkpoint" in run.name])
def test_a_checkpoint_resumes(paddle, run):
    shutil.copytree(run, "run")
    history = w2v.train(run.parent / "corpus.txt", output="run", resume=True, device="cpu").trained.history
    assert history[0] == w2v.load(run).trained.history[0]
    assert len(history) == 3 and history[-1]["loss"] < history[0]["loss"]
