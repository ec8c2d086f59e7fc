"""Co-occurrence counts, and the vectors that SVD and GloVe make of them."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from planted import job_for, purity, topic_sentences, train
from scipy.sparse import vstack

import w2v_paddle as w2v
from w2v_paddle import InputError
from w2v_paddle.data import cooccurrence
from w2v_paddle.engines.svd import weighted_blocks

WEIGHT_AT = {
    "flat": lambda d, window: 1,
    "ramp": lambda d, window: window + 1 - d,
    "harmonic": lambda d, window: 1 / d,
}


def random_sentences(seed):
    random = np.random.default_rng(seed)
    return [random.zipf(1.4, size) % 80 for size in [*random.integers(1, 40, 200), 2000]]


@pytest.fixture
def spilling(monkeypatch):
    """With `memory: 1`, a segment is one chunk and a block is a few rows."""
    monkeypatch.setattr(cooccurrence, "BYTES_A_TOKEN", 3000)
    monkeypatch.setattr(cooccurrence, "MOST_CELLS", 300)


@pytest.mark.parametrize("memory", [1, 400], ids=["spilled", "in_memory"])
@pytest.mark.parametrize(("shape", "window"), [("flat", 1), ("ramp", 4), ("harmonic", 15), ("flat", 100)])
def test_counts_equal_a_double_loop(spilling, shape, window, memory):
    sentences = random_sentences(window)
    matrix, words = w2v.cooccurrence(sentences, min_count=1, window=window, window_shape=shape, memory=memory)
    expected = np.zeros((80, 80))
    for sentence in sentences:
        for distance in range(1, window + 1):
            np.add.at(
                expected, (sentence[:-distance], sentence[distance:]), WEIGHT_AT[shape](distance, window)
            )
    ids = list(map(int, words))
    np.testing.assert_allclose(matrix.toarray(), (expected + expected.T)[np.ix_(ids, ids)], rtol=1e-6)
    assert matrix.has_canonical_format and not list(Path(os.environ["W2V_CACHE"]).glob("scratch/*"))


def test_subsampled_counts_do_not_depend_on_spilling(spilling):
    whole, spilled = (w2v.cooccurrence(random_sentences(0), sample=1e-3, memory=size)[0] for size in (400, 1))
    assert (whole != spilled).nnz == 0 == (whole != whole.T).nnz
    assert whole.sum() < w2v.cooccurrence(random_sentences(0))[0].sum() / 2


def dense_ppmi(x):
    contexts = x.sum(axis=0) ** 0.6 / (x.sum(axis=0) ** 0.6).sum()
    return np.log(np.maximum(x / x.sum(axis=1, keepdims=True) / contexts / 2, 1))


def dense_coals(x):
    total, r, c = x.sum(), x.sum(axis=1, keepdims=True), x.sum(axis=0)
    return np.sqrt(np.maximum((total * x - r * c) / np.sqrt(r * (total - r) * c * (total - c)), 0))


@pytest.mark.parametrize(
    ("settings", "formula"),
    [
        ({"weighting": "counts"}, lambda x: np.minimum(x, 100)),
        ({"weighting": "log"}, np.log1p),
        ({"weighting": "ppmi", "smoothing": 0.6, "shift": 2}, dense_ppmi),
        ({"weighting": "coals"}, dense_coals),
    ],
)
def test_weights_and_singular_values_equal_numpys(spilling, settings, formula):
    counting = {"min_count": 1, "sample": 0, "window": 4, "window_shape": "ramp"}
    expected = formula(w2v.cooccurrence(random_sentences(0), **counting)[0].toarray().astype(float))
    settings = {
        "model": "svd",
        "dim": 10,
        "singular_power": 1,
        "add_outputs": False,
        "threads": 2,
        **counting,
        **settings,
    }
    weighted = vstack(list(weighted_blocks(job_for(random_sentences(0), **settings))))
    np.testing.assert_allclose(weighted.toarray(), expected, atol=1e-4)

    vectors, (left, values, _) = w2v.train(random_sentences(0), **settings), np.linalg.svd(expected)
    np.testing.assert_allclose(vectors.trained.weights["singular_values"], values[:10], rtol=1e-3)
    np.testing.assert_allclose(
        np.abs(vectors.matrix[:, 0]), np.abs(left[:, 0]) * values[0], atol=values[0] * 1e-3
    )


@pytest.mark.parametrize("weighting", ["ppmi", "coals", "log", "counts"])
def test_svd_finds_planted_topics(weighting):
    w2v.train(topic_sentences(), model="svd", dim=6, weighting=weighting, output="run", visualdl=False)
    assert purity(w2v.load("run")) == 1


def test_glove_finds_planted_topics(backend):
    # GloVe never sees a zero count, so topics must share some words for it to tell them apart.
    vectors = train(topic_sentences(strays=0.2), model="glove", **backend, epochs=30)
    losses, weights = [row["loss"] for row in vectors.trained.history], vectors.trained.weights
    assert purity(vectors) > 0.95 and losses[-1] < losses[0] / 10
    np.testing.assert_array_equal(
        vectors.matrix, weights["embedding.weight"] + weights["embedding_out.weight"]
    )


def test_both_engines_take_glove_to_about_the_same_loss(paddle):
    corpus = random_sentences(0)
    fused, autograd = (train(corpus, model="glove", epochs=10, **more) for more in ({}, {"batch_size": 16}))
    assert fused.trained.history[-1]["loss"] == pytest.approx(autograd.trained.history[-1]["loss"], rel=0.25)


def test_a_glove_layer_is_trained_in_place_and_comes_back_from_its_run(backend, paddle):
    from w2v_paddle.models import GloVe

    layer = GloVe(60, 16, x_max=20)
    assert train(layer=layer, **backend, output="run").trained.settings["window"] == 15
    again = GloVe.from_run("run")
    assert again.x_max == 20 and (again.bias_out.weight == layer.bias_out.weight).all()


def test_glove_can_diverge(fused):
    with pytest.raises(InputError, match=r"diverged in epoch 1: .*Lower lr"):
        train(model="glove", **fused, lr=50)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "svd", "dim": 60}, "dim is 60, and the SVD of 60 words has 59 at most. Lower dim"),
        ({"model": "svd", "dim": 5, "shift": 1e9}, "Every weight of the matrix is zero"),
        ({"model": "svd", "epochs": 3}, "epochs has no effect with model: svd"),
        ({"model": "svd", "device": "gpu"}, "runs on the CPU only"),
        ({"model": "svd", "weighting": "log", "shift": 2}, "shift has no effect with weighting: log"),
        ({"model": "glove", "negatives": 5}, "negatives has no effect with model: glove"),
        ({"x_max": 10}, "x_max has no effect with model: skipgram"),
    ],
)
def test_what_cannot_be_done_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        w2v.train(topic_sentences(), **settings)


def test_a_full_disk_gets_one_line_and_leaves_nothing():
    corpus, limits = w2v.read_corpus(random_sentences(0)), resource.getrlimit(resource.RLIMIT_FSIZE)
    w2v.cooccurrence(corpus)  # compiles
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Could not write scratch data.*set W2V_CACHE"):
            w2v.train(corpus, model="glove")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(Path(os.environ["W2V_CACHE"]).glob("scratch/*"))
