"""Models that earlier releases saved still open, and give the answers that they gave then."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import w2v_paddle as w2v
from w2v_paddle.text.texts import cut

SAVED = Path(__file__).parent / "fixtures/version-1"
pytestmark = pytest.mark.parametrize("kind", ["duplicates", "categories"])


def recorded(kind):
    return json.loads((SAVED / f"{kind}.json").read_text())


def test_the_answers_are_the_same(kind):
    then = recorded(kind)
    assert w2v.load_model(SAVED / kind).predict(then["rows"]) == [
        pytest.approx(answer, rel=1e-3) if "score" in answer else answer for answer in then["answers"]
    ]


def test_the_logits_are_the_same(kind):
    """Answers hide a small change: a ranking has no numbers, and a score near 1 hardly moves."""
    then, model = recorded(kind), w2v.load_model(SAVED / kind)
    logits = model.head.logits(model.encoder(cut(np.ravel(then["rows"]), model.encoder.vectors.tokenizer)))
    np.testing.assert_allclose(logits, then["logits"], rtol=1e-4, atol=1e-3)


def test_answers_need_no_slow_import(kind):
    script = f"""
import sys, w2v_paddle
w2v_paddle.load_model({str(SAVED / kind)!r}).predict({recorded(kind)["rows"]!r})
assert not {{"paddle", "numba", "sklearn", "matplotlib"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
