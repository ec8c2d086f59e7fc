"""From articles with categories to a report on held-out articles, and a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.articles import Articles, read_articles
from w2v_paddle.tasks.distances import distances, gather
from w2v_paddle.tasks.features import article_features, stemmed
from w2v_paddle.tasks.head import Features, Head, Recipe, fit_head
from w2v_paddle.tasks.job import Result, VectorSource, check_coverage, open_vectors, train_on, use_device
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.model_folder import Output, new_folder, save_model, write_csv
from w2v_paddle.tasks.models import CategoryModel, Encoder, chosen
from w2v_paddle.tasks.split import hold_out, identities
from w2v_paddle.tasks.table import Columns
from w2v_paddle.text.texts import cut
from w2v_paddle.vectors.plots.reports import plot_distances, plot_learning_curve
from w2v_paddle.vectors.word_vectors import check_positive

MOST_CATEGORIES, MOST_WORDS = 2000, 50_000
FEW_CATEGORIES, USUAL_MIN_ARTICLES = 200, 10
RECIPE = Recipe(
    epochs=10,
    batch_size=32,
    lr=1.0,
    dropout=0.1,
    dense_spread=0.04,
    first_bias=-5.0,
    margin=3.0,
    balance=0.35,
)
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)
_THRESHOLDS = np.array(sorted(np.arange(-8, 8, 0.25), key=lambda value: abs(value + 1)))  # ties go to -1
_PARTS_FOR_A_THRESHOLD = 5


@dataclass(frozen=True, eq=False)
class Labelled:
    """The articles that have one of the categories to be learnt, and their split."""

    names: list[str]
    texts: np.ndarray
    labels: np.ndarray
    train: np.ndarray
    test: np.ndarray


def _usual_min_articles(counts: Counter[str]) -> int:
    if len(counts) <= FEW_CATEGORIES:
        return 1
    return USUAL_MIN_ARTICLES if sorted(counts.values())[-2] >= USUAL_MIN_ARTICLES else 2


def _names(articles: Articles, min_articles: int | None) -> list[str]:
    check_positive(min_articles=min_articles)
    counts = Counter(name for names in articles.categories for name in names)
    least = min_articles or _usual_min_articles(counts)
    names = sorted(name for name, count in counts.items() if count >= least)
    if len(counts) < 2:
        raise InputError(
            f"The articles have {'one' if counts else 'no'} category, and learning needs two. Add some."
        )
    if not 2 <= len(names) <= MOST_CATEGORIES:
        raise InputError(
            f"{len(names):,} of {len(counts):,} categories have {least:,} articles or more. Learning takes "
            f"from 2 to {MOST_CATEGORIES:,}. {'Lower' if len(names) < 2 else 'Raise'} min_articles."
        )
    if rare := len(counts) - len(names):
        warn(f"Leaving out {rare:,} of {len(counts):,} categories: they have under {least:,} articles.")
    return names


def label(articles: Articles, min_articles: int | None, seed: int) -> Labelled:
    names = _names(articles, min_articles)
    columns = {name: column for column, name in enumerate(names)}
    labels = np.zeros((len(articles.texts), len(names)), bool)
    for row, own in zip(labels, articles.categories, strict=True):
        row[[columns[name] for name in own if name in columns]] = True
    kept = labels.any(axis=1)
    if not kept.all():
        warn(f"Leaving out {(~kept).sum():,} of {kept.size:,} articles: they have no category to learn.")
    texts, labels = articles.texts[kept], labels[kept]
    if articles.is_test is None:
        return Labelled(names, texts, labels, *hold_out(identities(texts), labels, seed))
    train, test = np.flatnonzero(~articles.is_test[kept]), np.flatnonzero(articles.is_test[kept])
    if train.size < 2 or not test.size:
        raise InputError(
            f"The split column has {train.size:,} articles to train on and {test.size:,} to test. "
            "Mark some of each, or remove the column."
        )
    return Labelled(names, texts, labels, train, test)


def measure(labels: np.ndarray, answers: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Macro F1 is over the categories that some row has or is given."""
    used = np.flatnonzero((labels | answers).any(axis=0))
    return {
        "micro_f1": float(f1_score(labels, answers, average="micro")),
        "macro_f1": float(f1_score(labels, answers, labels=used, average="macro")),
        "precision_at_1": float(labels[np.arange(len(labels)), scores.argmax(axis=1)].mean()),
    }


def _fit(features: Features, labels: np.ndarray, names: Features, seed: int) -> tuple[Head, float]:
    """A head from all these shuffled rows. A trial head finds its threshold on a fifth that it never saw."""
    held = max(len(labels) // _PARTS_FOR_A_THRESHOLD, 1)
    # A category's name is one more example of it, which helps those that have few.
    features, labels = Features.joined([features, names]), np.vstack([labels, np.eye(len(names), dtype=bool)])
    logits = fit_head(features[held:], labels[held:], RECIPE, seed).logits(features[:held])

    def micro_f1(threshold: float) -> float:
        answers = chosen(logits, threshold)
        return 2 * (answers & labels[:held]).sum() / (answers.sum() + labels[:held].sum())

    return fit_head(features, labels, RECIPE, seed), float(max(_THRESHOLDS, key=micro_f1))


def _draw(report: dict[str, Any], folder: Path) -> None:
    names, counts, matrix = (report["distances"][key] for key in ("names", "articles", "matrix"))
    rows = ([name, count, *row] for name, count, row in zip(names, counts, matrix, strict=True))
    write_csv(folder / "distances.csv", [["category", "articles", *names], *rows])
    plot_learning_curve(folder / "learning_curve.png", report["learning_curve"])
    try:
        plot_distances(folder / "distances.png", names, counts, matrix)
    except InputError:  # no font here has the names' script, but the viewer of an SVG may
        plot_distances(folder / "distances.svg", names, counts, matrix)


def categorize(
    data: Any,
    *,
    vectors: VectorSource = None,
    output: Output = None,
    column: Columns = (),
    separator: str | None = None,
    min_articles: int | None = None,
    compare: Sequence[str] = (),
    encoding: str | None = None,
    device: str = "auto",
    seed: int = 1,
) -> Result:
    """Learn from a file, a data frame or a list of (text, categories), and test on its split or on a fifth.

    Without `vectors`, they are trained on the training articles. Without `output`, nothing is saved.
    `compare` names the categories, or patterns such as `*mathematicians`, whose distances are reported.
    """
    use_device(device, seed)
    articles = read_articles(data, column, encoding, separator)
    groups, task = (
        gather(articles, [compare] if isinstance(compare, str) else compare),
        label(articles, min_articles, seed),
    )
    train = np.random.default_rng(seed).permutation(task.train)
    with new_folder(output) as folder:
        vectors = open_vectors(vectors) or train_on(task.texts[train], seed, window=15)
        texts = cut(task.texts[train], vectors.tokenizer)
        check_coverage(texts, vectors)
        encoder = Encoder(
            article_features, vectors, Lexicon.of(texts, MOST_WORDS), Lexicon.of(stemmed(texts), MOST_WORDS)
        )
        features, tested = encoder(task.texts[train]), encoder(task.texts[task.test])
        names = encoder(np.array([name.replace("_", " ") for name in task.names], object))
        known = encoder.knows(task.texts[task.test])

        curve = []
        for size in sorted({max(int(share * train.size), 2) for share in (*_CURVE_SHARES, 1)}):
            head, threshold = _fit(features[:size], task.labels[train[:size]], names, seed)
            logits = head.logits(tested)
            scores = measure(task.labels[task.test], chosen(logits, threshold) & known[:, None], logits)
            curve.append({"articles": size} | scores)

        model = CategoryModel(encoder, head, task.names, threshold, [articles.column])
        counts = {
            "train": train.size,
            "test": task.test.size,
            "left_out": len(articles.texts) - len(task.texts),
        }
        report: dict[str, Any] = {**counts, "categories": len(task.names), **scores, "learning_curve": curve}
        report["distances"] = distances(articles, groups, encoder)
        if folder:
            _draw(report, folder)
            save_model(model, report, folder)
    return Result(report, model, folder)
