import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import planted
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import w2v_paddle as w2v
from w2v_paddle.tasks.articles import read_articles
from w2v_paddle.tasks.metrics import f1_at
from w2v_paddle.tasks.word_weights import WordWeights

pytestmark = pytest.mark.usefixtures("paddle")
NAMES = ["=cats", "Big_cats", "$war$", "peace", "logic", "ethics"]


def topic_articles(count=200):
    """Each has two sentences, and the topics of both as its categories."""
    sentences = np.reshape(planted.topic_sentences(2 * count, seed=2), (count, 2))
    return [
        {
            "text": " ".join(both),
            "categories": [NAMES[planted.TOPIC_OF[sentence.split()[0]]] for sentence in both],
            "split": "train" if row < 150 else "test",
        }
        for row, both in enumerate(sentences)
    ]


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(scope="module")
def result(paddle, tmp_path_factory):
    compare = ["=cats", "*CATS", "$war$"]
    return w2v.categorize(
        topic_articles(), output=tmp_path_factory.mktemp("out"), compare=compare, device="cpu"
    )


def test_the_saved_model_gives_the_reported_figures(result, w2v_command):
    test = topic_articles()[150:]
    write_lines("new.jsonl", ({"text": article["text"]} for article in test))
    printed = w2v_command("predict", result.folder, "new.jsonl", "--json").stdout
    answers = list(map(json.loads, printed.splitlines()))
    binarizer = MultiLabelBinarizer(classes=NAMES)
    truth, given = (binarizer.fit_transform([row["categories"] for row in rows]) for rows in (test, answers))
    assert (result.report["train"], result.report["test"]) == (150, 50)
    assert result.report["micro_f1"] == pytest.approx(f1_score(truth, given, average="micro"))
    assert result.report["macro_f1"] == pytest.approx(f1_score(truth, given, average="macro"))
    assert result.report["micro_f1"] > 0.95 and result.report["precision_at_1"] == 1
    assert all(sorted(answer["ranking"]) == sorted(NAMES) for answer in answers)


def test_the_learning_curve_ends_with_the_saved_model(result):
    curve = result.report["learning_curve"]
    assert [point["articles"] for point in curve] == [18, 37, 75, 150]
    assert curve[-1]["micro_f1"] == result.report["micro_f1"]


def test_f1_at_each_threshold_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    labels, scores = random.random((50, 4)) < 0.3, random.integers(5, size=(50, 4))
    expected = [f1_score(labels, scores >= least, average="micro") for least in range(6)]
    np.testing.assert_allclose(f1_at(labels, scores, np.arange(6)), expected)


@pytest.mark.parametrize("outputs", [1, 16, 21])
def test_the_words_weights_are_stepped_as_a_product_would(outputs):
    random = np.random.default_rng(0)
    counts = random.poisson(0.5, (10, 30)).astype(np.float32)
    rows, changes = np.array([9, 0, 4]), random.standard_normal((3, outputs), np.float32)
    weights = WordWeights(csr_array(counts), outputs)
    weights.step(rows, changes)
    np.testing.assert_allclose(weights.matrix, counts[rows].T @ changes, atol=1e-5)
    np.testing.assert_allclose(weights.sums(np.arange(10)), counts @ weights.matrix, atol=1e-4)


def test_a_pattern_gathers_categories_and_names_stay_text(result):
    distances = result.report["distances"]
    cats = sum(any("cats" in name for name in article["categories"]) for article in topic_articles())
    assert distances["articles"][1] == cats
    assert distances["matrix"][0][1] < distances["matrix"][0][2]
    with (result.folder / "distances.csv").open(encoding="utf-8-sig") as file:
        assert [row[0] for row in csv.reader(file)] == ["category", "'=cats", "*CATS", "$war$"]
    assert {path.name for path in result.folder.glob("*.png")} == {"distances.png", "learning_curve.png"}


def test_names_stay_text_in_a_notebook(result):
    distances = result.report["distances"] | {"names": ["<img src=x>", "b", "c"]}
    page = replace(result, report=result.report | {"distances": distances})._repr_html_()
    assert "&lt;img src=x&gt;" in page and "<img" not in page
    assert repr(result).startswith("Result(6 categories; 150 articles")
    assert repr(result.model).startswith("CategoryModel(6 categories")


def test_a_text_with_no_known_word_gets_no_category(result, capsys):
    answers = result.model.predict(["", "zzz", " ".join(planted.WORDS[:8])])
    assert [answer["categories"] for answer in answers] == [[], [], ["=cats"]]
    assert "2 of 3 texts have no known word" in capsys.readouterr().err


def test_nothing_is_fitted_on_the_test_rows(result, w2v_command):
    articles = topic_articles()
    other = [
        article | {"text": "unseen " + article["text"][:20], "categories": ["peace"]}
        for article in articles[150:]
    ]
    write_lines("articles.jsonl", articles[:150] + other)
    done = w2v_command("categorize", "articles.jsonl", "--output", "out", "--device", "cpu")
    assert "6 categories; 150 articles to learn from, 50 held out" in done.stdout
    for name in ("head.safetensors", "model.json", "words.json", "vectors/weights.safetensors"):
        assert Path("out/model-1", name).read_bytes() == (result.folder / name).read_bytes()


def test_rare_categories_are_left_out_aloud_and_copies_stay_together(capsys):
    from w2v_paddle.tasks.labels import label

    rows = [(f"text {row % 20}", ["ab"[row % 2]]) for row in range(100)] + [("odd", ["rare"]), ("none", [])]
    task = label(read_articles(rows), min_articles=2, seed=1)
    assert task.names == ["a", "b"] and (task.train.size, task.test.size) == (80, 20)
    assert not {rows[row][0] for row in task.train} & {rows[row][0] for row in task.test}
    assert "Leaving out 2 of 102 articles" in capsys.readouterr().err


@pytest.mark.parametrize("cell", ["a b|c, d", "a b; c, d", '["a b", "c, d"]', "['a b', 'c, d']"])
def test_lists_in_cells(cell):
    with Path("articles.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Body", "Tags"), ("one\ntwo", cell), ("", "e"), ("three", "")])
    articles = read_articles("articles.csv", column="body,tags")
    assert articles.texts.tolist() == ["one\ntwo", "", "three"]
    assert articles.categories == [{"a b", "c, d"}, {"e"}, set()]


def test_a_mediawiki_export():
    page = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"
    pages = page.format("A", "'''Ottawa''' [[Category:Cities, Canada|O]]") + page.format(
        "B", "#REDIRECT [[A]]"
    )
    Path("wiki.xml").write_text(f"<mediawiki>{pages}</mediawiki>")
    articles = read_articles("wiki.xml")
    assert (articles.texts.tolist(), articles.categories) == (["Ottawa"], [{"Cities, Canada"}])


def test_the_simple_wikipedia_layout_matches_by_position():
    Path("corpus.txt").write_bytes(
        b"Alan Turing\r\nOne.\r\nTwo.\r\n\r\nUnlisted\r\nText.\r\n\r\nApril\r\nA month.\r\n"
    )
    Path("articles_dict").write_bytes(b"April\t1\r\nAlan_Turing\t2\r\n")
    Path("categories").write_bytes(b"2\t70\n13\t80\t90\n")
    Path("cats_dict").write_bytes(b"Months\t70\r\nLogicians\t80\r\n")
    articles = read_articles(".")
    assert articles.texts.tolist() == ["One.\nTwo.", "Text.", "A month."]
    assert articles.categories == [{"Logicians", "90"}, set(), {"Months"}]
    Path("categories").write_bytes(b"2\t70\n")
    with pytest.raises(w2v.InputError, match="articles_dict has 2 lines, categories 1"):
        read_articles("corpus.txt")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"categories": ["same"]}, {}, "have one category"),
        ({"split": "later"}, {}, "Row 1 of The data has the split 'later'"),
        ({"split": "train"}, {}, "200 articles to train on and 0 to test"),
        (
            {},
            {"column": "text,tags"},
            "no column tags. Set column to 2 of these, .*: text, categories, split",
        ),
        ({}, {"compare": ["logic", "etics"]}, "No category matches 'etics'. Did you mean ethics?"),
        ({}, {"seed": -1}, "seed must be"),
        ({}, {"min_articles": 500}, "Lower min_articles"),
        ({}, {"vectors": w2v.Vectors(["other"], np.ones((1, 2)))}, "know no word of these texts"),
    ],
)
def test_refusals_leave_nothing(change, options, message):
    with pytest.raises(w2v.InputError, match=message):
        w2v.categorize([article | change for article in topic_articles()], output="out", **options)
    assert not list(Path().glob("out/*"))
