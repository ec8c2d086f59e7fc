import json
import subprocess
import sys

import numpy as np
import pytest
from made_vectors import in_gensim, random_vectors

from w2v_paddle import InputError, Vectors
from w2v_paddle.saved.runs import Trained
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.vocabulary import Vocabulary, trace_dropped
from w2v_paddle.vectors import search
from w2v_paddle.vectors.compare import compare
from w2v_paddle.vectors.evaluation import Analogies, RatedPairs
from w2v_paddle.vectors.senses import senses

VECTORS = random_vectors()
GENSIM = in_gensim(VECTORS)


def assert_same_answers(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-5)


@pytest.mark.filterwarnings("ignore:Call to deprecated")  # within gensim
def test_queries_answer_as_gensim_does():
    vector = VECTORS["w1"] - VECTORS["w2"]
    assert_same_answers(VECTORS.most_similar("w7"), GENSIM.most_similar("w7"))
    assert_same_answers(VECTORS.most_similar(vector), GENSIM.similar_by_vector(vector))
    assert_same_answers(VECTORS.most_similar(vector.tolist()), GENSIM.similar_by_vector(vector))
    assert_same_answers(VECTORS.most_similar("w99", top=50), GENSIM.most_similar("w99", restrict_vocab=50))
    assert_same_answers(VECTORS.analogy("w1", "w2", "w3"), GENSIM.most_similar(["w2", "w3"], ["w1"]))
    assert_same_answers(
        VECTORS.analogy("w1", "w2", "w3", method="mul"), GENSIM.most_similar_cosmul(["w2", "w3"], ["w1"])
    )
    assert VECTORS.similarity("w1", "w2") == pytest.approx(GENSIM.similarity("w1", "w2"), abs=1e-6)
    assert VECTORS.odd_one_out(VECTORS.words[:6]) == GENSIM.doesnt_match(VECTORS.words[:6])


@pytest.mark.parametrize("k", [1, 10, 1000])
def test_many_queries_equal_one_at_a_time_across_blocks(k, monkeypatch):
    monkeypatch.setattr(search, "_SCORES_IN_A_BLOCK", 400)
    monkeypatch.setattr(search, "_QUERIES_AT_ONCE", 16)
    queries = [*VECTORS.words[:40], ["w1", "w2"], VECTORS["w5"]]
    for query, found in zip(queries, VECTORS.most_similar_each(queries, k), strict=True):
        assert_same_answers(found, VECTORS.most_similar(query, k))


@pytest.mark.parametrize("k", [1, 7, 500])
def test_ties_go_to_the_earlier_row(k, monkeypatch):
    monkeypatch.setattr(search, "_SCORES_IN_A_BLOCK", 400)
    rows = np.random.default_rng(0).integers(-2, 3, (300, 3)).astype(np.float32)
    expected = np.argsort(-(rows[:9] @ rows.T), kind="stable")[:, :k]
    np.testing.assert_array_equal(search.nearest(rows, np.ones(300, np.float32), rows[:9], k)[0], expected)
    np.testing.assert_array_equal(search.highest(rows @ rows[0], k), expected[0])


def test_answers_can_be_held_to_a_set():
    chosen = {"w3", "w250", "w7", "not a word"}
    expected = [pair for pair in VECTORS.most_similar("w7", 300) if pair[0] in chosen]
    assert_same_answers(VECTORS.most_similar("w7", among=chosen), expected)
    assert {word for word, _ in VECTORS.analogy("w7", "w1", "w2", method="mul", among=chosen)} == {
        "w3",
        "w250",
    }


def test_zero_rows_and_ties_give_no_nan():
    vectors = Vectors("abcd", [[1, 0], [0, 0], [1, 0], [1, 0]])
    assert vectors.most_similar_each(["a", "c"]) == [
        [("c", 1), ("d", 1), ("b", 0)],
        [("a", 1), ("d", 1), ("b", 0)],
    ]


def test_the_exact_spelling_wins_over_the_tokenizers():
    vectors = random_vectors(["us", "US", "china"])
    assert [vectors.row(word) for word in ("us", "US", "Us", "China", "japan")] == [0, 1, 0, 2, None]
    assert "china" not in dict(vectors.most_similar("CHINA"))


def test_integers_are_keys_and_never_rows():
    vectors = random_vectors([17, 4, 90])
    assert vectors.words == ["17", "4", "90"] and np.int64(17) in vectors and 0 not in vectors
    np.testing.assert_array_equal(vectors[[4, "4"]], vectors.matrix[[1, 1]])
    assert [word for word, _ in vectors.most_similar(np.array([17, 4]))] == ["90"]
    with pytest.raises(KeyError, match=r"^'0' is not among the 3 words"):
        vectors[0]


def test_an_unknown_word_names_close_spellings_and_why_it_was_dropped():
    words = ["computer", "china"]
    vocabulary = Vocabulary(words, np.array([9, 8]), trace_dropped([b"compute", b"cut"], np.array([3, 7])))
    vectors = random_vectors(words, trained=Trained(vocabulary, {"min_count": 5}, {}, []))
    with pytest.raises(InputError, match=r"was 3, .* Lower min_count from 5 .* spellings: 'computer'\.$"):
        vectors.most_similar("Compute")
    with pytest.raises(InputError, match="Raise max_vocab"):
        vectors["cut"]


def test_with_subwords_an_unseen_word_works_in_every_query():
    words = ["walking", "talking", "stone", "river"]
    subwords = Subwords.of(words, 3, 5)
    ngrams = random_vectors(subwords.buckets.size, 64).matrix
    rows = [ngrams[subwords.rows([word])[1]].mean(axis=0) for word in words]
    vectors = Vectors(words, rows, subwords=subwords, ngram_matrix=ngrams)
    assert "stones" not in vectors and vectors.most_similar("Stones")[0][0] == "stone"
    assert vectors.similarity("rivers", "river") > 0.7
    assert vectors.odd_one_out(["walkin", "talkin", "rivers"]) == "rivers"
    assert vectors.analogy("walkin", "walking", "ston", method="mul")[0][0] == "stone"
    with pytest.raises(KeyError, match="'qqq' is not among"):
        vectors["qqq"]


def test_rows_cannot_be_changed_behind_the_cached_lengths():
    VECTORS["w0"][:] = 0
    assert VECTORS.matrix[0].all()
    with pytest.raises(ValueError, match="read-only"):
        VECTORS.matrix[0] = 0


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: VECTORS.most_similar("w1", 0), "k must be a whole number of at least 1"),
        (lambda: VECTORS.most_similar("w1", top=-5), "top must be"),
        (lambda: VECTORS.most_similar(np.ones(3)), "12 finite numbers"),
        (lambda: VECTORS.most_similar(np.full(12, np.nan)), "12 finite numbers"),
        (lambda: VECTORS.most_similar("w1", negative="w1"), "zero vector"),
        (lambda: VECTORS.most_similar([]), "zero vector"),
        (lambda: VECTORS.most_similar("w1", among=["x"]), "None of the words"),
        (lambda: VECTORS.analogy("w1", "w2", "w3", method="x"), "add or mul"),
        (lambda: VECTORS.odd_one_out(["w1", "w2"]), "at least three"),
        (lambda: Vectors(["a"], np.ones((2, 2))), "1 words and a matrix of shape"),
        (lambda: Vectors("ab", [[1], [np.nan]]).most_similar("a"), "NaN"),
        (lambda: Vectors("ab", [[1], [np.inf]]).most_similar("a"), "infinity"),
        (lambda: compare(VECTORS, random_vectors(["w1", "x"])), "Only 1 shared words"),
        (lambda: senses(random_vectors(3), "w1"), "too few"),
    ],
)
def test_bad_queries_are_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_compare_finds_the_words_that_were_moved_in_a_rotated_space():
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(16, 16)))[0][:12]
    matrix = VECTORS.matrix @ rotation
    matrix[[5, 77]] *= -1
    found = compare(VECTORS, Vectors(VECTORS.words[::-1], matrix[::-1]), 3)
    assert {move.word for move in found.moved[:2]} == {"w5", "w77"}
    assert found.shared == 300 and found.moved[1].cosine < -0.9 and found.moved[2].cosine > 0.98


def test_senses_recovers_two_topics_merged_on_purpose():
    random = np.random.default_rng(0)
    topics = random.normal(size=(20, 100))
    rows = np.repeat(topics, 30, axis=0) + random.normal(size=(600, 100)) / 2
    words = [f"{row // 30}-{row}" for row in range(600)]
    vectors = Vectors([*words, "merged"], np.vstack([rows, 0.6 * topics[3] + 0.4 * topics[11]]))
    found = senses(vectors, "merged")
    assert [{word.partition("-")[0] for word in sense.neighbours} for sense in found] == [{"3"}, {"11"}]
    assert found[0].weight == pytest.approx(0.6, abs=0.07)
    assert len(senses(vectors, "5-160")) == 1 and len(senses(vectors, "merged", count=1)) == 1


def test_the_commands_print_what_python_returns(w2v_command):
    VECTORS.save("run")

    def answer(command, *arguments):
        return json.loads(w2v_command(command, "run", *arguments, "--json").stdout)

    assert_same_answers(answer("similar", "w1", "w2", "-k", 3)["w2"], VECTORS.most_similar("w2", 3))
    analogy = VECTORS.analogy("w1", "w2", "w3")
    assert_same_answers(answer("similar", "w2", "w3", "--minus", "w1")["w2 + w3 - w1"], analogy)
    assert_same_answers(answer("analogy", "w1", "w2", "w3"), analogy)
    assert answer("similarity", "w1", "w2") == VECTORS.similarity("w1", "w2")
    assert answer("odd", "w1", "w2", "w3") == VECTORS.odd_one_out(["w1", "w2", "w3"])
    assert answer("senses", "w1")["w1"][0]["neighbours"] == senses(VECTORS, "w1")[0].neighbours
    assert answer("compare", "run")["mean_cosine"] == pytest.approx(1)
    assert "mean cosine of 1.000" in w2v_command("compare", "run", "run").stdout
    failed = w2v_command("similar", "run", "nothing")
    assert (failed.returncode, failed.stderr) == (1, "error: 'nothing' is not among the 300 words.\n")


def test_tokens_stay_text_on_a_terminal(w2v_command):
    Vectors(["a", "[red]", "\x1b[2J", "中国"], [[1, 0], [1, 0], [1, 1], [0, 1]]).save("run")
    lines = w2v_command("similar", "run", "a").stdout.splitlines()
    assert lines == ["a", "  [red]    1.000", "  \\x1b[2J  0.707", "  中国     0.000"]


def test_results_read_well_and_tokens_stay_text_in_a_notebook():
    vectors = random_vectors([f"<i>{row}\ud800" for row in range(50)])
    words = vectors.words
    tests = Analogies("set", {"<i>": [tuple(words[:4])]}), RatedPairs("set", [tuple(words[:2])], [1])
    moves, score = compare(vectors, vectors, 2), tests[0].score(vectors)
    for result in vectors, moves, score:
        html = result._repr_html_().encode()
        assert b"&lt;i&gt;" in html and b"<i>" not in html
    for result in *tests, moves, moves.moved[0], score, tests[1].score(vectors), senses(vectors, words[0])[0]:
        assert repr(result).startswith(f"{type(result).__name__}(") and len(repr(result).encode()) < 250


def test_a_query_imports_nothing_heavy():
    VECTORS.save("run")
    script = (
        "import sys; from w2v_paddle import cli; cli.run_command(['similar', 'run', 'w1', '-k', '1']);"
        "print({'paddle', 'numba', 'pyarrow', 'scipy', 'matplotlib', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("\nset()\n")
