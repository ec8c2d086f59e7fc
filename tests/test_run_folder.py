import errno
import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_vectors import assert_same, random_vectors
from safetensors.numpy import load_file

from w2v_paddle import InputError, Vectors, load
from w2v_paddle.saved import runs
from w2v_paddle.saved.folders import has_checkpoint, is_finished, new_run, runs_in
from w2v_paddle.saved.runs import Trained, load_checkpoint, save_checkpoint, save_run
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.text.vocabulary import Vocabulary, trace_dropped

OUTPUT = Path("output")


def trained(seed=0, size=20, dim=6, history=({"loss": 0.5},), with_subwords=False):
    """As a trainer leaves them: views of tables whose rows are padded."""
    words = [f"word{row}" for row in range(size)]
    subwords = Subwords.of(words, 3, 4) if with_subwords else None
    rows = size + (subwords.buckets.size if subwords else 0)
    inputs, outputs = np.random.default_rng(seed).random((2, rows, dim + 2), np.float32)[:, :, :dim]
    vocabulary = Vocabulary(words, np.arange(size, 0, -1), trace_dropped([b"rare"], np.array([2])))
    weights = {"embedding.weight": inputs, "embedding_out.weight": outputs[:size]}
    parts = {"subwords": subwords, "ngram_matrix": inputs[size:]} if subwords else {}
    return Vectors(
        words,
        inputs[:size] / 2 if subwords else inputs,
        tokenizer=Tokenizer(kind="whitespace", lowercase=False),
        trained=Trained(vocabulary, {"dim": dim}, weights, list(history)),
        **parts,
    )


@pytest.mark.parametrize("with_subwords", [False, True])
def test_a_run_keeps_everything_and_no_table_twice(with_subwords):
    vectors = trained(with_subwords=with_subwords)
    vectors.save("first")
    run = load("first").save(OUTPUT)
    again, stored = load(OUTPUT), load_file(run / "weights.safetensors")
    assert_same(again, vectors)
    assert again.tokenizer == vectors.tokenizer and again.trained.history == [{"loss": 0.5}]
    assert again.trained.settings == json.loads((run / "config.json").read_text()) == {"dim": 6}
    assert again.trained.vocabulary.counts[0] == 20 and again.trained.vocabulary.dropped_count("rare") == 2
    assert again.trained.weights.keys() == vectors.trained.weights.keys()
    for name, table in vectors.trained.weights.items():
        np.testing.assert_array_equal(stored[name], table)
    assert sum(table.dtype == np.float32 for table in stored.values()) == 2 + with_subwords
    if with_subwords:
        np.testing.assert_array_equal(load(OUTPUT, limit=3)["words"], vectors["words"])


@given(st.lists(st.text() | st.just("\udce4"), min_size=1, unique=True))
def test_any_token_survives_a_run(words):
    vectors = random_vectors(words)
    assert_same(load(vectors.save(OUTPUT)), vectors)


def test_equal_weights_give_equal_bytes_with_ordinary_permissions():
    first, second = (trained(history=[{"seconds": seconds}]).save(OUTPUT) for seconds in (1, 2))
    assert (first / "weights.safetensors").read_bytes() == (second / "weights.safetensors").read_bytes()
    Path("plain").touch()
    assert {file.stat().st_mode for file in first.iterdir()} == {Path("plain").stat().st_mode}


def test_neither_saving_nor_loading_copies_a_table():
    vectors = trained(size=10_000, dim=1000)
    tracemalloc.start()
    load(vectors.save(OUTPUT))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.matrix.nbytes / 3


def test_runs_are_numbered_past_folders_that_are_not_ours():
    (OUTPUT / "run-2").mkdir(parents=True)
    (OUTPUT / "run-2/run.json").write_text("[]")
    with ThreadPoolExecutor(4) as pool:
        made = set(pool.map(new_run, [OUTPUT] * 9))
    assert runs_in(OUTPUT) == [OUTPUT / f"run-{number}" for number in range(3, 12)] and len(made) == 9
    with pytest.raises(InputError, match="is itself a run"):
        new_run(OUTPUT / "run-3")
    with pytest.raises(InputError, match="is a file"):
        new_run(OUTPUT / "run-2/run.json")


def test_load_prefers_the_newest_finished_run(capsys):
    old, new = trained(1), trained(2)
    old.save(OUTPUT), new.save(OUTPUT)
    assert_same(load(OUTPUT), new)
    assert_same(load(OUTPUT / "run-1"), old)
    assert not capsys.readouterr().err
    save_checkpoint(trained(3), new_run(OUTPUT), {}, {})
    assert_same(load(OUTPUT), new)
    assert "run-3 is unfinished, so this is the earlier run-2" in capsys.readouterr().err


def test_a_checkpoint_stands_in_until_the_run_is_finished(capsys):
    run, vectors = new_run(OUTPUT), trained()
    with pytest.raises(InputError, match="unfinished and has no checkpoint"):
        load(OUTPUT)
    save_checkpoint(vectors, run, {"epoch": 2}, {"moment": np.ones((2, 3)), "step": np.array(7)})
    again, state, tensors = load_checkpoint(run, Vectors)
    assert state == {"epoch": 2} and tensors["step"] == 7 and tensors["moment"].shape == (2, 3)
    assert (
        again.trained.history == [{"loss": 0.5}]
        and again.trained.weights.keys() == vectors.trained.weights.keys()
    )
    assert_same(load(OUTPUT), vectors)
    assert "from its last checkpoint" in capsys.readouterr().err
    (run / ".draft-0000-checkpoint.safetensors").touch()
    save_run(vectors, run)
    assert is_finished(run) and not has_checkpoint(run) and not list(run.glob(".draft*"))


@pytest.mark.parametrize(
    "save", [save_run, lambda vectors, run: save_checkpoint(vectors, run, {"epoch": 2}, {})]
)
def test_a_full_disk_leaves_the_earlier_save_whole(save, monkeypatch):
    def fill_the_disk(path, *_):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run, earlier = new_run(OUTPUT), trained(1)
    save_checkpoint(earlier, run, {"epoch": 1}, {})
    monkeypatch.setattr(runs, "write_tensors", fill_the_disk)
    with pytest.raises(InputError, match=r"Could not save in .*No space left"):
        save(trained(2, history=[{}, {}]), run)
    vectors, state, _ = load_checkpoint(run, Vectors)
    assert_same(vectors, earlier)
    assert state == {"epoch": 1} and len(vectors.trained.history) == 1 and not is_finished(run)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (
            "run.json",
            lambda data: data.replace(b'"version": 1', b'"version": 9'),
            "format version 9.*Upgrade",
        ),
        ("run.json", lambda data: b"", "is damaged"),
        ("weights.safetensors", lambda data: data[:-4], "is damaged .weights.safetensors"),
        ("vocabulary.json", lambda data: data.replace(b'"word3", ', b""), "is damaged"),
    ],
)
def test_a_damaged_or_newer_run_is_refused(name, change, message):
    trained().save(OUTPUT)
    file = trained().save(OUTPUT) / name
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(InputError, match=message):
        load(OUTPUT)
