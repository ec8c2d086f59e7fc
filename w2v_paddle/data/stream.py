"""A corpus with its sampling settings: all that the walker needs to make windows."""

from functools import cached_property

import numpy as np

from w2v_paddle.config import Config
from w2v_paddle.data import BOUNDARY, CHUNK
from w2v_paddle.data.alias import alias_table
from w2v_paddle.data.corpus import Corpus
from w2v_paddle.data.huffman import Paths, huffman_paths
from w2v_paddle.data.order import Leg
from w2v_paddle.data.sampling import (
    as_threshold,
    default_sample,
    keep_probabilities,
    kept_share,
    noise_probabilities,
)
from w2v_paddle.data.walker import Rules, Sampler
from w2v_paddle.errors import InputError

LEAST_KEPT_SHARE = 1e-3  # below this, most of the time would go into looking for a word to keep
NO_WINDOWS = "Subsampling left no two words of a sentence together. Set sample to 0, or add text."


class Stream:
    def __init__(self, corpus: Corpus, config: Config) -> None:
        counts = corpus.vocabulary.counts
        if np.count_nonzero(counts) < 2:
            raise InputError(
                "The vocabulary has one word, and training needs two. Lower min_count, or add text."
            )
        self.config, self.words = config, corpus.word_count
        self.sample = default_sample(corpus) if config.sample is None else config.sample
        keep = keep_probabilities(counts, self.sample, config.sample_rule)
        self.kept_share = kept_share(counts, keep)
        if self.kept_share < LEAST_KEPT_SHARE:
            raise InputError(f"sample: {self.sample:g} keeps {self.kept_share:.3%} of the tokens. Raise it.")
        self.word_shares = counts * keep / (counts * keep).sum()  # of the tokens that are kept
        self.noise_shares = noise_probabilities(counts, config.noise_power)

        hierarchical = config.loss == "hierarchical"
        no_paths = Paths(np.zeros((1, 1), np.int32), np.zeros((1, 1), np.int8))
        # By the counts before subsampling, which scores better. Words that the corpus lacks count a half.
        paths = huffman_paths(np.maximum(counts, 0.5)) if hierarchical else no_paths
        self.sampler = Sampler(as_threshold(np.append(keep, 1)), alias_table(self.noise_shares), *paths)
        outputs = {"negative": 1 + config.negatives, "hierarchical": paths.nodes.shape[1]}.get(config.loss, 1)
        self.rules = Rules(
            config.window, config.fixed_window, hierarchical, config.model == "doc2vec", outputs
        )
        self._boundaries = np.flatnonzero(corpus.tokens == BOUNDARY) if self.rules.documents else np.empty(0)

    @property
    def document_sizes(self) -> np.ndarray:
        """In tokens, with the boundary; none unless the model has rows for documents."""
        ends = np.append(self._boundaries + 1, self.words + self._boundaries.size)
        return np.diff(ends, prepend=0) if self.rules.documents else ends[:0]

    def document_rows(self, leg: Leg) -> np.ndarray:
        """The input row of the document in which each chunk starts. Those rows follow the words'."""
        return self.word_shares.size + np.searchsorted(self._boundaries, leg.origin + leg.starts)

    @property
    def mean_context(self) -> int:
        """Words in a window, away from a sentence's ends."""
        return 2 * self.rules.window if self.rules.fixed_window else self.rules.window + 1

    @property
    def windows_per_chunk(self) -> float:
        return CHUNK * self.kept_share

    @property
    def windows_per_epoch(self) -> float:
        return self.words * self.kept_share

    @cached_property
    def output_shares(self) -> np.ndarray:
        """For each output row, how many times a window steps it."""
        if self.rules.hierarchical:
            visits = self.word_shares[:, None] * (self.sampler.path_signs != 0)
            return np.bincount(self.sampler.path_nodes.ravel(), visits.ravel(), self.word_shares.size)
        if self.config.loss == "negative":
            return self.word_shares + self.config.negatives * self.noise_shares
        # A softmax pushes rows down as much as it pulls them up. Sampling heaps that on a few.
        return 2 * self.word_shares + (self.config.loss == "sampled_softmax") / self.config.negatives
