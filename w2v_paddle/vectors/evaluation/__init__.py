"""Scores on analogy questions and on word pairs that people rated."""

import os
from pathlib import Path

from w2v_paddle.vectors.evaluation.analogies import Analogies, AnalogyScore
from w2v_paddle.vectors.evaluation.pairs import PairScore, RatedPairs

TestSet = Analogies | RatedPairs
Score = AnalogyScore | PairScore


def read_test_set(source: str | os.PathLike[str]) -> TestSet:
    path = Path(source)
    lines = [
        line.split() for line in path.read_text("utf-8-sig").split("\n") if line.strip() and line[0] != "#"
    ]
    if lines[0][0] != ":":
        return RatedPairs(path.stem, [(a, b) for a, b, _ in lines], [float(line[2]) for line in lines])
    sections: dict[str, list[tuple[str, ...]]] = {}
    for line in lines:
        if line[0] == ":":
            questions = sections.setdefault(line[1], [])
        else:
            questions.append(tuple(line))
    return Analogies(path.stem, sections)
