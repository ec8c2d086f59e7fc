"""How likely each word is to be kept, and to be drawn as noise."""

import numpy as np

from w2v_paddle.data.store import Corpus

WELL_COVERED = 100  # occurrences of a word
_LONG_SENTENCE = 20
_THRESHOLDS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
_LEAST_KEPT_SHARE = 0.4


def keep_probabilities(counts: np.ndarray, sample: float, rule: str = "word2vec") -> np.ndarray:
    """With f a word's share of the corpus: sqrt(sample / f) by the paper; word2vec adds sample / f."""
    if sample == 0:
        return np.ones(counts.size)
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + (ratio if rule == "word2vec" else 0), 1)


def kept_share(counts: np.ndarray, keep: np.ndarray) -> float:
    return float((counts * keep).sum() / counts.sum())


def typical_count(corpus: Corpus) -> int:
    """The median count of all words, dropped ones too: 1 or 2 in prose of any size, far more among items."""
    counts, middle = corpus.vocabulary.counts, corpus.words_seen // 2
    return int(counts[middle] * corpus.word_count / counts.sum()) if middle < counts.size else 1


def default_sample(corpus: Corpus) -> float:
    counts, typical = corpus.vocabulary.counts, typical_count(corpus)
    sentences = corpus.tokens.size - corpus.word_count + 1
    if typical >= 2 * WELL_COVERED and corpus.word_count / sentences >= _LONG_SENTENCE:
        # As walks on a graph are. Keeping a fifth of them widens the window, which is worth more.
        return float(f"{0.03 * typical / corpus.word_count:.1g}")
    # 1e-4 suits prose, but among a few hundred items it would drop nearly everything.
    shares = ((sample, kept_share(counts, keep_probabilities(counts, sample))) for sample in _THRESHOLDS)
    return next((sample for sample, share in shares if share >= _LEAST_KEPT_SHARE), 0.0)


def noise_probabilities(counts: np.ndarray, power: float) -> np.ndarray:
    """Words that a warm start brought along, and that the corpus lacks, are never noise."""
    weights = np.maximum(counts, 1) ** float(power) * (counts > 0)
    return weights / weights.sum()


def as_threshold(probabilities: np.ndarray) -> np.ndarray:
    """What 32 random bits stay at or below with each probability."""
    return (np.minimum(probabilities, 1) * (2**32 - 1)).astype(np.uint32)
