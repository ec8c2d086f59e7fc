"""What training does, on every engine and device."""

import math
import subprocess
import sys

import numpy as np
import pytest
from planted import WORDS, job_for, purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle import InputError
from w2v_paddle.data import CHUNK, order
from w2v_paddle.engines import choice
from w2v_paddle.engines.fused import cpu
from w2v_paddle.training.start import starting_weights
from w2v_paddle.vectors.search import unit


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax", "sampled_softmax"])
@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_planted_topics_come_out(backend, model, loss, subwords):
    settings = backend | {"model": model, "loss": loss, "subwords": subwords, "epochs": 2}
    if backend["engine"] == "fused" and "softmax" in loss:
        with pytest.raises(InputError, match=f"fused engine cannot run loss: {loss}. Set engine to paddle"):
            train(**settings)
        return
    vectors = train(**settings)
    first, last = (row["loss"] for row in vectors.trained.history)
    assert purity(vectors) > 0.95 and last < first


@pytest.mark.parametrize(
    "settings",
    [
        {"sample": 0},
        {"dim": 1024, "epochs": 1},
        {"dim": 7, "window": 100, "negatives": 40},
        {"model": "cbow", "position_weights": True},
        {"noise_power": 0, "fixed_window": True, "sample_rule": "paper", "lr_schedule": "constant"},
    ],
    ids=str,
)
def test_other_settings_learn_too(backend, settings):
    vectors = train(**backend, **settings)
    assert purity(vectors) > 0.95
    assert vectors.matrix.shape == (60, settings.get("dim", 16)) and vectors.matrix.flags.c_contiguous


@pytest.mark.parametrize("batch_of", ["windows", "triples"])
@pytest.mark.parametrize("optimizer", ["sgd", "adam", "adagrad"])
def test_every_optimizer_learns(paddle, optimizer, batch_of):
    assert purity(train(optimizer=optimizer, batch_of=batch_of)) > 0.95


def test_lr_means_the_same_on_both_engines(paddle):
    fused, autograd = (train(engine=engine, lr=0.004, sample=0, epochs=2) for engine in ("fused", "paddle"))
    assert np.linalg.norm(fused.matrix) == pytest.approx(np.linalg.norm(autograd.matrix), rel=0.05)


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_with_private_rows_learn(monkeypatch, threads):
    monkeypatch.setattr(cpu, "PAIRS_BETWEEN_MERGES", 2e4)
    monkeypatch.setattr(cpu, "HOT_ROWS", 40)
    assert cpu.make_engine(job_for(topic_sentences(), threads=threads)).hot == 40
    assert purity(train(threads=threads, sample=0)) > 0.95


def test_a_corpus_of_many_shards_streams_through(backend, monkeypatch):
    monkeypatch.setattr(order, "SHARD", 16 * CHUNK)
    monkeypatch.setattr(order, "MARGIN", 100)
    assert purity(train(**backend)) > 0.95


def test_the_end_of_a_long_line_is_trained(backend):
    line = [*np.random.default_rng(0).choice(WORDS, 25_000), *["p", "q"] * 2500]
    vectors = train([line], **backend, epochs=1, sample=0)
    assert vectors.most_similar("p", 1)[0][0] == "q" and np.linalg.norm(vectors["p"]) > 0.5


def test_windows_stop_at_the_end_of_a_line(backend):
    vectors = train(["a b", "c d"] * 1000, **backend, sample=0)
    outputs = vectors.trained.weights["embedding_out.weight"]
    assert vectors["c"] @ outputs[vectors.row("b")] < -3 < 3 < vectors["c"] @ outputs[vectors.row("d")]


def test_a_generator_serves_every_epoch():
    np.testing.assert_array_equal(train(text for text in topic_sentences()).matrix, train().matrix)


def test_integer_tokens_are_keys():
    vectors = train([[17, 4, 90]] * 50)
    np.testing.assert_array_equal(vectors[17], vectors["17"])
    with pytest.raises(KeyError):
        vectors[0]


def test_the_loss_is_the_mean_per_example(backend):
    """The outputs start at zero and hardly move, so every example costs ln 2."""
    assert train(**backend, lr=1e-9, epochs=1).trained.history[0]["loss"] == pytest.approx(
        math.log(2), rel=1e-4
    )


def test_an_unseen_word_gets_a_vector_from_its_subwords():
    train(subwords=True, output="run")
    assert w2v.load("run").most_similar(WORDS[0] + "x", 1)[0][0] in WORDS[:10]


def test_finishing_touches():
    both = train(add_outputs=True, unit_length=True)
    np.testing.assert_allclose(both.matrix, unit(sum(map(unit, both.trained.weights.values()))), atol=1e-6)
    assert np.abs(train(subtract_mean=True).matrix.mean(axis=0)).max() < 1e-6
    np.testing.assert_allclose(np.linalg.norm(train(unit_length=True).matrix, axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"loss": "hierarchical"}, {"model": "cbow"}], ids=str)
def test_divergence_stops_and_leaves_no_model(backend, settings, tmp_path):
    with pytest.raises(InputError, match=r"diverged in epoch 1: .*Lower lr"):
        train(**backend, **settings, lr=50, output="run")
    assert not list(tmp_path.rglob("*.safetensors"))


def test_the_same_seed_gives_the_same_bytes_in_two_processes(tmp_path, monkeypatch):
    (tmp_path / "corpus.txt").write_text("\n".join(topic_sentences()))
    for hash_seed, seed in enumerate("778"):
        monkeypatch.setenv("PYTHONHASHSEED", str(hash_seed))
        flags = f"--corpus corpus.txt --threads 1 --device cpu --epochs 2 --no-visualdl --seed {seed}"
        subprocess.run([sys.executable, "-m", "w2v_paddle", "train", *flags.split()], check=True)
    first, second, other = (path.read_bytes() for path in sorted(tmp_path.rglob("weights.safetensors")))
    assert first == second != other


def test_fused_runs_need_neither_paddle_nor_visualdl():
    absent = ("paddle", "visualdl", "yaml", "requests", "gensim", "pandas", "sklearn", "matplotlib")
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); import w2v_paddle as w2v\n"
        "print(len(w2v.train(['a b c'] * 9, output='run', probes=['a'], device='cpu')), flush=True)\n"
        "w2v.train(['a b c'] * 9, engine='paddle')"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "3\n" and "pip install paddlepaddle" in result.stderr.splitlines()[-1]


def test_both_engines_start_from_small_inputs_and_zero_outputs():
    inputs, outputs = dict(starting_weights(job_for([WORDS], dim=50), None)).values()
    assert 0.019 < np.abs(inputs).max() <= 0.02 and not outputs.any()


def test_defaults_follow_the_corpus():
    small, large = (job_for([np.arange(size) % 100], sample=None).config for size in (1000, 2_000_000))
    assert small.epochs > large.epochs and small.sample > 1e-4


def test_a_corpus_that_is_already_read_keeps_its_settings():
    corpus = w2v.read_corpus(topic_sentences(), max_vocab=20)
    assert train(corpus).trained.settings["max_vocab"] == 20
    with pytest.raises(InputError, match="max_vocab is 30 here, but 20 in the corpus, which is already read"):
        train(corpus, max_vocab=30)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (["a a a a a"], {}, "one word, and training needs two"),
        (["a b"] * 5, {"sample": 1e-6, "sample_rule": "paper"}, "Subsampling left no two words"),
        (None, {"held_out": 1e-4}, "under 256 tokens. Raise or remove it"),
    ],
)
def test_too_little_to_train_on(backend, corpus, settings, message):
    with pytest.raises(InputError, match=message):
        train(corpus, **backend, **settings)


def test_a_job_that_cannot_fit_says_what_would(monkeypatch):
    monkeypatch.setattr(choice, "available_memory", lambda: 200_000)
    with pytest.raises(InputError, match=r"would fit with max_vocab: (\d+), or dim: (\d+)") as refusal:
        train(dim=1000)
    for remedy in str(refusal.value).rstrip(".").partition("with ")[2].split(", or "):
        assert len(train(**{"dim": 1000} | dict([remedy.split(": ")]))) > 1


def test_a_softmax_that_cannot_fit_names_the_sampled_one(paddle):
    with pytest.raises(InputError, match="smaller batch_size, or loss: sampled_softmax"):
        train(loss="softmax", batch_size=10**11)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "cbow", "subwords": True, "position_weights": True},
        {"model": "doc2vec"},
        {"model": "glove"},
    ],
    ids=str,
)
def test_repeatable_threads_learn_and_give_the_same_bytes(settings):
    is_glove = settings.get("model") == "glove"
    corpus = topic_sentences(6000, strays=0.2 * is_glove)
    first, second = (
        train(corpus, threads=3, repeatable=True, epochs=30 if is_glove else 6, **settings) for _ in range(2)
    )
    for name, table in first.trained.weights.items():
        np.testing.assert_array_equal(second.trained.weights[name], table)
    assert purity(first) > 0.95
