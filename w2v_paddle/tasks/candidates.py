"""Which questions are worth comparing, in time that grows in step with their number."""

from collections.abc import Callable

import numpy as np

from w2v_paddle.tasks.lexicon import Lexicon
from w2v_paddle.tasks.threads import side_by_side
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors.search import unit

PAIRS_AT_ONCE = 5000
_SORTED_BY = (0, 1, 3, 9)  # the draws after an order's own: of 13 or more orders, no two share two
_RARITY_POWER = 5  # of a word's chance to be drawn
_SKETCH_DIM = 64
_PARTNERS_A_QUESTION = 10


def score_pairs(score: Callable[[np.ndarray], np.ndarray], pairs: np.ndarray) -> np.ndarray:
    parts = (pairs[start : start + PAIRS_AT_ONCE] for start in range(0, len(pairs), PAIRS_AT_ONCE))
    return np.concatenate([[], *side_by_side(score, parts)])


def _draws(texts: Texts, chances: np.ndarray, orders: int, random: np.random.Generator) -> list[np.ndarray]:
    """For each order, a word of each text. Texts draw the same one as often as they overlap (MinHash)."""

    def draw(waits: np.ndarray) -> np.ndarray:
        first = np.minimum.reduceat(waits.take(texts.ids), texts.starts[:-1])
        return first.view(np.uint32).astype(np.uint16)  # names the word, and sorts by radix

    return side_by_side(draw, random.standard_exponential((orders, chances.size), np.float32) / chances)


def neighbours(
    texts: Texts, lexicon: Lexicon, orders: int, reach: int, least_cosine: float, seed: int
) -> np.ndarray:
    """Sort the texts by words drawn from them, in several orders, and pair the like ones in reach."""
    random, entries = np.random.default_rng(seed), lexicon.look_up(texts.words)
    shared = texts.where(entries.known[texts.ids])
    rows = np.flatnonzero(shared.sizes)
    draws = _draws(shared[rows], entries.rarity**_RARITY_POWER, orders, random)
    # A random projection of TF-IDF, whose cosines are right to about a tenth.
    signs = random.integers(2, size=(len(texts.words), _SKETCH_DIM), dtype=np.int8) * 2 - 1
    sketches = unit(texts.tokens() @ (signs * entries.rarity[:, None]))[rows]
    lots = random.integers(2**16, size=(orders, rows.size), dtype=np.uint16)

    def close(number: int) -> np.ndarray:
        """A pair is one number, `first * len(texts) + second`, which sorts many times faster than two."""
        wording = (sketches[:, number] * 2**14).astype(np.int16)  # keeps copies side by side
        words = (draws[(number + later) % orders] for later in reversed(_SORTED_BY))
        order = np.lexsort((lots[number], wording, *words))
        line, places, codes = sketches.take(order, axis=0), rows[order], []
        for gap in range(1, reach + 1):
            alike = np.flatnonzero(np.einsum("ij,ij->i", line[:-gap], line[gap:]) >= least_cosine)
            a, b = places[alike], places[alike + gap]
            codes.append(np.minimum(a, b) * len(texts) + np.maximum(a, b))
        return np.concatenate(codes)

    found = np.sort(np.concatenate(side_by_side(close, range(orders))))
    return np.column_stack(np.divmod(found[np.diff(found, prepend=-1) > 0], len(texts)))


def best_first(scores: np.ndarray, least: float) -> np.ndarray:
    """The places of the scores that reach `least`."""
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")]


def are_best_few(pairs: np.ndarray) -> np.ndarray:
    """For pairs in order from the best, whether each is among the first few of either of its questions."""
    order = np.argsort(pairs.ravel(), kind="stable")
    rows = pairs.ravel()[order]
    places = np.arange(rows.size) - np.searchsorted(rows, rows)
    is_kept = np.zeros(len(pairs), bool)
    is_kept[order[places < _PARTNERS_A_QUESTION] // 2] = True
    return is_kept
