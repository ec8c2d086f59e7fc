"""Scores on analogy questions and on word pairs that people rated."""

from w2v_paddle.vectors.evaluation.analogies import Analogies, AnalogyScore
from w2v_paddle.vectors.evaluation.pairs import PairScore, RatedPairs
from w2v_paddle.vectors.evaluation.reading import NAMED_SETS, TestSet, read_test_set, read_test_sets

Score = AnalogyScore | PairScore

__all__ = [
    "NAMED_SETS",
    "Analogies",
    "AnalogyScore",
    "PairScore",
    "RatedPairs",
    "Score",
    "TestSet",
    "read_test_set",
    "read_test_sets",
]
