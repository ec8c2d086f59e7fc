import numpy as np
import pytest
from planted import TOPIC_OF, WORDS, job_for, purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle.data import CHUNK, order
from w2v_paddle.data.batches import windows_of
from w2v_paddle.vectors.search import unit


def topics_of(texts):
    return np.array([TOPIC_OF[text.split()[0]] for text in texts])


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("doc_model", ["dbow", "dm"])
def test_a_new_text_lands_among_the_documents_of_its_topic(backend, doc_model, loss):
    # With "and" between the words, only the document can tell DM what comes next.
    texts, new = ([text.replace(" ", " and ") for text in topic_sentences(300, seed)] for seed in (0, 1))
    settings = {"doc_model": doc_model, "loss": loss, "window": 1, "epochs": 20, "sample": 0}
    train(texts, model="doc2vec", **backend, **settings, output="run")
    vectors = w2v.load("run")
    documents = vectors.trained.weights["embedding.weight"][len(vectors) :]
    nearest = (vectors.embed(new) @ unit(documents).T).argmax(axis=1)
    assert len(documents) == 300
    assert np.mean(topics_of(texts)[nearest] == topics_of(new)) > 0.8  # a sixth by chance


@pytest.mark.parametrize("doc_model", ["dbow", "dm"])
def test_words_are_trained_too(backend, doc_model):
    assert purity(train(model="doc2vec", doc_model=doc_model, **backend, epochs=10)) > 0.95


def test_every_window_gets_its_own_document(monkeypatch):
    monkeypatch.setattr(order, "SHARD", 2 * CHUNK)
    monkeypatch.setattr(order, "MARGIN", 10)
    sizes = [*np.random.default_rng(0).integers(1, 9, 300), 700, 2]
    job = job_for([[number] * size for number, size in enumerate(sizes)], model="doc2vec")
    words, seen = np.array(job.corpus.vocabulary.words, int), 0
    for leg in order.Order(job.items, 1).legs(0, 1):
        windows = windows_of(job.stream, leg)
        np.testing.assert_array_equal(windows.context.max(axis=1) - len(words), words[windows.outputs[:, 0]])
        seen += len(windows.context)
    assert seen == sum(sizes)


@pytest.mark.parametrize("doc_model", ["dbow", "dm"])
def test_an_inferred_vector_depends_on_its_text_alone(doc_model):
    vectors, texts = (
        train(model="doc2vec", doc_model=doc_model),
        [*topic_sentences(200), " ".join(WORDS * 9), "unknown"],
    )
    rows = vectors.embed(texts)
    np.testing.assert_array_equal(vectors.embed(texts[::-1])[::-1], rows)
    np.testing.assert_array_equal(vectors.embed([texts[5].split()]), rows[5:6])
    assert rows[-2].any() and not rows[-1].any()


def test_a_run_becomes_its_layer(paddle):
    from w2v_paddle.models import Doc2Vec

    assert Doc2Vec.from_run(train(model="doc2vec", doc_model="dm")).embedding.weight.shape == [60 + 1500, 16]


def test_other_runs_cannot_infer():
    with pytest.raises(w2v.InputError, match="needs a run of model: doc2vec"):
        train().embed(["a"], "infer")
