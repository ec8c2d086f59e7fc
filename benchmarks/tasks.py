"""The two tasks beside their baselines on the same split, and `embed` beside gensim."""

import argparse

import numpy as np
from common import Table, data, seconds_of
from gensim.models import KeyedVectors, Word2Vec
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

import w2v_paddle as w2v
from w2v_paddle.tasks import categories, duplicates, table
from w2v_paddle.tasks.articles import read_articles
from w2v_paddle.tasks.features import pair_cosines
from w2v_paddle.tasks.pairs import read_pairs
from w2v_paddle.text.stop_words import ENGLISH
from w2v_paddle.text.tokenizer import Tokenizer

QUORA, SEED = "pairs/quora.csv.bz2", 1
EMBEDDED_TEXTS = 100_000


def quora():
    return read_pairs(table.Table(data(QUORA)))


def gensim_means(keyed, sentences):
    zero = np.zeros(keyed.vector_size, np.float32)
    return np.array(
        [keyed.get_mean_vector(words, pre_normalize=False) if words else zero for words in sentences]
    )


def pair_baselines(train, test):
    """Each one's name, and its scores on the training and the test pairs."""
    tokenize = Tokenizer(stop_words=ENGLISH)
    sentences = [list(map(tokenize, side.questions.ravel())) for side in (train, test)]
    keyed = Word2Vec(sentences[0], vector_size=100, workers=1, seed=SEED).wv
    yield "gensim CBOW, cosine", [pair_cosines(gensim_means(keyed, side)) for side in sentences]

    tfidf = TfidfVectorizer().fit(train.questions.ravel())
    sides = [list(map(tfidf.transform, side.questions.T)) for side in (train, test)]
    cosines = [np.asarray(a.multiply(b).sum(axis=1)) for a, b in sides]
    yield "TF-IDF, cosine", [side.ravel() for side in cosines]

    features = [
        hstack([a.multiply(b), abs(a - b), cosine]) for (a, b), cosine in zip(sides, cosines, strict=True)
    ]
    model = LogisticRegression(C=3, max_iter=1000).fit(features[0], train.labels)
    yield "TF-IDF, logistic regression", list(map(model.decision_function, features))


def duplicate_questions(sources):
    shown, (train, test) = Table(), quora().split(SEED)

    def show(name, got):
        shown.add(
            {
                "Quora": name,
                "Accuracy, %": f"{100 * got['accuracy']:.1f}",
                "F1": f"{got['f1']:.3f}",
                "AUC": f"{got['auc']:.3f}",
            }
        )

    for name, (fitted, tested) in pair_baselines(train, test):
        threshold = 0.0 if "regression" in name else duplicates.best_threshold(train.labels, fitted)
        show(name, duplicates.measure(test.labels, tested, threshold))
    for source, vectors in sources.items():
        for name, got in w2v.duplicates(data(QUORA), vectors=vectors, seed=SEED).report["methods"].items():
            show(f"{name}, {source}", got)


def document_categories(sources):
    shown = Table()

    def show(file, name, got):
        scores = {key: f"{got[key]:.3f}" for key in ("micro_f1", "macro_f1", "precision_at_1")}
        shown.add({"File": file, "Method": name} | scores)

    for file in ("reuters", "wiki"):
        path = data(f"categories/{file}.jsonl.bz2")
        task = categories.label(read_articles(path), None, SEED)
        tfidf = TfidfVectorizer(sublinear_tf=True)
        svm = OneVsRestClassifier(LinearSVC(class_weight="balanced", random_state=SEED))
        svm.fit(tfidf.fit_transform(task.texts[task.train]), task.labels[task.train])
        scores = svm.decision_function(tfidf.transform(task.texts[task.test]))
        show(file, "TF-IDF, linear SVM", categories.measure(task.labels[task.test], scores > 0, scores))
        for source, vectors in sources.items():
            show(file, f"head, {source}", w2v.categorize(path, vectors=vectors, seed=SEED).report)


def search(sources):
    """How many of the labelled duplicates come back when all the questions are searched without labels."""
    pairs, shown = quora(), Table()
    labels = dict(zip(map(frozenset, pairs.questions), pairs.labels, strict=True))
    questions = list(dict.fromkeys(pairs.questions.ravel()))
    for name, threshold in (("all that are scored", 0), ("listed by default", None)):
        found = w2v.find_duplicates(questions, threshold=threshold, seed=SEED)
        both = (frozenset((pair["question1"], pair["question2"])) for pair in found)
        known = [labels[pair] for pair in both if pair in labels]
        shown.add(
            {
                f"Pairs among {len(questions):,} questions": name,
                "Count": f"{len(found):,}",
                "Duplicates found, %": f"{100 * sum(known) / sum(labels.values()):.0f}",
                "Right, % of those with a label": f"{100 * np.mean(known):.0f}",
            }
        )


def embedding(sources):
    """gensim is timed without the cutting into tokens, which `embed` has to do."""
    texts = np.resize(quora().questions.ravel(), EMBEDDED_TEXTS).tolist()
    vectors = sources.get("given vectors") or w2v.train(iter(texts))
    keyed, sentences = KeyedVectors(vectors.dim), list(map(vectors.tokenizer, texts))
    keyed.add_vectors(vectors.words, vectors.matrix)
    works = {"gensim": lambda: gensim_means(keyed, sentences), "embed": lambda: vectors.embed(texts)}
    np.testing.assert_allclose(works["embed"](), works["gensim"](), atol=1e-4)
    theirs, ours = (min(seconds_of(work)[0] for _ in range(3)) for work in works.values())
    Table().add(
        {
            "Texts": f"{len(texts):,}",
            "gensim, s": f"{theirs:.2f}",
            "embed, s": f"{ours:.2f}",
            "Ratio": f"{theirs / ours:.1f}",
        }
    )


PARTS = {
    "duplicates": duplicate_questions,
    "search": search,
    "categories": document_categories,
    "embed": embedding,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", help="a run to use as well as vectors trained on each file")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    sources = {"own vectors": None} | ({"given vectors": w2v.load(args.vectors)} if args.vectors else {})
    for part in args.only:
        PARTS[part](sources)
        print()
