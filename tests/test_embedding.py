import json
from dataclasses import replace

import numpy as np
import planted
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_vectors import in_gensim, random_vectors
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import w2v_paddle as w2v
from w2v_paddle.text.texts import cut
from w2v_paddle.text.tokenizer import Tokenizer

POOLED = ["sum", "mean", "tfidf", "sif"]
VECTORS = random_vectors(40)
TEXTS = [" ".join(f"w{word}" for word in row) for row in np.random.default_rng(0).zipf(1.5, (30, 9)) % 40]


def lists_of(texts):
    return [[texts.words[id] for id in ids] for ids in np.split(texts.ids, texts.starts[1:])[:-1]]


@given(
    st.lists(st.text("aB'é中 ,\n\r\t", max_size=12), max_size=5),
    st.sampled_from(["words", "whitespace", "delimiter", "characters"]),
    st.booleans(),
)
def test_texts_are_cut_as_the_tokenizer_cuts_each(texts, kind, phrases):
    tokenizer = Tokenizer(kind, stop_words=frozenset("é"), phrases=frozenset([("a", "b")] * phrases))
    assert lists_of(cut(texts, tokenizer)) == list(map(tokenizer, texts))


@given(st.lists(st.text("abc ", max_size=8), min_size=1, max_size=5))
def test_some_of_the_texts_are_as_if_cut_alone(texts):
    some = cut(["c b a", *texts], Tokenizer()).only(1 + np.arange(len(texts)))
    assert lists_of(some) == list(map(str.split, texts))
    assert some.words == list(dict.fromkeys(" ".join(texts).split()))


def test_mean_and_sum_agree_with_gensim():
    keyed = in_gensim(VECTORS)
    means = np.array([keyed.get_mean_vector(text.split(), pre_normalize=False) for text in TEXTS])
    rows = VECTORS.embed(f"{text.upper()},\nunknown!" for text in TEXTS)
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, means, atol=1e-5)
    np.testing.assert_allclose(VECTORS.embed(TEXTS, "sum"), 9 * means, atol=1e-5)


def test_fitted_tfidf_agrees_with_scikit_learn():
    weights = TfidfVectorizer(vocabulary=VECTORS.words, norm="l1").fit(TEXTS[:20]).transform(TEXTS[20:])
    rows = w2v.TextEmbedder(VECTORS, "tfidf").fit(TEXTS[:20]).transform(TEXTS[20:])
    np.testing.assert_allclose(rows, weights @ VECTORS.matrix, atol=1e-5)


def test_fitted_sif_follows_the_paper():
    counts = CountVectorizer(vocabulary=VECTORS.words).transform(TEXTS).toarray()
    weighted = counts * (1e-3 / (1e-3 + counts.sum(axis=0) / counts.sum())) @ VECTORS.matrix / 9
    common = TruncatedSVD(1, algorithm="arpack", random_state=0).fit(weighted).components_
    rows = w2v.TextEmbedder(VECTORS, "sif").fit_transform(iter(TEXTS))
    np.testing.assert_allclose(rows, weighted - weighted @ common.T @ common, atol=1e-5)


@pytest.mark.parametrize("method", POOLED)
def test_a_row_depends_on_its_text_alone(method):
    together = VECTORS.embed(TEXTS, method)
    np.testing.assert_array_equal([VECTORS.embed([text], method)[0] for text in TEXTS], together)
    np.testing.assert_array_equal(VECTORS.embed([text.split() for text in TEXTS], method), together)


@pytest.mark.parametrize("method", POOLED)
def test_texts_with_no_known_word_are_zero_and_counted(method, capsys):
    rows = VECTORS.embed(["", "w1", None, "nothing known", [], float("nan")], method)
    assert rows.any(axis=1).tolist() == [False, True, False, False, False, False]
    assert capsys.readouterr().err.count("5 of 6 texts have no known word") == 1
    assert VECTORS.embed([], method).shape == (0, VECTORS.dim)


def test_stop_words_and_phrases():
    vectors = random_vectors(["the", "cat", "new_york"])
    vectors.tokenizer = replace(vectors.tokenizer, phrases=frozenset([("new", "york")]))
    rows = vectors.embed(["The cat", ["New", "York"]], stop_words="english")
    np.testing.assert_array_equal(rows, vectors[["cat", "new_york"]])


def test_unseen_words_come_from_subwords():
    vectors, unseen = planted.train(subwords=True), planted.WORDS[0] + "s"
    np.testing.assert_allclose(vectors.embed([unseen])[0], vectors[unseen], atol=1e-6)


def test_a_doc2vec_run_infers():
    vectors, texts = planted.train(model="doc2vec"), planted.topic_sentences(3, seed=1)
    np.testing.assert_array_equal(vectors.embed(texts), vectors.embed(texts, "infer"))
    assert not np.allclose(vectors.embed(texts), vectors.embed(texts, "mean"))


@pytest.mark.parametrize(
    ("texts", "method", "message"),
    [
        ("one text", None, r"pass \[text\]"),
        ([b"w1"], None, "neither a text nor a list of tokens"),
        (["w1"], "max", "one of sum, mean, tfidf, sif, infer"),
        (["w1"], "infer", "needs a run of model: doc2vec"),
    ],
)
def test_refusals(texts, method, message):
    with pytest.raises(w2v.InputError, match=message):
        VECTORS.embed(texts, method)


def test_the_transformer_trains_inside_a_pipeline():
    texts = planted.topic_sentences(600)
    embedder = w2v.TextEmbedder(settings={"dim": 16, "epochs": 10, "threads": 1, "device": "cpu"})
    topics = [planted.TOPIC_OF[text.split()[0]] for text in texts]
    assert cross_val_score(make_pipeline(embedder, LogisticRegression()), texts, topics, cv=2).min() > 0.95


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("texts.txt", "w1 w2\r\n\r\nw3\r\n"),
        ("texts.csv", 'text\n"w1\nw2"\n""\nw3\n'),
        ("texts.csv", "id;Text\n1;w1 w2\n;\n3;w3\n"),
        ("no_suffix", "id,question\n1,w1 w2\n2,\n3,w3\n"),
        ("texts.jsonl", '{"text": "w1 w2"}\n{"text": null}\n{"text": "w3"}\n'),
    ],
)
def test_the_command_keeps_each_row_in_its_place(name, content, tmp_path, w2v_command):
    VECTORS.save("run")
    (tmp_path / name).write_bytes(content.encode())
    expected = VECTORS.embed(["w1 w2", "", "w3"])
    printed = w2v_command("embed", "run", name).stdout.splitlines()
    np.testing.assert_array_equal(np.loadtxt(printed, np.float32), expected)
    printed = w2v_command("embed", "run", name, "--json").stdout.splitlines()
    np.testing.assert_array_equal(list(map(json.loads, printed)), expected)
    w2v_command("embed", "run", name, "--output", "rows.npy")
    np.testing.assert_array_equal(np.load("rows.npy"), expected)
