import json
from pathlib import Path

import pytest


def test_the_figures(w2v_command):
    Path("a.txt").write_text("The cat sat.\n" * 5 + "The end\n")
    found = json.loads(
        w2v_command("inspect", "a.txt", "--sample=0.01", "--sample-rule=paper", "--json").stdout
    )
    assert (found["tokens"], found["vocabulary"], found["dropped_tokens"], found["sentences"]) == (
        17,
        3,
        1,
        6,
    )
    assert found["most_frequent"][0] == {
        "word": "the",
        "count": 6,
        "kept_share": pytest.approx((0.16 / 6) ** 0.5),
    }
    assert found["subsampled_share"] == pytest.approx(1 - 0.4 * (6**0.5 + 2 * 5**0.5) / 16)


def test_tokens_cannot_steer_the_terminal(w2v_command):
    Path("a.txt").write_text("\x1b[2J cat\n" * 5)
    printed = w2v_command("inspect", "a.txt", "--tokenizer", "whitespace").stdout
    assert "\\x1b[2J | cat" in printed
    assert "\x1b" not in printed


def test_a_missing_corpus_is_one_line(w2v_command):
    result = w2v_command("inspect", "absent.txt")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "There is no corpus absent.txt" in result.stderr
