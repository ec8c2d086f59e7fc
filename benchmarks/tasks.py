"""The accuracy figures of docs/tasks.md. The peers' figures, and all times, are in task_cases.py's rows."""

import argparse

import numpy as np
from common import Table, data

import w2v_paddle as w2v

GROUPS = [
    ["History", "Ancient_history", "War"],
    ["Animals", "Pets", "Domesticated_animals"],
    ["Mathematics", "*mathematicians", "Logic"],
    ["Philosophy", "*philosophers", "Ethics"],
]


def duplicate_questions(vectors):
    shown = Table()
    for name, got in w2v.duplicates(data("pairs/quora.csv.bz2"), vectors=vectors).report["methods"].items():
        shown.add({"Quora": name, "Accuracy, %": f"{100 * got['accuracy']:.1f}", "AUC": f"{got['auc']:.3f}"})


def document_categories(vectors):
    shown, group_of = Table(), {name: group for group in GROUPS for name in group}
    for file, compare in (("reuters", []), ("wiki", list(group_of))):
        report = w2v.categorize(data(f"categories/{file}.jsonl.bz2"), vectors=vectors, compare=compare).report
        scores = {key: f"{report[key]:.3f}" for key in ("micro_f1", "macro_f1", "precision_at_1")}
        shown.add({"File": file} | scores)

    print()
    shown, (names, counts, matrix) = Table(), report["distances"].values()
    for name, count, row in zip(names, counts, matrix, strict=True):
        nearest = np.argsort(row)[1]
        found = {"Nearest": names[nearest], "Distance": f"{row[nearest]:.2f}"}
        shown.add(
            {"Category": name, "Articles": count, **found, "Own group": names[nearest] in group_of[name]}
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", help="a run to use in the place of vectors trained on each file")
    args = parser.parse_args()
    duplicate_questions(args.vectors)
    print()
    document_categories(args.vectors)
