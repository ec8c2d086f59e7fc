import numpy as np
import pytest
from planted import WORDS, train
from scipy import special

from w2v_paddle import InputError
from w2v_paddle.data.huffman import huffman_paths
from w2v_paddle.text.subwords import FASTTEXT_BUCKETS, Subwords, hash_ngrams

paddle = pytest.importorskip("paddle")
from w2v_paddle.models import CBOW, SkipGram, WordModel  # noqa: E402

CONTEXT, BEFORE, CENTRE = np.array([[1, 2], [3, 4], [5, 1]]), np.array([1, 0, 2]), np.array([[0], [7], [3]])


def window_loss(layer, *arrays):
    return layer.window_loss(*map(paddle.to_tensor, arrays)).item()


@pytest.mark.parametrize("shape", [(3,), (3, 1)])
def test_forward_is_the_sigmoid_and_the_mean_cross_entropy(shape):
    layer = SkipGram(10, 8, init_scale=1)
    target, context, label = np.array([1, 2, 2]), np.array([4, 4, 9]), np.array([1, 0, 1])
    pred, loss = layer(*(paddle.to_tensor(part.reshape(shape)) for part in (target, context, label)))
    chance = special.expit(
        (layer.embedding.weight.numpy()[target] * layer.embedding_out.weight.numpy()[context]).sum(1)
    )
    np.testing.assert_allclose(pred.numpy(), chance, rtol=1e-5)
    assert loss.item() == pytest.approx(-np.log(np.where(label, chance, 1 - chance)).mean(), rel=1e-5)


def test_tables_start_within_init_scale():
    for table in SkipGram(100, 20).parameters():
        assert table.shape == [100, 20] and 0.09 < table.abs().max().item() <= 0.1


@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_leaf_probabilities_sum_to_one(kind):
    layer, paths = kind(20, 4, 1, loss="hierarchical"), huffman_paths(1 / np.arange(1, 21))
    context = CONTEXT[:1, : 2 if kind is CBOW else 1]
    leaves = zip(paths.nodes[:, None].astype(np.int64), paths.signs[:, None].astype(np.float32), strict=True)
    assert sum(np.exp(-window_loss(layer, context, BEFORE[:1], *leaf)) for leaf in leaves) == pytest.approx(
        1, rel=1e-5
    )


def test_softmax_equals_scipys():
    layer = CBOW(8, 4, 1, loss="softmax")
    logits = layer.embedding.weight.numpy()[CONTEXT].mean(axis=1) @ layer.embedding_out.weight.numpy().T
    expected = -np.take_along_axis(special.log_softmax(logits, axis=1), CENTRE, 1).mean()
    assert window_loss(layer, CONTEXT, BEFORE, CENTRE, CENTRE) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_sampled_softmax_approaches_the_exact_one(kind):
    paddle.seed(0)
    exact, sampled, random = (
        kind(30, 4, 1, loss="softmax"),
        kind(30, 4, loss="sampled_softmax"),
        np.random.default_rng(0),
    )
    for name in ("embedding", "embedding_out"):
        getattr(sampled, name).set_state_dict(getattr(exact, name).state_dict())
    shares = np.arange(1, 31, dtype=np.float32) / 465
    goal = window_loss(exact, CONTEXT, BEFORE, CENTRE, CENTRE)

    def error(samples):
        draws = random.choice(30, (10, samples), p=shares)
        return np.mean(
            [abs(window_loss(sampled, CONTEXT, BEFORE, CENTRE, CENTRE, n, shares[n]) - goal) for n in draws]
        )

    assert error(4) > error(100) > error(20_000) < 0.02


@pytest.mark.parametrize("lengths", [(3, 6), (1, 2)])
def test_ngrams_hash_as_in_gensims_fasttext(lengths):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    words = ["a", "where", "héllo", "中文词", "🙂x"]
    owners, hashes = hash_ngrams(words, *lengths)
    for index, word in enumerate(words):
        expected = fasttext.ft_ngram_hashes(word, *lengths, FASTTEXT_BUCKETS)
        assert sorted(hashes[owners == index] % FASTTEXT_BUCKETS) == sorted(expected)


def test_only_ngrams_that_occur_get_rows():
    assert Subwords.of(["ab", "abc"], 3, 3).bags(["ab", "abc"]).table_rows == 2 + len(
        ["<ab", "ab>", "abc", "bc>"]
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "cbow", "subwords": True, "position_weights": True},
        {"loss": "sampled_softmax", "epochs": 1},
    ],
    ids=str,
)
def test_a_run_becomes_its_layer(settings):
    vectors = train(output="run", **settings)
    layer = WordModel.from_run("run")
    assert layer.name == settings.get("model", "skipgram")
    np.testing.assert_allclose(layer.encode(paddle.arange(len(WORDS))).numpy(), vectors.matrix, atol=1e-6)
    np.testing.assert_array_equal(
        layer.embedding_out.weight.numpy(), vectors.trained.weights["embedding_out.weight"]
    )


def test_a_run_of_another_model_is_refused():
    with pytest.raises(InputError, match="not a run of SkipGram"):
        SkipGram.from_run(train(model="cbow"))
