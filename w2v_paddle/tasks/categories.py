"""From articles with categories to a report on held-out articles, and a model."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.articles import read_articles
from w2v_paddle.tasks.distances import distances, gather
from w2v_paddle.tasks.features import ArticleExtractor, stemmed
from w2v_paddle.tasks.head import Features, Head
from w2v_paddle.tasks.labels import label
from w2v_paddle.tasks.learning import learning
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.metrics import category_scores, f1_at
from w2v_paddle.tasks.models import CategoryModel, Encoder, chosen, warn_of_unknown
from w2v_paddle.tasks.output import Output, write_csv
from w2v_paddle.tasks.own_vectors import Training
from w2v_paddle.tasks.recipe import Recipe
from w2v_paddle.tasks.result import Result
from w2v_paddle.tasks.table import Columns
from w2v_paddle.tasks.vector_source import VectorSource, check_coverage
from w2v_paddle.text.texts import cut

MOST_WORDS = 50_000
RECIPE = Recipe(
    epochs=3,
    least_steps=20,
    batch_size=128,
    lr=3.2,
    dense_spread=0.022,
    least_spread=0.01,
    bias=-7,
    margin=6,
    balance=0.35,
)
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_THRESHOLDS = np.array(sorted(np.arange(-12, 8, 0.25), key=lambda value: abs(value + 1)))  # ties go to -1


def _threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    scores = np.where(chosen(logits, np.inf), np.inf, logits)  # a row's best passes any
    return float(_THRESHOLDS[f1_at(labels, scores, _THRESHOLDS).argmax()])


def _heads(features: Features, labels: np.ndarray, seed: int) -> Iterator[tuple[int, Head, float]]:
    """A head and its threshold for each point of the learning curve. The last rows are the categories' names.

    The threshold is found by the head of the point before, on the articles that this point adds.
    """
    from w2v_paddle.tasks.fitting import fit_head

    articles = len(labels) - labels.shape[1]
    sizes = sorted({max(int(share * articles), 2) for share in _CURVE_SHARES})

    def fit(size: int) -> Head:
        return fit_head(features, labels, np.r_[:size, articles : len(labels)], RECIPE, seed)

    head = fit(sizes[0] // 2)
    for seen, size in pairwise([sizes[0] // 2, *sizes]):
        threshold = _threshold(head.logits(features[seen:size]), labels[seen:size])
        head = fit(size)
        yield size, head, threshold


def _draw(report: dict[str, Any], folder: Path) -> None:
    from w2v_paddle.vectors.plots.reports import plot_distances, plot_learning_curve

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
    configure(device=device, seed=seed)  # refuses bad ones
    articles = read_articles(data, column, encoding, separator)
    groups = gather(articles, [compare] if isinstance(compare, str) else compare)
    task = label(articles, min_articles, seed)
    train = np.random.default_rng(seed).permutation(task.train)
    training = Training(articles.texts[train], seed, {"window": 10}, for_much_text={"epochs": 4})
    with learning(vectors, training, output, device) as work:
        # A category's name is one more example of it, which helps those that have few.
        names = [name.replace("_", " ") for name in task.names]
        texts = cut([*articles.texts, *names], work.tokenizer)
        learnt = texts.only(train)
        lexicons = Lexicon.of(learnt, MOST_WORDS), Lexicon.of(stemmed(learnt), MOST_WORDS)
        encoder = Encoder(ArticleExtractor, work.wait_for_vectors(), *lexicons)
        extractor = encoder.over(texts.words)
        check_coverage(texts[train], extractor.glossary.table)
        known = extractor.glossary.knows(texts[task.test])
        warn_of_unknown(known)

        features = extractor(texts[np.r_[train, len(articles.texts) : len(texts)]])
        tested = extractor(texts[task.test])
        labels = np.vstack([task.labels[train], np.eye(len(names), dtype=bool)])
        curve = []
        for size, head, threshold in _heads(features, labels, seed):
            logits = head.logits(tested)
            scores = category_scores(
                task.labels[task.test], chosen(logits, threshold) & known[:, None], logits
            )
            curve.append({"articles": size} | scores)

        model = CategoryModel(encoder, head, task.names, threshold, [articles.column])
        report: dict[str, Any] = {
            "train": train.size,
            "test": task.test.size,
            "left_out": len(articles.texts) - train.size - task.test.size,
            "categories": len(names),
            **scores,
            "learning_curve": curve,
            "distances": distances(extractor.topics(texts)[: len(articles.texts)], groups),
        }
        return work.finish(model, report, partial(_draw, report))
