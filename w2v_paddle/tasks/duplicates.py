"""From labelled pairs of questions to a report on held-out pairs, and a model."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from w2v_paddle.config import configure
from w2v_paddle.tasks.comparisons import by_glossaries, by_own_vectors
from w2v_paddle.tasks.features import PairExtractor
from w2v_paddle.tasks.learning import learning
from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.metrics import best_threshold, pair_scores
from w2v_paddle.tasks.models import DuplicateModel, Encoder
from w2v_paddle.tasks.output import Output
from w2v_paddle.tasks.own_vectors import Training
from w2v_paddle.tasks.pairs import COLUMNS, read_pairs
from w2v_paddle.tasks.recipe import Recipe
from w2v_paddle.tasks.result import Result
from w2v_paddle.tasks.table import Columns, Table
from w2v_paddle.tasks.vector_source import VectorSource, check_coverage
from w2v_paddle.text.arrays import strings
from w2v_paddle.text.texts import cut
from w2v_paddle.text.tokenizer import Tokenizer

RECIPE = Recipe(
    epochs=6, least_steps=150, batch_size=256, lr=0.07, dense_spread=1, least_spread=0.5, hidden=128
)
_PLOTTED_THRESHOLDS = np.linspace(0, 1, 201)


def _draw(scores: dict[str, np.ndarray], labels: np.ndarray, report: dict[str, Any], folder: Path) -> None:
    from w2v_paddle.vectors.plots.reports import plot_thresholds

    curves = {
        name: [np.mean((each >= least) == labels) for least in _PLOTTED_THRESHOLDS]
        for name, each in scores.items()
        if name != "majority"
    }
    plot_thresholds(folder / "thresholds.png", _PLOTTED_THRESHOLDS, curves, report["methods"])


def learn_duplicates(table: Table, source: VectorSource, output: Output, device: str, seed: int) -> Result:
    configure(device=device, seed=seed)  # refuses bad ones
    train, test = read_pairs(table).split(seed)
    training = Training(train.questions, seed, {"subwords": True}, for_much_text={"epochs": 6, "window": 10})
    with learning(source, training, output, device) as work:
        from w2v_paddle.tasks.fitting import fit_head

        cuts = {
            tokenizer: [cut(side.questions.ravel(), tokenizer) for side in (train, test)]
            for tokenizer in {Tokenizer(), work.tokenizer}
        }
        on_their_own = partial(by_own_vectors, questions=train.questions, sides=cuts[Tokenizer()], seed=seed)
        wait_for_doc2vec = work.start(partial(on_their_own, "doc2vec"))
        learnt, held = sides = cuts[work.tokenizer]
        lexicons = Lexicon.of(learnt), Lexicon.of(learnt.bigrams(strings(learnt.words)))
        classic = on_their_own("classic")

        encoder = Encoder(PairExtractor, work.wait_for_vectors(), *lexicons)
        of_learnt, of_held = (encoder.over(side.words) for side in sides)
        check_coverage(learnt, of_learnt.glossary.table)
        features = of_learnt(learnt)
        wait_for_the_rest = work.start(partial(by_glossaries, sides, [of_learnt.glossary, of_held.glossary]))
        head = fit_head(features, train.labels[:, None], np.arange(len(train)), RECIPE, seed)
        model = DuplicateModel(encoder, head, ["duplicate"], 0.0, list(table.columns(COLUMNS)[:2]))
        of_the_head = model.scores(held, of_held)

        unlabelled = classic | wait_for_doc2vec() | wait_for_the_rest()
        thresholds = {name: best_threshold(train.labels, each[0]) for name, each in unlabelled.items()}
        scores = {
            "majority": np.full(len(test), train.labels.mean()),
            **{name: each[1] for name, each in unlabelled.items()},
            "head": of_the_head,
        }
        methods = {name: pair_scores(test.labels, scores[name], thresholds.get(name, 0.5)) for name in scores}
        report = {"train": len(train), "test": len(test), "methods": methods}
        return work.finish(model, report, partial(_draw, scores, test.labels, report))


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
