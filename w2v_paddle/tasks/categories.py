"""From articles with categories to a report on held-out articles, and a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.tasks.articles import read_articles
from w2v_paddle.tasks.distances import distances, gather
from w2v_paddle.tasks.features import stemmed
from w2v_paddle.tasks.fitting import Recipe, fit_head, use_device
from w2v_paddle.tasks.head import Features, Head
from w2v_paddle.tasks.labels import label
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.metrics import category_scores, f1
from w2v_paddle.tasks.model_folder import save_model
from w2v_paddle.tasks.models import CategoryModel, Encoder, chosen, warn_of_unknown
from w2v_paddle.tasks.output import Output, new_folder, write_csv
from w2v_paddle.tasks.result import Result
from w2v_paddle.tasks.table import Columns
from w2v_paddle.tasks.threads import on_one_thread
from w2v_paddle.tasks.vector_source import VectorSource, check_coverage, open_vectors, train_on
from w2v_paddle.text.texts import cut

MOST_WORDS = 50_000
RECIPE = Recipe(
    epochs=4,
    least_steps=20,
    batch_size=128,
    lr=2.5,
    dense_spread=0.03,
    least_spread=0.01,
    bias=-7,
    margin=6,
    balance=0.35,
)
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_THRESHOLDS = np.array(sorted(np.arange(-12, 8, 0.25), key=lambda value: abs(value + 1)))  # ties go to -1
_PARTS_FOR_A_THRESHOLD = 5


def _fit(features: Features, labels: np.ndarray, size: int, seed: int) -> tuple[Head, float]:
    """A head from the first articles. A trial head finds its threshold on a fifth that it never saw."""
    held = max(size // _PARTS_FOR_A_THRESHOLD, 1)
    rows = np.append(np.arange(size), np.arange(len(labels) - labels.shape[1], len(labels)))  # and the names
    logits = fit_head(features, labels, rows[held:], RECIPE, seed).logits(features.first(held))
    threshold = max(_THRESHOLDS, key=lambda value: float(f1(labels[:held], chosen(logits, value))))
    return fit_head(features, labels, rows, RECIPE, seed), float(threshold)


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


@on_one_thread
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
    groups = gather(articles, [compare] if isinstance(compare, str) else compare)
    task = label(articles, min_articles, seed)
    train = np.random.default_rng(seed).permutation(task.train)
    with new_folder(output) as folder:
        vectors = open_vectors(vectors) or train_on(articles.texts[train], seed, window=10)
        texts = cut(articles.texts, vectors.tokenizer)
        learnt, held = texts.only(train), texts.only(task.test)
        check_coverage(learnt, vectors)
        lexicons = Lexicon.of(learnt, MOST_WORDS), Lexicon.of(stemmed(learnt), MOST_WORDS)
        encoder = Encoder(CategoryModel.extract, vectors, *lexicons)
        tested, known = encoder(held), encoder.knows(held)
        warn_of_unknown(known)

        # A category's name is one more example of it, which helps those that have few.
        names = cut([name.replace("_", " ") for name in task.names], vectors.tokenizer)
        features = Features.joined([encoder(learnt), encoder(names)])
        labels = np.vstack([task.labels[train], np.eye(len(names), dtype=bool)])
        curve = []
        for size in sorted({max(int(share * train.size), 2) for share in _CURVE_SHARES}):
            head, threshold = _fit(features, labels, size, seed)
            logits = head.logits(tested)
            scores = category_scores(
                task.labels[task.test], chosen(logits, threshold) & known[:, None], logits
            )
            curve.append({"articles": size} | scores)

        model = CategoryModel(encoder, head, task.names, threshold, [articles.column])
        report: dict[str, Any] = {
            "train": len(learnt),
            "test": len(held),
            "left_out": len(texts) - len(learnt) - len(held),
            "categories": len(names),
            **scores,
            "learning_curve": curve,
            "distances": distances(texts, groups, encoder),
        }
        if folder:
            _draw(report, folder)
            save_model(model, report, folder)
    return Result(report, model, folder)
