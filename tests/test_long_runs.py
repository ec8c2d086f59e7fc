"""Checkpoints, signals, resuming, early stopping and warm starts."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from planted import WORDS, purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle import InputError
from w2v_paddle.training.loop import Loop


@pytest.fixture
def interrupted(monkeypatch):
    """Train until Ctrl-C, which comes once so many steps are done."""

    def run(steps, corpus=None, **settings):
        def after(loop, pause, after=Loop._after):
            if loop.cursor.steps + pause.steps >= steps:
                signal.raise_signal(signal.SIGINT)
            after(loop, pause)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Loop, "_after", after)
            train(corpus, output="run", **settings)

    return run


def assert_same_run(found, expected):
    assert found.words == expected.words
    for name, table in expected.trained.weights.items():
        np.testing.assert_array_equal(found.trained.weights[name], table)
    assert found.trained.history == [pytest.approx(row) for row in expected.trained.history]


@pytest.mark.parametrize(
    "settings",
    [
        {"report_steps": 10},
        {"report_steps": 10, "model": "cbow", "subwords": True, "position_weights": True, "held_out": 0.1},
        {"engine": "paddle"},
        {"optimizer": "adam"},
        {"optimizer": "adagrad", "batch_of": "triples"},
        {"loss": "sampled_softmax"},
        {"model": "glove", "report_steps": 1},
        {"model": "glove", "batch_size": 100},
    ],
    ids=str,
)
def test_a_resumed_run_gives_the_bytes_of_an_unbroken_one(paddle, interrupted, settings, tmp_path):
    unbroken = train(**settings)
    steps = unbroken.trained.history[-1]["steps"]
    interrupted(steps // 2, **settings)
    interrupted(steps * 3 // 4, resume=True)
    assert_same_run(train(output="run", resume=True), unbroken)
    assert [path.name for path in tmp_path.glob("run/*/*.safetensors")] == ["weights.safetensors"]


def test_a_repeatable_run_resumes_with_its_own_threads(interrupted):
    settings = {"threads": 3, "repeatable": True}
    unbroken = train(**settings)
    interrupted(unbroken.trained.history[-1]["steps"] // 2, **settings)
    assert_same_run(train(output="run", resume=True, threads=None), unbroken)


def test_an_interrupted_layer_keeps_what_it_learnt(backend, paddle, interrupted):
    from w2v_paddle.models import SkipGram

    layer = SkipGram(60, 16)
    interrupted(1, **backend, layer=layer)
    np.testing.assert_array_equal(layer.embedding.weight.numpy(), w2v.load("run").matrix)


def test_a_resumed_run_learns(backend, interrupted):
    interrupted(1, **backend)
    assert purity(train(output="run", resume=True, **backend)) > 0.95


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"window": 3}, "window is 3 here, but 5 in run"),
        ({"epochs": 9}, "epochs is 9 here, but 3 in run"),
        ({"corpus": topic_sentences()[::-1]}, "corpus is not the text that run.* was trained on"),
    ],
)
def test_a_change_is_refused_by_name_and_nothing_is_lost(interrupted, changes, message):
    interrupted(1)
    with pytest.raises(InputError, match=message):
        train(output="run", resume=True, **changes)
    assert_same_run(train(output="run", resume=True), train())


def test_resuming_a_finished_run_changes_nothing_unless_epochs_rise(tmp_path):
    first = train(output="run", resume=True)
    assert_same_run(train(output="run", resume=True), first)
    assert len(list(tmp_path.glob("run/*"))) == 1
    longer = train(output="run", resume=True, epochs=5).trained.history
    assert longer[:3] == first.trained.history and longer[3]["loss"] < longer[0]["loss"] and len(longer) == 5
    assert_same_run(w2v.load("run/run-1"), first)


@pytest.fixture
def command(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(topic_sentences(20_000)))
    flags = "--corpus corpus.txt --threads 1 --device cpu --dim 16 --epochs 30 --no-visualdl"
    return [sys.executable, "-m", "w2v_paddle", "train", *flags.split(), "--checkpoint-epochs", "1"]


def start_until_an_epoch_ends(command):
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("epoch") for line in process.stderr)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(command, number):
    with start_until_an_epoch_ends([*command, "--epochs", "100000"]) as process:
        process.send_signal(number)
        assert "Add --resume" in process.communicate(timeout=60)[1].splitlines()[-1]
    assert process.returncode == 128 + number and len(w2v.load("runs/corpus")) == 60


def test_a_run_killed_again_and_again_ends_the_same(command):
    for delay in np.random.default_rng(0).uniform(0, 0.03, 5):
        with start_until_an_epoch_ends([*command, "--resume"]) as process:
            time.sleep(delay)  # a save follows each epoch's line
            process.kill()
    subprocess.run([*command, "--resume"], check=True)
    assert_same_run(w2v.load("runs/corpus"), train("corpus.txt", epochs=30))


def test_checkpoints_by_elapsed_time(monkeypatch):
    monkeypatch.setattr(Loop, "_end_epoch", lambda loop: sys.exit("a crash"))
    with pytest.raises(SystemExit):
        train(output="run", checkpoint_minutes=1e-9)
    assert len(w2v.load("run")) == 60


def test_training_stops_early_once_it_only_learns_the_noise(backend):
    noise = np.random.default_rng(0).integers(300, size=(300, 10))
    settings = {"dim": 64, "epochs": 60, "held_out": 0.2, "patience": 2, "sample": 0}
    history = train(noise, **backend, **settings).trained.history
    losses = [row["held_out_loss"] for row in history]
    assert len(history) < 60 and np.argmin(losses) == len(losses) - 3


def two_corpora():
    """The second has a new word in the place of one, and lacks a whole topic."""
    first = topic_sentences()
    return first, [
        text.replace(WORDS[0], "novel") for text in first if not set(text.split()) & set(WORDS[50:])
    ]


@pytest.mark.parametrize(
    "settings", [{}, {"subwords": True}, {"model": "cbow", "loss": "hierarchical"}], ids=str
)
def test_a_warm_start_grows_the_vocabulary_and_can_freeze_the_old(backend, settings):
    first, second = two_corpora()
    old = train(first, **settings)
    new = train(second, **backend, **settings, warm_start=old, freeze=True)
    assert set(new.words) == {*WORDS, "novel"} and new.most_similar("novel", 1)[0][0] in WORDS[:10]
    np.testing.assert_allclose(new[WORDS], old[WORDS], atol=1e-5)


def test_a_warm_start_carries_the_output_table_on():
    old = train(output="old")
    new = train(warm_start="old", epochs=1)
    assert new.trained.history[0]["loss"] < old.trained.history[0]["loss"] * 0.9
    assert new.most_similar(WORDS[0]) != old.most_similar(WORDS[0])


def test_a_warm_start_from_a_vector_file_resumes_without_it(interrupted):
    first, second = two_corpora()
    (path,) = train(first).export("old.txt")
    settings = {"warm_start": path, "freeze": True, "max_vocab": 55}
    unbroken = train(second, **settings)
    interrupted(60, second, **settings)
    path.unlink()
    assert_same_run(train(second, output="run", resume=True), unbroken)


def test_a_warm_start_of_another_size_is_refused():
    with pytest.raises(InputError, match="dim is 16 here, but 8 in warm_start"):
        train(warm_start=train(dim=8))
