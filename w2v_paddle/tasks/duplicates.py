"""From labelled pairs of questions to a report on held-out pairs, and a model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score, roc_curve

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.alignment import alignment_scores
from w2v_paddle.tasks.features import pair_cosines, pair_features, tfidf_cosines
from w2v_paddle.tasks.head import Recipe, fit_head
from w2v_paddle.tasks.job import Result, VectorSource, check_coverage, open_vectors, train_on, use_device
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.model_folder import Output, new_folder, save_model
from w2v_paddle.tasks.models import DuplicateModel, Encoder, in_parts
from w2v_paddle.tasks.pairs import COLUMNS, Pairs, read_pairs
from w2v_paddle.tasks.table import Columns, Table
from w2v_paddle.text.texts import Texts, cut
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import Pooling
from w2v_paddle.vectors.plots.reports import plot_thresholds

MOST_TERMS = 500_000
RECIPE = Recipe(epochs=8, batch_size=128, lr=0.1, dropout=0.25, hidden=256)
_OWN_VECTORS: dict[str, tuple[str, dict[str, Any]]] = {  # rows of the report that train their own
    "classic": ("sum", {"model": "cbow", "dim": 100, "stop_words": "english"}),
    "doc2vec": ("infer", {"model": "doc2vec", "doc_model": "dbow"}),
}
_PLOTTED_THRESHOLDS = np.linspace(0, 1, 201)

Scorer = Callable[[Texts], np.ndarray]


def best_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """The most accurate on these rows, halfway between two of their scores."""
    false, true, thresholds = roc_curve(labels, scores, drop_intermediate=False)
    best = np.argmax(true * labels.sum() - false * (~labels).sum())
    edges = [scores.max() + 1e-3, *thresholds[1:], scores.min() - 1e-3]
    return float(edges[best] + edges[best + 1]) / 2


def measure(labels: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    return {
        "accuracy": float(accuracy_score(labels, scores >= threshold)),
        "f1": float(f1_score(labels, scores >= threshold)),
        "auc": float(roc_auc_score(labels, scores)),
        "threshold": threshold,
    }


def _pooled_cosines(pooling: Pooling, texts: Texts) -> np.ndarray:
    return pair_cosines(pooling.pool(texts))


def _scorers(
    train: Pairs, texts: Texts, encoder: Encoder, seed: int
) -> Iterator[tuple[str, Vectors, Scorer]]:
    """The ways of comparing two questions that need no labels."""
    for name, (method, settings) in _OWN_VECTORS.items():
        try:
            own = train_on(train.questions, seed, **settings)
        except InputError as error:
            warn(f"The report has no {name} row. {str(error).partition('. ')[0]}.")
        else:
            yield name, own, partial(_pooled_cosines, Pooling(own, method))
    vectors = encoder.vectors
    for method in ("sum", "mean", "tfidf", "sif"):
        yield method, vectors, partial(_pooled_cosines, Pooling(vectors, method).fitted(texts))
    yield "overlap", vectors, partial(tfidf_cosines, lexicon=encoder.words)
    yield "alignment", vectors, partial(alignment_scores, vectors=vectors, lexicon=encoder.words)


def _scores(scorer: Scorer, vectors: Vectors, pairs: Pairs) -> np.ndarray:
    return np.concatenate([scorer(texts) for texts in in_parts(pairs.questions, vectors)]).astype(float)


def learn_duplicates(table: Table, source: VectorSource, output: Output, device: str, seed: int) -> Result:
    use_device(device, seed)
    train, test = read_pairs(table).split(seed)
    with new_folder(output) as folder:
        vectors = open_vectors(source) or train_on(train.questions, seed, subwords=True)
        texts = cut(train.questions.ravel(), vectors.tokenizer)
        check_coverage(texts, vectors)
        encoder = Encoder(
            pair_features, vectors, Lexicon.of(texts, MOST_TERMS), Lexicon.of(texts.bigrams(), MOST_TERMS)
        )

        scores = {"majority": np.full(len(test), train.labels.mean())}
        thresholds = {"majority": 0.5, "head": 0.5}
        for name, used, scorer in _scorers(train, texts, encoder, seed):
            thresholds[name] = best_threshold(train.labels, _scores(scorer, used, train))
            scores[name] = _scores(scorer, used, test)
        head = fit_head(encoder(train.questions), train.labels[:, None], RECIPE, seed)
        model = DuplicateModel(encoder, head, ["duplicate"], 0.0, list(table.columns(COLUMNS)[:2]))
        scores["head"] = model.scores(test.questions)

        methods = {name: measure(test.labels, scores[name], thresholds[name]) for name in scores}
        report = {"train": len(train), "test": len(test), "methods": methods}
        if folder:
            curves = {
                name: [np.mean((each >= least) == test.labels) for least in _PLOTTED_THRESHOLDS]
                for name, each in scores.items()
                if name != "majority"
            }
            plot_thresholds(folder / "thresholds.png", _PLOTTED_THRESHOLDS, curves, methods)
            save_model(model, report, folder)
    return Result(report, model, folder)


def duplicates(
    data: Any,
    *,
    vectors: VectorSource = None,
    output: Output = None,
    column: Columns = (),
    encoding: str | None = None,
    device: str = "auto",
    seed: int = 1,
) -> Result:
    """Learn from a file, a data frame or a list of (question, question, label), and test on a fifth.

    Without `vectors`, they are trained on the training questions. Without `output`, nothing is saved.
    """
    return learn_duplicates(Table(data, column, encoding), vectors, output, device, seed)
