"""What new users type, and what they get for it."""

from pathlib import Path

import pytest
from planted import topic_sentences, train

import w2v_paddle as w2v


@pytest.fixture(autouse=True)
def files():
    lines = topic_sentences(200)
    Path("c.txt").write_text("\n".join(lines))
    Path("d.csv").write_text("text,label\n" + "".join(f"{line},{k % 3}\n" for k, line in enumerate(lines)))
    Path("c.yaml").write_text("dimension: 50")
    train(lines, output="runs/a")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("train c.txt --stop-words englsh", "Did you mean english?"),
        ("train c.txt --corpus c.txt", "given twice"),
        ("train --config runs/a", "is a folder"),
        ("train --config c.yaml", "Did you mean dim?"),
        ("similar runs word", "such as runs/a"),
        ("evaluate runs/a runs/a", "is a folder, not a test set"),
        ("export runs/a --output c.txt/x.bin", "c.txt is a file"),
        ("categorize d.csv", "2 of these, in the order of text,categories: text, label"),
        ("categorize d.csv --column label,text", "set column to text,label"),
    ],
)
def test_a_mistake_gets_its_remedy(paddle, w2v_command, command, advice):
    done = w2v_command(*command.split())
    assert done.returncode == 1 and advice in done.stderr.splitlines()[-1]


def test_a_cache_that_cannot_be_made_names_its_variable(w2v_command, monkeypatch):
    monkeypatch.setenv("W2V_CACHE", "c.txt/cache")
    assert "Set W2V_CACHE" in w2v_command("train", "c.txt").stderr


def test_training_shows_the_words_that_it_read(w2v_command):
    shown = w2v_command("train", "c.txt", "--epochs", 1, "--no-visualdl").stderr
    assert f"Most frequent: {w2v.load('runs/c').words[0]}, " in shown


@pytest.mark.parametrize("name", ["v.npz", "v.bin", "v.txt.gz", "v.vec"])
def test_an_export_takes_its_format_from_its_name(w2v_command, name):
    assert w2v_command("export", "runs/a", "--output", name).stdout.split() == [name]
    assert w2v.load(name).words == w2v.load("runs/a").words
