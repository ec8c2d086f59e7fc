"""From labelled pairs of questions to a report on held-out pairs, and a model."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.tasks.alignment import alignment_scores
from w2v_paddle.tasks.features import pair_cosines, tfidf_cosines
from w2v_paddle.tasks.fitting import Recipe, fit_head, use_device
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.metrics import best_threshold, pair_scores
from w2v_paddle.tasks.model_folder import save_model
from w2v_paddle.tasks.models import DuplicateModel, Encoder
from w2v_paddle.tasks.output import Output, new_folder
from w2v_paddle.tasks.pairs import COLUMNS, Pairs, read_pairs
from w2v_paddle.tasks.result import Result
from w2v_paddle.tasks.table import Columns, Table
from w2v_paddle.tasks.threads import on_one_thread, side_by_side
from w2v_paddle.tasks.vector_source import VectorSource, check_coverage, open_vectors, train_on
from w2v_paddle.text.texts import Texts, cut
from w2v_paddle.vectors.embedding import Pooling

RECIPE = Recipe(
    epochs=5, least_steps=150, batch_size=256, lr=0.07, dense_spread=1, least_spread=0.5, hidden=128
)
_OWN_VECTORS: dict[str, tuple[str, dict[str, Any]]] = {  # rows of the report that train their own
    "classic": ("sum", {"model": "cbow", "dim": 100, "stop_words": "english", "epochs": 15, "lr": 0.05}),
    "doc2vec": ("infer", {"model": "doc2vec", "doc_model": "dbow", "lr": 0.05}),
}
_PLOTTED_THRESHOLDS = np.linspace(0, 1, 201)

Scorer = Callable[[Texts], np.ndarray]


def _pooled_cosines(pooling: Pooling, texts: Texts) -> np.ndarray:
    return pair_cosines(pooling.pool(texts))


def _scorers(
    train: Pairs, test: Pairs, sides: list[Texts], encoder: Encoder, seed: int
) -> Iterator[tuple[str, Scorer, list[Texts]]]:
    """The ways of comparing two questions that need no labels, each with the questions as it cuts them."""
    for name, (method, settings) in _OWN_VECTORS.items():
        try:
            own = train_on(train.questions, seed, **settings)
        except InputError as error:
            warn(f"The report has no {name} row. {str(error).partition('. ')[0]}.")
        else:
            own_sides = [cut(side.questions.ravel(), own.tokenizer) for side in (train, test)]
            yield name, partial(_pooled_cosines, Pooling(own, method)), own_sides
    for method in ("sum", "mean", "tfidf", "sif"):
        yield method, partial(_pooled_cosines, Pooling(encoder.vectors, method).fitted(sides[0])), sides
    yield "overlap", partial(tfidf_cosines, lexicon=encoder.words), sides
    yield "alignment", partial(alignment_scores, vectors=encoder.vectors, lexicon=encoder.words), sides


def _scores(scorer: Scorer, texts: Texts) -> np.ndarray:
    return np.concatenate(side_by_side(scorer, texts.parts()), dtype=float)


def _draw(scores: dict[str, np.ndarray], labels: np.ndarray, report: dict[str, Any], folder: Path) -> None:
    from w2v_paddle.vectors.plots.reports import plot_thresholds

    curves = {
        name: [np.mean((each >= least) == labels) for least in _PLOTTED_THRESHOLDS]
        for name, each in scores.items()
        if name != "majority"
    }
    plot_thresholds(folder / "thresholds.png", _PLOTTED_THRESHOLDS, curves, report["methods"])


@on_one_thread
def learn_duplicates(table: Table, source: VectorSource, output: Output, device: str, seed: int) -> Result:
    use_device(device, seed)
    train, test = read_pairs(table).split(seed)
    with new_folder(output) as folder:
        vectors = open_vectors(source) or train_on(train.questions, seed, subwords=True)
        learnt, held = (cut(side.questions.ravel(), vectors.tokenizer) for side in (train, test))
        check_coverage(learnt, vectors)
        encoder = Encoder(DuplicateModel.extract, vectors, Lexicon.of(learnt), Lexicon.of(learnt.bigrams()))

        scores = {"majority": np.full(len(test), train.labels.mean())}
        thresholds = {"majority": 0.5, "head": 0.5}
        for name, scorer, sides in _scorers(train, test, [learnt, held], encoder, seed):
            thresholds[name] = best_threshold(train.labels, _scores(scorer, sides[0]))
            scores[name] = _scores(scorer, sides[1])
        head = fit_head(encoder(learnt), train.labels[:, None], np.arange(len(train)), RECIPE, seed)
        model = DuplicateModel(encoder, head, ["duplicate"], 0.0, list(table.columns(COLUMNS)[:2]))
        scores["head"] = _scores(model.scores, held)

        methods = {name: pair_scores(test.labels, scores[name], thresholds[name]) for name in scores}
        report = {"train": len(train), "test": len(test), "methods": methods}
        if folder:
            _draw(scores, test.labels, report, folder)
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
