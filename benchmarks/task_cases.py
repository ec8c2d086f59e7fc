"""Rows for `embed`, the two tasks and `predict`. A peer does the same job, on the same split."""

import bz2
import csv
import io
import json
import subprocess
from functools import partial

import floors
import numpy as np
from cases import Case, Script
from common import data
from inputs import Input, wiki3m_txt

import w2v_paddle as w2v
from w2v_paddle.tasks.articles import read_articles
from w2v_paddle.tasks.labels import label
from w2v_paddle.tasks.metrics import f1
from w2v_paddle.tasks.pairs import read_pairs
from w2v_paddle.tasks.table import Table

SEED, SMALL_BYTES = 1, 100_000
PRINT, PRINT_EACH = "print(json.dumps(found))", "for row in found: print(json.dumps(row))"


def made(name, write, *arguments):
    """An input called `name`, with _ for its dot, from a function that makes several."""
    writer = partial(write, *arguments)
    writer.__name__ = name
    return Input(writer)


def unpacked(name, most_bytes):
    """Inputs are not compressed: bz2 would take both programs the same time, and hide the rest."""
    content = bz2.decompress(data(name).read_bytes())
    return content[: content.rindex(b"\n", 0, most_bytes) + 1].decode()


def quora(most_bytes):
    return read_pairs(Table(csv.DictReader(io.StringIO(unpacked("pairs/quora.csv.bz2", most_bytes)))))


def write_pairs(most_bytes, path):
    """With the split that `w2v duplicates` makes for itself, in a column for the peer."""
    pairs = quora(most_bytes)
    held = set(pairs.split(SEED)[1].questions[:, 0])
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["question1", "question2", "is_duplicate", "held_out"])
        for (first, second), same in zip(pairs.questions, pairs.labels, strict=True):
            table.writerow([first, second, int(same), int(first in held)])


def write_questions(most_bytes, path):
    questions = dict.fromkeys(" ".join(text.split()) for text in quora(most_bytes).questions.ravel() if text)
    path.write_text("".join(f"{question}\n" for question in questions), "utf-8")


def write_articles(name, most_bytes, path):
    """The articles and categories that `w2v categorize` would keep, with its split."""
    records = unpacked(f"categories/{name}.jsonl.bz2", most_bytes).split("\n")[:-1]
    wanted = ("text", "categories") if most_bytes else ("text", "categories", "split")
    articles = read_articles({k: v for k, v in json.loads(line).items() if k in wanted} for line in records)
    task = label(articles, None, SEED)
    with path.open("w") as file:
        for split, rows in (("train", task.train), ("test", task.test)):
            for row in rows:
                names = np.array(task.names)[task.labels[row]].tolist()
                print(
                    json.dumps({"text": articles.texts[row], "categories": names, "split": split}), file=file
                )


def write_models(learning, path):
    """Both programs of a learning row save their models in a folder, which this empty file stands for."""
    folder = path.with_name(learning.needs[0].path.stem + "_models")
    folder.mkdir(exist_ok=True)
    for program in (learning.python, learning.peer_program):
        subprocess.run(program.arguments(), cwd=folder, check=True, capture_output=True)
    path.touch()


@Input
def task_vectors_bin(path):
    from gensim.models import KeyedVectors

    vectors = w2v.train(wiki3m_txt(), epochs=3)
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    keyed.save_word2vec_format(str(path), binary=True)


def printed(folder):
    return [json.loads(line) for line in (folder / "printed.txt").read_text().splitlines()]


def embedding(size, texts):
    def judge(folder):
        return f"{np.load(folder / 'rows.npy').any(axis=1).mean():.1%} have a vector"

    reading = f"texts = open('{texts}', encoding='utf-8').read().splitlines()"
    saving = "np.save('rows.npy', rows)"
    ours = Script(
        f"import numpy as np, w2v_paddle.vectors.embedding\n{reading}\n"
        f"vectors = w2v_paddle.load('{task_vectors_bin}')",
        "rows = vectors.embed(texts)",
        saving,
    )
    peer = Script(
        f"import re, numpy as np\nfrom gensim.models import KeyedVectors\n{reading}\n"
        f"vectors = KeyedVectors.load_word2vec_format('{task_vectors_bin}', binary=True)",
        """
        tokens = (re.findall(r"\\w+(?:'\\w+)*", text.lower()) or [""] for text in texts)
        rows = np.array([vectors.get_mean_vector(words, pre_normalize=False) for words in tokens])
        """,
        saving,
    )
    command = ("embed", task_vectors_bin, texts, "--output", "rows.npy")
    needs, floor = (task_vectors_bin, texts), floors.looking_up(texts, task_vectors_bin)
    return Case("embed", size, command, ours, "gensim", peer, judge, needs, floor)


PAIR_FEATURES = """
def features(tfidf, pairs):
    a, b = tfidf.transform(pairs.question1), tfidf.transform(pairs.question2)
    return hstack([a.multiply(b), abs(a - b), a.multiply(b).sum(axis=1)], format="csr")
"""
PAIR_IMPORTS = """
import json, joblib, numpy as np, pandas as pd
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
"""
# Four of the report's nine methods, with gensim's default epochs, which are fewer than ours.
LEARN_PAIRS = """
pairs = pd.read_csv(FILE, keep_default_na=False)
held, same = pairs.held_out.to_numpy(bool), pairs.is_duplicate.to_numpy(bool)
questions = pairs[["question1", "question2"]].to_numpy()
tfidf = TfidfVectorizer().fit(questions[~held].ravel())
rows = features(tfidf, pairs)
model = LogisticRegression(C=3, solver="liblinear", dual=True).fit(rows[~held], same[~held])
scores = {"head": model.predict_proba(rows)[:, 1], "overlap": rows[:, -1].toarray().ravel()}

def cosines(rows):
    rows = normalize(np.array(rows))
    return (rows[::2] * rows[1::2]).sum(axis=1)

tokens, learnt = list(map(tfidf.build_analyzer(), questions.ravel())), np.repeat(~held, 2)
content = [[word for word in words if word not in ENGLISH_STOP_WORDS] or [""] for words in tokens]
cbow = Word2Vec(list(compress(content, learnt)), min_count=2, workers=2).wv
scores["classic"] = cosines([cbow.get_mean_vector(words, pre_normalize=False) for words in content])
tagged = [TaggedDocument(words, [row]) for row, words in enumerate(compress(tokens, learnt))]
dbow = Doc2Vec(tagged, dm=0, min_count=2, workers=1)  # short texts leave a second thread waiting for the GIL
own = iter(dbow.dv.vectors)
scores["doc2vec"] = cosines([next(own) if seen else dbow.infer_vector(t) for t, seen in zip(tokens, learnt)])

found, steps = {"methods": {}}, np.linspace(0, 1, 201)
for name, score in scores.items():
    right = (score >= steps[:, None]) == same
    answers = score[held] >= (0.5 if name == "head" else steps[right[:, ~held].mean(axis=1).argmax()])
    found["methods"][name] = {
        "accuracy": accuracy_score(same[held], answers),
        "f1": f1_score(same[held], answers),
        "auc": roc_auc_score(same[held], score[held]),
    }
    plt.plot(steps, right[:, held].mean(axis=1), label=name)
plt.legend()
plt.savefig("thresholds.png", dpi=150)
joblib.dump((tfidf, model), "model.joblib")
"""
LEARN_PAIRS_IMPORTS = """
from itertools import compress
import matplotlib.pyplot as plt
from gensim.models.doc2vec import Doc2Vec, TaggedDocument, Word2Vec
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.preprocessing import normalize
"""
PREDICT_PAIRS = """
tfidf, model = joblib.load(MODEL)
scores = model.predict_proba(features(tfidf, pd.read_csv(FILE, keep_default_na=False)))[:, 1]
found = [{"score": score, "duplicate": score >= 0.5} for score in scores.tolist()]
"""

ARTICLE_IMPORTS = """
import json, joblib, numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
"""
LEARN_ARTICLES = """
articles = [json.loads(line) for line in open(FILE)]
held = np.array([article["split"] == "test" for article in articles])
texts, binarizer = np.array([article["text"] for article in articles], object), MultiLabelBinarizer()
labels = binarizer.fit_transform(article["categories"] for article in articles)
tfidf = TfidfVectorizer(sublinear_tf=True)
rows, tested = tfidf.fit_transform(texts[~held]), tfidf.transform(texts[held])
order, curve = np.random.default_rng(1).permutation(rows.shape[0]), {}
for size in (order.size // 8, order.size // 4, order.size // 2, order.size):
    model = OneVsRestClassifier(LinearSVC(class_weight="balanced"))
    scores = model.fit(rows[order[:size]], labels[~held][order[:size]]).decision_function(tested)
    found = curve[size] = {
        "micro_f1": f1_score(labels[held], scores > 0, average="micro"),
        "macro_f1": f1_score(labels[held], scores > 0, average="macro"),
        "precision_at_1": labels[held][np.arange(len(scores)), scores.argmax(axis=1)].mean(),
    }
plt.plot(list(curve), [list(point.values()) for point in curve.values()])
plt.savefig("learning_curve.png", dpi=150)
largest = np.argsort(-labels.sum(axis=0))[:12]
plt.matshow(cosine_distances(labels[~held][:, largest].T @ rows))
plt.yticks(range(largest.size), binarizer.classes_[largest])
plt.savefig("distances.png", dpi=150)
joblib.dump((tfidf, model, binarizer.classes_), "model.joblib")
"""
LEARN_ARTICLES_IMPORTS = """
import matplotlib.pyplot as plt
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import MultiLabelBinarizer
"""
PREDICT_ARTICLES = """
tfidf, model, names = joblib.load(MODEL)
scores = model.decision_function(tfidf.transform(json.loads(line)["text"] for line in open(FILE)))
rankings, counts = names[np.argsort(-scores)].tolist(), (scores > 0).sum(axis=1)
found = [{"categories": ranking[:count], "ranking": ranking} for ranking, count in zip(rankings, counts)]
"""

# At the cosine that finds as many of the labelled duplicates as `w2v` does.
SEARCH = """
questions = open(FILE, encoding="utf-8").read().splitlines()
rows, found = TfidfVectorizer(stop_words="english", dtype=np.float32).fit_transform(questions), []
for start in range(0, len(questions), 2000):
    near = (rows[start : start + 2000] @ rows[start:].T).tocoo()
    kept = (near.data >= 0.75) & (near.row < near.col)
    for a, b, score in zip(near.row[kept] + start, near.col[kept] + start, near.data[kept].tolist()):
        found.append({"score": score, "question1": questions[a], "question2": questions[b]})
found.sort(key=lambda pair: -pair["score"])
"""
SEARCH_IMPORTS = "import json, numpy as np\nfrom sklearn.feature_extraction.text import TfidfVectorizer"


def peer_script(imports, timed, after, **paths):
    names = "".join(f"\n{name} = {str(path)!r}" for name, path in paths.items())
    return Script(imports + names, timed, after)


def learning(task, size, file, peer, imports, timed, judge):
    ours = Script(
        "import json, w2v_paddle.tasks.fitting, w2v_paddle.training, w2v_paddle.vectors.plots.reports\n"
        f"from w2v_paddle import {task}",
        f"found = {task}('{file}', output='out').report",
        PRINT,
    )
    command = (task, file, "--output", "out", "--json")
    return Case(
        task,
        size,
        command,
        ours,
        peer,
        peer_script(imports, timed, PRINT, FILE=file),
        judge,
        (file,),
        floors.learning(task, file),
    )


def predicting(learnt, imports, timed, judge):
    """All the file's rows are answered for, and the held-out ones are judged."""
    file = learnt.needs[0]
    models = made(f"{file.path.stem}_models_made", write_models, learnt)
    folder = models.path.with_suffix("")
    ours = Script(
        "import json\nfrom w2v_paddle import load_model",
        f"found = load_model('{folder}/out').predict('{file}')",
        PRINT_EACH,
    )
    peer = peer_script(imports, timed, PRINT_EACH, FILE=file, MODEL=folder / "model.joblib")
    command = ("predict", folder / "out", file, "--json")
    return Case(
        f"predict, {learnt.feature}",
        learnt.input,
        command,
        ours,
        "scikit-learn",
        peer,
        judge,
        (file, models),
        floors.answering(file, folder / "out"),
    )


def pair_cases(size, file):
    def report(folder):
        head, classic, overlap = map(printed(folder)[0]["methods"].get, ("head", "classic", "overlap"))
        others = f"classic {classic['auc']:.3f}, TF-IDF {overlap['auc']:.3f}"
        return f"{head['accuracy']:.1%}, AUC {head['auc']:.3f} ({others})"

    def answers(folder):
        rows = zip(Table(file.path).rows(["is_duplicate", "held_out"]), printed(folder), strict=True)
        right = [int(same) == answer["duplicate"] for (same, held), answer in rows if int(held)]
        return f"{np.mean(right):.1%}"

    imports = PAIR_IMPORTS + PAIR_FEATURES
    peer = "gensim and scikit-learn"
    yield (
        learnt := learning("duplicates", size, file, peer, imports + LEARN_PAIRS_IMPORTS, LEARN_PAIRS, report)
    )
    yield predicting(learnt, imports, PREDICT_PAIRS, answers)


def article_cases(size, file):
    def report(folder):
        return "F1 {micro_f1:.3f}, macro {macro_f1:.3f}, P@1 {precision_at_1:.3f}".format(
            **printed(folder)[0]
        )

    def answers(folder):
        articles, given = read_articles(file.path), printed(folder)
        sides = articles.categories, [answer["categories"] for answer in given]
        truth, chosen = (
            np.array([[n in own for n in given[0]["ranking"]] for own in side]) for side in sides
        )
        return f"F1 {f1(truth[articles.is_test], chosen[articles.is_test]):.3f}"

    imports = ARTICLE_IMPORTS + LEARN_ARTICLES_IMPORTS
    yield (learnt := learning("categorize", size, file, "scikit-learn", imports, LEARN_ARTICLES, report))
    yield predicting(learnt, ARTICLE_IMPORTS, PREDICT_ARTICLES, answers)


def search(size, file, most_bytes):
    def judge(folder):
        pairs = quora(most_bytes)
        labels = dict(zip(map(frozenset, pairs.questions), pairs.labels, strict=True))
        listed = (frozenset((pair["question1"], pair["question2"])) for pair in printed(folder))
        known = [labels[pair] for pair in listed if pair in labels]
        return f"finds {sum(known) / pairs.labels.sum():.0%}, {np.mean(known):.0%} right"

    ours = Script(
        "import json\nfrom w2v_paddle import find_duplicates",
        f"found = find_duplicates('{file}')",
        PRINT_EACH,
    )
    peer = peer_script(SEARCH_IMPORTS, SEARCH, PRINT_EACH, FILE=file)
    command = ("duplicates", file, "--output", "out", "--json")
    return Case(
        "duplicates, search",
        size,
        command,
        ours,
        "scikit-learn",
        peer,
        judge,
        (file,),
        floors.reading_texts(file),
    )


def cases():
    for size, stem, most_bytes in (("100 KB", "quora_small", SMALL_BYTES), ("Quora", "quora", None)):
        questions = made(f"{stem}_txt", write_questions, most_bytes)
        yield embedding(size, questions)
        yield search(size, questions, most_bytes)
        yield from pair_cases(size, made(f"{stem}_csv", write_pairs, most_bytes))
    yield from article_cases("100 KB", made("reuters_small_jsonl", write_articles, "reuters", SMALL_BYTES))
    yield from article_cases("Reuters", made("reuters_jsonl", write_articles, "reuters", None))
    yield from article_cases("Wikipedia", made("categories_jsonl", write_articles, "wiki", None))
