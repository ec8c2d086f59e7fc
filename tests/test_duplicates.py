import csv
import json
import shutil
import signal
import threading
from pathlib import Path

import numpy as np
import planted
import pytest
from scipy.special import erf
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

import w2v_paddle as w2v
from w2v_paddle import errors
from w2v_paddle.tasks import candidates
from w2v_paddle.tasks.background import background
from w2v_paddle.tasks.head import gelu
from w2v_paddle.tasks.metrics import best_threshold, pair_scores
from w2v_paddle.tasks.pairs import Pairs, read_pairs
from w2v_paddle.tasks.table import Table
from w2v_paddle.tasks.threads import on_one_thread
from w2v_paddle.text import texts

pytestmark = pytest.mark.usefixtures("paddle")
HEADER = "question1,question2,is_duplicate\n"


def same_topic(first, second):
    return planted.TOPIC_OF[first.split()[0]] == planted.TOPIC_OF[second.split()[0]]


def topic_pairs(count=300):
    """Two questions are duplicates if they have the same topic."""
    sentences = planted.topic_sentences(2 * count, seed=3)
    return [(a, b, same_topic(a, b)) for a, b in zip(sentences[::2], sentences[1::2], strict=True)]


def write_rows(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="module")
def result(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("duplicates")
    run = planted.train().save(folder / "vectors")
    found = w2v.duplicates(topic_pairs(), vectors=run, output=folder / "out", device="cpu")
    shutil.rmtree(run.parent)
    return found


def test_every_method_is_reported_and_vectors_find_the_topics(result):
    methods = result.report["methods"]
    assert " ".join(methods) == "majority classic doc2vec sum mean tfidf sif overlap alignment head"
    assert methods["majority"]["auc"] == 0.5
    assert min(methods[name]["accuracy"] for name in ("mean", "sif", "alignment", "head")) > 0.95
    assert (result.folder / "thresholds.png").stat().st_size > 10_000


def test_the_saved_model_gives_the_reported_figures_without_its_vectors(result, w2v_command):
    _, test = read_pairs(Table(topic_pairs())).split(seed=1)
    write_rows("new.csv", [("question1", "question2"), *test.questions])
    printed = w2v_command("predict", result.folder.parent, "new.csv", "--json").stdout
    answers = list(map(json.loads, printed.splitlines()))
    assert answers == result.model.predict(test.questions.tolist())
    head = result.report["methods"]["head"]
    assert accuracy_score(test.labels, [answer["duplicate"] for answer in answers]) == head["accuracy"]
    assert roc_auc_score(test.labels, [answer["score"] for answer in answers]) == pytest.approx(head["auc"])


def test_a_score_depends_on_neither_order_nor_other_rows(result):
    pairs = [pair[:2] for pair in topic_pairs(5)]
    together = [
        answer["score"] for answer in result.model.predict([*pairs, ("", ""), ("?", "zz"), ("a", None)])
    ]
    alone = [result.model.predict([pair[::-1]])[0]["score"] for pair in pairs]
    np.testing.assert_allclose(together[:5], alone, atol=1e-4)
    assert together[5:] == [0, 0, 0]


def test_nothing_is_fitted_on_the_test_rows(monkeypatch):
    train, test = read_pairs(Table(topic_pairs(100))).split(seed=1)
    results = []
    for held in (test, Pairs(test.questions[::-1] + " unseen", ~test.labels)):
        monkeypatch.setattr(Pairs, "split", lambda *_, held=held: (train, held))
        results.append(w2v.duplicates(topic_pairs(100), output="out", device="cpu"))
    first, second = ([got["threshold"] for got in each.report["methods"].values()] for each in results)
    assert first == second
    assert [each.folder.name for each in results] == ["model-1", "model-2"]
    for name in ("head.safetensors", "words.json", "vectors/weights.safetensors"):
        assert (results[0].folder / name).read_bytes() == (results[1].folder / name).read_bytes()


@pytest.mark.parametrize("levels", [1, 4, 1000])
def test_the_metrics_agree_with_scikit_learn(levels):
    random = np.random.default_rng(0)
    labels = random.random(200) < 0.4
    scores = np.floor(levels * (random.random(200) + labels) / 2)
    threshold = best_threshold(labels, scores)
    assert pair_scores(labels, scores, threshold) == pytest.approx(
        {
            "accuracy": max(accuracy_score(labels, scores >= least) for least in (*scores, np.inf)),
            "f1": f1_score(labels, scores >= threshold),
            "auc": roc_auc_score(labels, scores),
            "threshold": threshold,
        }
    )


def test_answers_are_the_same_when_rows_are_taken_in_parts(result, monkeypatch):
    def answers():
        found = w2v.find_duplicates(planted.topic_sentences(30), model=result.model, threshold=0)
        cut = texts.cut(planted.topic_sentences(30), result.model.encoder.vectors.tokenizer)
        scores = result.model.scores(cut, result.model.encoder.over(cut.words))
        given = result.model.predict([pair[:2] for pair in topic_pairs(15)])
        return [*scores, *(answer["score"] for answer in [*found, *given])]

    whole = answers()
    monkeypatch.setattr(texts, "CHARACTERS_AT_ONCE", 1500)
    monkeypatch.setattr(texts, "TOKENS_AT_ONCE", 40)
    monkeypatch.setattr(candidates, "PAIRS_AT_ONCE", 4)
    np.testing.assert_allclose(answers(), whole, atol=1e-4)


def test_a_saved_head_has_the_activation_that_it_was_fitted_with():
    values = np.linspace(-50, 50, 100_001, dtype=np.float32)
    np.testing.assert_allclose(gelu(values), values * (1 + erf(values / np.sqrt(2))) / 2, atol=5e-6)


def test_ctrl_c_stops_the_work_in_the_background():
    begun, reached = threading.Event(), []

    def work():
        begun.set()
        reached.append(planted.train(epochs=5000))

    with pytest.raises(KeyboardInterrupt), background() as start:
        start(work)
        start(lambda: reached.append("the next"))
        begun.wait()
        raise KeyboardInterrupt
    assert not reached


def test_ctrl_c_waits_for_paddles_import(monkeypatch, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    imported = []

    def import_module(name):
        signal.raise_signal(signal.SIGINT)
        imported.append(name)

    monkeypatch.setattr(errors, "import_module", import_module)
    with pytest.raises(KeyboardInterrupt):
        errors.import_paddle()
    assert imported == ["paddle"]


def test_calls_that_overlap_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        before, first, second = threadpool_info(), on_one_thread(), on_one_thread()
        first.__enter__()
        second.__enter__()
        assert threadpool_info() != before
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert threadpool_info() == before


def test_learning_leaves_paddles_generator_alone(paddle, result):
    paddle.seed(5)
    expected = paddle.rand([3]).tolist()
    paddle.seed(5)
    w2v.duplicates(topic_pairs(60), vectors=result.model.encoder.vectors, device="cpu")
    assert paddle.rand([3]).tolist() == expected


def test_a_text_in_place_of_a_file_is_told_so(result, w2v_command):
    done = w2v_command("predict", result.folder, "Why is the sky blue?")
    assert (
        done.returncode == 1 and "no file 'Why is the sky blue?'. Texts are read from a file" in done.stderr
    )


def test_the_repr_gives_the_heads_figures(result):
    accuracy = f"{result.report['methods']['head']['accuracy']:.1%}"
    assert f"head: accuracy {accuracy}" in repr(result) and accuracy in result._repr_html_()


def test_no_question_is_on_both_sides():
    ends = np.random.default_rng(0).integers(1000, size=(300, 2))
    rows = [(f"Is it {a}?", f"is  it {b}", row % 2) for row, (a, b) in enumerate(ends)]
    sides = read_pairs(Table(rows)).split(seed=1)
    train, test = ({text.strip("?").split()[-1] for text in side.questions.ravel()} for side in sides)
    assert sum(map(len, sides)) == 300 and len(sides[1]) > 30
    assert not train & test


def test_a_file_as_a_spreadsheet_saves_it(capsys):
    text = "My pairs;;\r\nQuestion1;Question2;Is Duplicate\r\n"
    text += '"two\r\nlines";NA;TRUE\r\n;b;0,0\r\nc;d;1.0\r\n;;\r\n'
    Path("pairs.csv").write_bytes(text.encode("utf-16"))
    pairs = read_pairs(Table("pairs.csv"))
    assert pairs.questions.tolist() == [["two\r\nlines", "NA"], ["", "b"], ["c", "d"]]
    assert pairs.labels.tolist() == [True, False, True]
    assert "1 of 3 pairs have an empty question" in capsys.readouterr().err


def test_quoras_own_rows(real_data):
    import pandas as pd

    for name in ("quora_original_rows.tsv", "quora_empty_question.tsv"):
        expected = pd.read_csv(real_data / "pairs" / name, sep="\t", keep_default_na=False)
        pairs = read_pairs(Table(real_data / "pairs" / name))
        assert pairs.questions.tolist() == expected[["question1", "question2"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "question1,question2,label\na,b,1\n",
            "no column is_duplicate. Set column to 3 of these, in the order of question1,question2,",
        ),
        (HEADER + "a,b,1\nc,d,maybe\n", "Row 2 of pairs.csv has the label 'maybe'"),
        (HEADER + "a,b,1\nc,d,\n", "Row 2 of pairs.csv has no label"),
        (HEADER + "a,b,1\nc,d,1\n", "no pair that is not a duplicate"),
        (HEADER + "a,b,1\nb,c,0\n", "too few to hold out a fifth"),
        (HEADER, "has no rows"),
    ],
)
def test_bad_files_are_refused_and_leave_nothing(content, message, w2v_command):
    Path("pairs.csv").write_text(content)
    done = w2v_command("duplicates", "pairs.csv", "--output", "out")
    assert done.returncode == 1 and message in done.stderr
    assert not list(Path().glob("out/*"))


def test_a_newer_or_damaged_model_is_refused(result):
    copy = shutil.copytree(result.folder, Path("copy"))
    (copy / "head.safetensors").write_bytes(b"cut")
    with pytest.raises(w2v.InputError, match="is damaged"):
        w2v.load_model(copy)
    (copy / "model.json").write_text('{"version": 2}')
    with pytest.raises(w2v.InputError, match="format version 2"):
        w2v.load_model(copy)
    (copy / "model.json").unlink()
    with pytest.raises(w2v.InputError, match="holds no model"):
        w2v.load_model(copy)


def test_a_search_finds_planted_copies_and_writes_them_as_text(w2v_command):
    words = np.random.default_rng(0).integers(10**6, size=(200, 6))
    questions = [" ".join(f"w{word}" for word in row) for row in words]
    write_rows("questions.csv", [["question"], *zip(questions), [""], [f"=({questions[6].upper()})\x1b"]])
    done = w2v_command("duplicates", "questions.csv", "--output", "out")
    assert [line.split()[:3] for line in done.stdout.splitlines()[::2]] == [["1.000", "row", "7"]]
    assert "row 202" in done.stdout and "\x1b" not in done.stdout
    with Path("out/search-1/duplicates.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["question2"].startswith("'=(")


def test_a_search_finds_misspelt_copies_among_many_questions():
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("abcdefghijklmnop"), (3000, 12))]
    questions = [" ".join(words[place] for place in row) for row in random.integers(3000, size=(4000, 8))]
    found = w2v.find_duplicates([*questions, *(f"{question}s" for question in questions[:100])])
    assert {(pair["row1"], pair["row2"]) for pair in found} == {(row, row + 4000) for row in range(1, 101)}


def test_a_search_lists_every_pair_of_a_few_copies_but_not_of_many():
    others = [f"question {number}" for number in range(200)]
    assert len(w2v.find_duplicates(others + ["the same again"] * 6, threshold=1)) == 15
    assert 500 < len(w2v.find_duplicates(others + ["the same again"] * 500, threshold=1)) <= 5000


@pytest.mark.parametrize("questions", [[""], ["?", "!"], ["one"], ["one", "two"]])
def test_a_search_with_nothing_to_find(questions, result):
    assert w2v.find_duplicates(questions) == w2v.find_duplicates(questions, model=result.model) == []


def test_a_search_with_a_trained_model(result):
    found = w2v.find_duplicates(planted.topic_sentences(60), model=result.folder)
    assert len(found) > 60 and all(same_topic(pair["question1"], pair["question2"]) for pair in found)


def test_a_search_in_a_handful_of_questions():
    questions = [
        "How do I learn Python?",
        "How can I learn Python?",
        "How do I learn Java?",
        "Why is it blue?",
        "Why is it not blue?",
        "When does the store open?",
        "Where does the store open?",
    ]
    assert [(pair["row1"], pair["row2"]) for pair in w2v.find_duplicates(questions)] == [(1, 2)]


def test_empty_rows_change_no_score():
    questions = ["How do I learn Python?", "How can I learn Python?", "Why is it blue?"]
    (pair,) = w2v.find_duplicates(questions)
    assert w2v.find_duplicates([*questions, "", " ", ""]) == [pair]
