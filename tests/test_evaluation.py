import json
from pathlib import Path

import numpy as np
import pytest
from made_vectors import in_gensim, random_vectors
from planted import TOPIC_OF, WORDS, topic_sentences
from scipy.stats import spearmanr

from w2v_paddle import InputError, Vectors, load
from w2v_paddle.training.sweep import sweep
from w2v_paddle.vectors.evaluation import NAMED_SETS, Analogies, RatedPairs, read_test_set, reading

GROUPS, PAIRS = 2, 14


@pytest.fixture(scope="module")
def vectors():
    """Noisy parallel pairs, some with a second spelling, scattered among other words."""
    random = np.random.default_rng(0)
    starts = random.normal(size=(GROUPS, PAIRS, 1, 16))
    rows = (starts + random.normal(size=(GROUPS, 1, 2, 16))).reshape(-1, 16)
    words = [f"g{group}p{pair}{end}" for group in range(GROUPS) for pair in range(PAIRS) for end in "ab"]
    words += [word.upper() for word in words[::3]] + [f"other{row}" for row in range(2000)]
    rows = np.vstack([rows, rows[::3], random.normal(size=(2000, 16))]) + 0.5 * random.normal(
        size=(len(words), 16)
    )
    order = random.permutation(len(words))
    return Vectors([words[row] for row in order], rows[order])


def written(text, name="set.txt"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_test_set(name)


def questions():
    lines = []
    for group, name in enumerate(["family", "gram-plural"]):
        pairs = [f"G{group}p{pair}a g{group}p{pair}b" for pair in range(PAIRS + 1)]  # the last is unknown
        lines += [f": {name}", *(f"{one} {other}" for one in pairs for other in pairs if one != other)]
    return written("\n".join(lines), "questions.txt")


def assert_analogies_as_in_gensim(vectors, path, top):
    score = read_test_set(path).score(vectors, top)
    accuracy, sections = in_gensim(vectors).evaluate_word_analogies(path, restrict_vocab=top)
    assert score.value == accuracy and 0.02 < accuracy < 0.98
    assert [(tally.correct, tally.answered - tally.correct) for tally in score.sections.values()] == [
        (len(section["correct"]), len(section["incorrect"])) for section in sections[:-1]
    ]


@pytest.mark.parametrize("top", [1500, 300_000])
def test_analogies_score_as_in_gensim(vectors, top):
    questions()
    assert_analogies_as_in_gensim(vectors, "questions.txt", top)


@pytest.mark.parametrize("method", ["add", "mul"])
def test_the_scorer_finds_what_a_single_query_finds(method):
    vectors = random_vectors(3000)
    asked = np.random.default_rng(0).choice(vectors.words[::300], (200, 3)).tolist()
    answered = [
        (*words, vectors.analogy(*words, method=method)[0][0]) for words in asked if len(set(words)) == 3
    ]
    assert Analogies("own", {"all": answered}).score(vectors, method=method).value == 1


def test_a_score_shows_its_coverage(vectors):
    score = questions().score(vectors)
    assert str(score).endswith("correct, 364 answered, 420 total) within the top 2,075 words")
    assert list(score.groups.values()) == list(score.sections.values())
    for test in (questions(), written("a b 1\nc d 2")):
        nothing = test.score(random_vectors())
        assert (
            str(nothing).startswith("no score") and not nothing.exists and None in nothing.to_json().values()
        )


def test_pairs_score_as_in_gensim(vectors):
    random = np.random.default_rng(0)
    words = random.choice([word for word in vectors if "p" in word.lower()] + ["unknown"], (300, 2))
    score = written(
        "".join(f"{a}\t{b}\t{random.integers(5)}\n" for a, b in words if a.lower() != b.lower())
    ).score(vectors, 1500)
    _, spearman, unknown = in_gensim(vectors).evaluate_word_pairs("set.txt", restrict_vocab=1500)
    assert score.value == pytest.approx(spearman[0], abs=1e-4)
    assert 100 * (1 - score.answered / score.total) == pytest.approx(unknown)


def test_the_interval_agrees_with_a_bootstrap():
    vectors, random = random_vectors(), np.random.default_rng(0)
    pairs = list(zip(vectors.words[:-1], vectors.words[1:], strict=True))
    cosines = np.array([vectors.similarity(*pair) for pair in pairs])
    ratings = cosines + random.normal(scale=0.3, size=len(pairs))
    samples = [
        spearmanr(cosines[at], ratings[at])[0] for at in random.integers(len(pairs), size=(400, len(pairs)))
    ]
    interval = RatedPairs("noisy", pairs, list(ratings)).score(vectors).interval
    assert interval == pytest.approx(np.percentile(samples, [2.5, 97.5]), abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "# a comment\nold\tnew\t1.5\ncat\tdog\t7\n",
        "old new 1.5\r\n\r\ncat  dog 7",
        "\ufeffWord 1,Word 2,Human (mean)\nold,new,1.5\ncat,dog,7\n,,\n",
        "My pairs\nfirst;second;rating\nold;new;1,5\ncat;dog;7\n",
        'id,a,b,score\n0,"old","new",1.5\n1,"cat","dog",7\n',
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\nold\tnew\tA\t1.5\t2.7\ncat\tdog\tN\t7\t4.9\n",
        "old\tnew\tV\t1.5\tANTONYMS\ncat\tdog\tV\t7\tNONE\n",
        "old\tnew\t1.5\t1\t2\ncat\tdog\t7\t7\t7\t7\n",
        "t\told\tnew\t1.5\nt\tcat\tdog\t7\n",
        "score,a,b\n1.5,old,new\n7,cat,dog\n",
        "old-j new-j 1.5\ncat-n dog-n 7\n",
        "old\tnew\t1.5\ncat\tdog\t7\n".encode("utf-16"),
    ],
    ids=ascii,
)
def test_layouts_of_rated_pairs(text):
    assert written(text) == RatedPairs("set", [("old", "new"), ("cat", "dog")], [1.5, 7])


@pytest.mark.parametrize(
    ("text", "section"),
    [(": family\r\na b c d\r\n", "family"), ("a\tb\tc\td\n", "set"), (": x,,,\na,b,c,d\n", "x")],
)
def test_layouts_of_analogies(text, section):
    assert written(text).sections == {section: [("a", "b", "c", "d")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no questions"),
        (": only\n", "holds no questions"),
        (": s\na b c d\na b c\n", "line 3: 'a b c' is not four words"),
        ("a b 1\nc d 2\ne f high\n", "line 3: 'e f high' is not two words and a rating"),
        ("a b 1\nc d 2\ne f 3\nnew york city 2\n", "line 4"),
        ("a b n/a\nc d 2\ne f 3\n", "line 1: .* start it with #"),
        ("<html>\n", "is not a test set"),
        ("é b 1\n".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_bad_sets_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        written(text)


def test_a_named_set_is_downloaded(monkeypatch):
    written("a b 1\n")
    monkeypatch.setattr(reading, "fetch", {NAMED_SETS["wordsim353"]: Path("set.txt")}.get)
    assert read_test_set("WordSim353") == RatedPairs("wordsim353", [("a", "b")], [1])
    with pytest.raises(InputError, match=r"Did you mean wordsim353\?"):
        read_test_set("wordsim-353")


def test_real_sets_are_read_whole(real_data):
    sizes = {"wordsim353.tsv": 353, "simlex999.txt": 999, "zh_wordsim240.txt": 240}
    assert {name: len(read_test_set(real_data / "eval" / name).pairs) for name in sizes} == sizes
    assert len(read_test_set(real_data / "eval/zh_analogies.txt").sections) == 3
    groups = read_test_set(real_data / "eval/questions-words.txt").score(random_vectors()).groups
    assert (groups["semantic"].total, groups["syntactic"].total) == (8869, 10675)


def test_the_command_scores_models_side_by_side(vectors, w2v_command):
    score = questions().score(vectors, 1500, "mul")
    vectors.save("good"), random_vectors().save("bad")
    arguments = "evaluate", "good", "questions.txt", "--beside", "bad", "--top", 1500, "--method", "mul"
    found = json.loads(w2v_command(*arguments, "--json").stdout)
    assert found["good"]["questions"] == score.to_json() and found["bad"]["questions"]["answered"] == 0
    title, overall, semantic, *_ = w2v_command(*arguments).stdout.splitlines()
    assert title.split() == ["questions", "good", "bad"] and str(score) in overall and "no score" in semantic


@pytest.fixture
def rated():
    written("".join(f"{a} {b} {int(TOPIC_OF[a] == TOPIC_OF[b])}\n" for a in WORDS[::4] for b in WORDS[1::4]))
    return {"evaluate": "set.txt", "threads": 1, "device": "cpu", "epochs": 3}


def test_a_sweep_reads_the_corpus_once_and_outlives_a_trial_that_diverges(rated):
    still, diverged, good = sweep({"lr": [1e-9, 1e6, 0.05]}, iter(topic_sentences()), dim=16, **rated)
    assert good.settings == {"lr": 0.05} and good.scores["set"] > still.scores["set"] + 0.3
    assert "diverged" in diverged.error and not Path("runs").exists()


def test_the_sweep_command_keeps_runs_results_and_a_plot(rated, w2v_command):
    Path("corpus.txt").write_text("\n".join(topic_sentences(300)))
    flags = [f"--{name}={value}" for name, value in rated.items()]
    done = w2v_command(
        "sweep", "--corpus", "corpus.txt", *flags, "--no-visualdl", "--grid", "dim=4,8", "window=1,2"
    )
    assert done.stdout.split()[:6] == ["dim", "window", "set", "seconds", "4", "1"]
    last = json.loads(Path("runs/sweep-1/results.json").read_text())[3]
    assert last["settings"] == {"dim": 8, "window": 2}
    assert last["scores"] == {"set": read_test_set("set.txt").score(load(last["output"])).value}
    assert Path("runs/sweep-1/results.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--grid dim=4,8", "Set evaluate"),
        ("--grid dim", "with values"),
        ("--grid dims=4", "Did you mean dim?"),
        ("--grid dim=4,0", "at least 1"),
        ("--grid dim=4 --dim 8", "both set and on the grid"),
        ("--grid min-count=1,2", "min_count cannot vary"),
    ],
)
def test_a_bad_grid_is_refused_before_the_corpus_is_read(arguments, message, w2v_command):
    assert message in w2v_command("sweep", "--corpus", "missing.txt", *arguments.split()).stderr
