import numpy as np
import pytest
from planted import purity, topic_sentences, train

import w2v_paddle as w2v
from w2v_paddle import InputError

paddle = pytest.importorskip("paddle")
from w2v_paddle.models import CBOW, SkipGram  # noqa: E402


class Tied(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.embedding = paddle.nn.Embedding(60, 16, sparse=True)
        self.offset = self.create_parameter([1], is_bias=True)

    def forward(self, target, context, label):
        logits = (self.embedding(target) * self.embedding(context)).sum(axis=1) + self.offset
        return logits.sigmoid(), paddle.nn.functional.binary_cross_entropy_with_logits(logits, label)


@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_a_layer_is_trained_in_place(backend, kind):
    corpus = w2v.read_corpus(topic_sentences())
    layer = kind(len(corpus.vocabulary), 16)
    vectors = train(corpus, layer=layer, **backend)
    assert purity(vectors) > 0.95 and not layer.sparse
    for name, tensor in layer.state_dict().items():
        np.testing.assert_array_equal(tensor.numpy(), vectors.trained.weights[name])


def test_training_starts_from_the_layers_weights(backend):
    layer = SkipGram(60, 16)
    before = layer.embedding.weight.numpy()
    np.testing.assert_allclose(train(layer=layer, **backend, lr=1e-9, epochs=1).matrix, before, atol=1e-5)


def test_a_layer_with_its_own_forward_goes_to_the_paddle_engine():
    layer = Tied()
    train(layer=layer, optimizer="adam", output="run")
    saved = w2v.load("run")
    assert purity(saved) > 0.95 and saved.trained.settings["engine"] == "paddle"
    assert saved.trained.weights["offset"] == layer.offset.item() != 0


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (Tied, {"engine": "fused"}, "cannot run a Layer with its own forward"),
        (lambda: SkipGram(50, 16), {}, "has 50 rows, and this corpus needs 60"),
        (lambda: SkipGram(60, 8), {}, "dim is 16 here, but 8 in the Layer"),
        (lambda: SkipGram(60, 16), {"init_scale": 1}, "init_scale has no effect on a Layer"),
        (lambda: paddle.nn.Linear(2, 2), {}, "has no `embedding`"),
        (lambda: SkipGram, {}, "must be a paddle.nn.Layer"),
    ],
)
def test_a_layer_that_does_not_fit_is_refused(make, settings, message):
    with pytest.raises(InputError, match=message):
        train(layer=make(), **settings)
