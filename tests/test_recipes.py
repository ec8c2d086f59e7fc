"""The configs and the notebook that come with the project."""

import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from planted import WORDS, purity, topic_sentences

import w2v_paddle as w2v
from w2v_paddle.config import configure
from w2v_paddle.vectors.evaluation import read_test_set

ROOT = Path(__file__).parents[1]


def test_the_quickstart_finds_sensible_neighbours():
    subprocess.run(
        [sys.executable, ROOT / "train.py", "--config", ROOT / "configs/quickstart.yaml"], check=True
    )
    subprocess.run(
        [sys.executable, ROOT / "export.py", "runs/quickstart", "--format", "tsv", "--output", "x"],
        check=True,
    )
    vectors = w2v.load("x_embds.tsv")
    assert "sunday" in dict(vectors.most_similar("monday"))
    assert any(word.startswith("sock") for word, _ in vectors.most_similar("socket"))


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_every_config_finds_planted_topics(paddle, config):
    """Sixty words would not survive the subsampling of prose, nor fill an SVD."""
    recipe = configure(config)
    epochs = {"glove": 30, "sampled_softmax": 10}.get(config.stem, 2)
    smaller = {"dim": 6} if recipe.model == "svd" else {"epochs": epochs}
    corpus = topic_sentences(4000, strays=0.2 if recipe.model == "glove" else 0)
    assert purity(w2v.train(corpus, config=config, sample=0, visualdl=False, **smaller)) > 0.9


@pytest.fixture
def served(tmp_path):
    (tmp_path / "topics.txt").write_text("\n".join(topic_sentences()))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/topics.txt"
        server.shutdown()


def test_the_notebook_runs_top_to_bottom(paddle, served, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "notebooks/skipgram.ipynb", 4)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    parameters.source += f"\nCORPUS, PROBES, ANALOGY, PLAIN_STEPS = {served!r}, {WORDS[:2]}, {WORDS[:3]}, 20"
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert purity(w2v.load("runs/skipgram/vectors_embds.tsv")) > 0.95
    assert list(tmp_path.glob("runs/skipgram/run-1/logs/*"))


def test_the_classic_sampled_softmax_learns_on_wikipedia(real_data, paddle):
    corpus, config = real_data / "corpora/wiki17m.txt.bz2", ROOT / "configs/sampled_softmax.yaml"
    first, last = w2v.train(corpus, config=config, corpus_size="tiny").trained.history
    assert last["loss"] < first["loss"]


def test_default_accuracy_on_wikipedia(real_data, fused):
    vectors = w2v.train(real_data / "corpora/wiki17m.txt.bz2", **fused)
    assert read_test_set(real_data / "eval/questions-words.txt").score(vectors, top=30_000).value >= 0.43
    assert read_test_set(real_data / "eval/wordsim353.tsv").score(vectors).value >= 0.66
