"""Settings, messages and the run folder, as users meet them."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from planted import WORDS, purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle.config import SETTINGS, configure
from w2v_paddle.engines import choice

QUICK = ("--corpus", "news.txt", "--dim", 16, "--epochs", 2, "--device", "cpu", "--no-visualdl")


@pytest.fixture(autouse=True)
def corpus(tmp_path):
    (tmp_path / "news.txt").write_text("\n".join(topic_sentences()))


def written(text, encoding="utf-8"):
    Path("config.yaml").write_bytes(text.encode(encoding))
    return "config.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_values_take_their_declared_types(encoding):
    text = "lr: 1e-3\r\nprobes: [no, on, 2020]\r\nMax-Tokens: 7.8e6\r\nmodel: CBOW\r\n"
    text += "subwords: Yes\r\nsample:\r\n"
    config = configure(written(text, encoding))
    assert (config.lr, config.probes, config.max_tokens) == (0.001, ("no", "on", "2020"), 7_800_000)
    assert (config.model, config.subwords, config.sample) == ("cbow", True, None)


def test_flags_override_the_file(w2v_command):
    result = w2v_command("train", "--config", written("dim: 9\nwindow: 2"), *QUICK, "--json")
    assert json.loads(result.stdout)["settings"].items() >= {"dim": 16, "window": 2}.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("negatives: 0", "negatives must be at least 1"),
        ("epochs: 0", "epochs must be at least 1"),
        ("epoch: 3", "no setting 'epoch'. Did you mean epochs?"),
        ("model: skip-gram", "Did you mean skipgram?"),
        ("dim: 1025", "dim must be at most 1,024"),
        ("window: 101", "window must be at most 100"),
        ("dim: 2.5", "dim must be a whole number"),
        ("lr: nan", "lr must be a number"),
        ("lr: 0,05", "lr must be a number"),
        ("dim: 1\ndim: 2", "sets dim twice"),
        ("dim: [", "is not valid YAML"),
        ("- dim", "holds no settings"),
        ("loss: hierarchical\nnegatives: 5", "negatives has no effect with loss: hierarchical"),
        ("position_weights: true", "position_weights has no effect with model: skipgram"),
        ("min_ngram: 2", "min_ngram has no effect with subwords: false"),
        ("engine: fused\nbatch_size: 8", "batch_size has no effect with engine: fused"),
        ("engine: fused\noptimizer: adam", "cannot run optimizer: adam"),
        ("model: cbow\nbatch_of: triples", "Triples are for model: skipgram"),
        ("patience: 2", "patience has no effect without held_out"),
        ("freeze: true", "freeze has no effect without warm_start"),
        ("export: tvs", "no export format 'tvs'"),
        ("evaluate: missing.txt", "missing.txt"),
        ("output: news.txt", "news.txt is a file"),
    ],
)
def test_bad_settings_are_refused_before_the_corpus_is_looked_for(w2v_command, text, message):
    result = w2v_command("train", "--config", written(text), "--corpus", "absent.txt")
    assert result.returncode == 1 and message in result.stderr.splitlines()[-1]
    assert not list(Path().glob("runs/*/*"))


def test_a_misspelt_flag_gets_the_nearest_one(w2v_command):
    assert "Did you mean --min-count?" in w2v_command("train", "--mincount", 3).stderr


@pytest.mark.parametrize(
    ("name", "message"), [("new.txt", "Did you mean news.txt?"), ("empty.txt", "is empty")]
)
def test_a_missing_or_empty_corpus_loses_nothing(w2v_command, name, message):
    Path("empty.txt").touch()
    first = train(output="out")
    result = w2v_command("train", "--corpus", name, "--output", "out", "--overwrite")
    assert result.returncode == 1 and message in result.stderr.splitlines()[-1]
    np.testing.assert_array_equal(w2v.load("out").matrix, first.matrix)


def test_saving_settings_need_an_output():
    with pytest.raises(w2v.InputError, match="export has no effect without output"):
        train(export="tsv")


def test_a_run_says_what_it_chose_and_how_it_goes(w2v_command):
    result = w2v_command("train", *QUICK, "--probes", WORDS[0].upper(), "absent", "--export", "tsv")
    lines = result.stderr.splitlines()
    assert result.stdout == "" and lines[0].startswith("Engine fused, device cpu")
    assert re.match(r"12,000 tokens of 60 words; epochs 2, lr [\d.]+, sample [\d.]+, workers \d", lines[1])
    probes = [line.split(": ")[1].split(", ") for line in lines if line.startswith(f"  {WORDS[0].upper()}:")]
    assert len(probes) == 2 and set(probes[-1]) <= set(WORDS[1:10])
    assert sum("'absent' is not among" in line for line in lines) == 1
    assert Path("runs/news/run-1/vectors_words.tsv").read_text().split() == w2v.load("runs/news").words


def test_reports_every_so_many_steps(backend, capsys):
    steps = train(**backend, report_steps=20).trained.history[-1]["steps"]
    assert re.findall(r"^step (\d+): loss 0\.", capsys.readouterr().err, re.M) == list(
        map(str, range(20, steps + 1, 20))
    )


def test_visualdl_gets_losses_probes_scores_and_embeddings():
    visualdl = pytest.importorskip("visualdl")
    Path("pairs.tsv").write_text("".join(f"{WORDS[0]}\t{WORDS[k]}\t{-k}\n" for k in range(1, 20)))
    history = train(output="out", visualdl=True, probes=WORDS[:1], evaluate="pairs.tsv").trained.history
    (log,) = Path("out").glob("run-1/logs/*")
    reader = visualdl.LogReader(file_path=str(log))
    assert Counter(reader.tags().values()) >= Counter(embeddings=3, scalar=2, text=1)
    logged = [point.value for point in reader.get_data("scalar", "loss%by_epoch")]
    assert logged == pytest.approx([row["loss"] for row in history])


def test_the_same_command_twice_keeps_both_runs_unless_asked(w2v_command):
    for seed in (1, 2):
        assert w2v_command("train", *QUICK, "--seed", seed).returncode == 0
    assert [w2v.load(path).trained.settings["seed"] for path in ("runs/news/run-1", "runs/news")] == [1, 2]
    Path("runs/news/notes.txt").touch()
    w2v_command("train", *QUICK, "--overwrite")
    assert sorted(path.name for path in Path("runs/news").iterdir()) == ["notes.txt", "run-3"]


def test_the_stored_config_repeats_the_run(w2v_command):
    first = train("news.txt", output="out", subwords=True)
    assert w2v_command("train", "--config", "out/run-1/config.json").returncode == 0
    np.testing.assert_array_equal(w2v.load("out/run-2").matrix, first.matrix)


def test_a_run_stores_neither_texts_nor_logins():
    assert "corpus" not in train().trained.settings
    assert configure(corpus="https://me:pw@host/a.txt?key=1").to_json()["corpus"] == "https://host/a.txt"


@pytest.mark.parametrize(("engine", "remedy"), [("fused", "numba-cuda"), ("paddle", "paddlepaddle-gpu")])
def test_an_unusable_gpu_is_reported(paddle, monkeypatch, capsys, engine, remedy):
    def fail(config):
        raise RuntimeError("driver\ntoo old")

    monkeypatch.setattr(choice, "_gpu_is_present", lambda: True)
    monkeypatch.setattr(choice, "_try_gpu", fail)
    reason = f"cannot be used: driver too old.*pip install.*{remedy}"
    with pytest.raises(w2v.InputError, match=reason):
        train(engine=engine, device="gpu")
    assert purity(train(engine=engine, device="auto")) > 0.95
    assert re.search(reason, capsys.readouterr().err)


def test_help_lists_every_setting(w2v_command, capsys):
    with pytest.raises(SystemExit):
        w2v_command("train", "--help")
    assert set(re.findall(r"--[\w-]+", capsys.readouterr().out)) >= {
        f"--{name.replace('_', '-')}" for name in SETTINGS
    }
