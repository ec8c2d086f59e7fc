"""What a task gives back, and its report as tables for a terminal or a notebook."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w2v_paddle.tasks.models import DuplicateModel, Model
from w2v_paddle.vectors.notebook import html_table

Rows = list[list[str]]  # the first is the header

_MEANINGS = {
    "majority": "always the commoner answer",
    "classic": "summed CBOW vectors of the questions, no stop words",
    "doc2vec": "inferred by PV-DBOW trained on the questions",
    "sum": "summed vectors",
    "mean": "mean vectors",
    "tfidf": "vectors weighted by TF-IDF",
    "sif": "vectors weighted by SIF",
    "overlap": "TF-IDF of the words, no vectors",
    "alignment": "each word against its best match",
    "head": "trained on vectors, alignment, words and bigrams",
}


def _of_duplicates(report: dict[str, Any]) -> tuple[str, list[Rows]]:
    rows = [["method", "accuracy", "F1", "AUC", "threshold", ""]]
    for name, got in report["methods"].items():
        figures = (f"{got[key]:.3f}" for key in ("f1", "auc", "threshold"))
        rows.append([name, f"{got['accuracy']:.1%}", *figures, _MEANINGS[name]])
    return f"{report['train']:,} pairs to learn from, {report['test']:,} held out", [rows]


def _of_categories(report: dict[str, Any]) -> tuple[str, list[Rows]]:
    summary = (
        f"{report['categories']:,} categories; {report['train']:,} articles to learn from, "
        f"{report['test']:,} held out, {report['left_out']:,} left out\n"
        f"micro F1 {report['micro_f1']:.3f}, macro F1 {report['macro_f1']:.3f}, "
        f"precision at 1 {report['precision_at_1']:.3f}"
    )
    curve = [["articles", "micro F1", "macro F1", "precision at 1"]]
    for size, *scores in (point.values() for point in report["learning_curve"]):
        curve.append([f"{size:,}", *(f"{score:.3f}" for score in scores)])
    distances = [["distances", "articles"]]
    for number, (name, count, row) in enumerate(zip(*report["distances"].values(), strict=True), 1):
        distances[0].append(str(number))
        distances.append([f"{number} {name}", f"{count:,}", *(f"{distance:.2f}" for distance in row)])
    return summary, [curve, distances]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    report: dict[str, Any]  # as `--json` prints it
    model: Model
    folder: Path | None

    def tables(self) -> tuple[str, list[Rows]]:
        """The report for reading: a summary, and its tables."""
        return (_of_duplicates if isinstance(self.model, DuplicateModel) else _of_categories)(self.report)

    def __repr__(self) -> str:
        summary, tables = self.tables()
        if isinstance(self.model, DuplicateModel):
            summary += "\n{}: accuracy {}, F1 {}, AUC {}".format(*tables[0][-1][:4])
        return "Result(" + summary.replace("\n", "; ") + ")"

    def _repr_html_(self) -> str:
        summary, tables = self.tables()
        captions = [summary.replace("\n", "; "), ""]
        return "".join(
            html_table(text, rows[1:], rows[0]) for text, rows in zip(captions, tables, strict=False)
        )
