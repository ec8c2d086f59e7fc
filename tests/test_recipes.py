"""The configs that come with the project, and the recipes for gensim's users."""

import re
import subprocess
import sys
from inspect import signature
from pathlib import Path

import pytest
from planted import purity, topic_sentences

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


def test_every_name_in_gensim_is_on_the_page_for_its_users():
    models = pytest.importorskip("gensim.models")
    trainers = models.Word2Vec, models.FastText, models.Doc2Vec
    arguments = {name for trainer in trainers for name in signature(trainer).parameters} - {"kwargs"}
    methods = {name for name in dir(models.KeyedVectors) if not name.startswith("_")}
    named = set(re.findall(r"`(\w+)", (ROOT / "docs/migrating.md").read_text()))
    assert (arguments | methods) - named == set()


def test_the_classic_sampled_softmax_learns_on_wikipedia(real_data, paddle):
    corpus, config = real_data / "corpora/wiki17m.txt.bz2", ROOT / "configs/sampled_softmax.yaml"
    first, last = w2v.train(corpus, config=config, corpus_size="tiny").trained.history
    assert last["loss"] < first["loss"]


def test_default_accuracy_on_wikipedia(real_data, fused):
    vectors = w2v.train(real_data / "corpora/wiki17m.txt.bz2", **fused)
    assert read_test_set(real_data / "eval/questions-words.txt").score(vectors, top=30_000).value >= 0.43
    assert read_test_set(real_data / "eval/wordsim353.tsv").score(vectors).value >= 0.66
