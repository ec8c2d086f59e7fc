"""All that a model knows of some words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa

from w2v_paddle.tasks.alignment import Alignment, spellings
from w2v_paddle.tasks.lexicon import Entries, Lexicon
from w2v_paddle.text.arrays import strings
from w2v_paddle.text.texts import Texts
from w2v_paddle.vectors import Vectors
from w2v_paddle.vectors.embedding import WordTable, word_table
from w2v_paddle.vectors.search import inverse_lengths

_WORDS_IN_THE_CENTRE = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Glossary:
    """A row for each word. Looking words up holds the GIL, so it is done once, for any texts made of them."""

    words: list[str]
    vectors: Vectors
    lexicon: Lexicon

    @cached_property
    def encoded(self) -> pa.Array:
        return strings(self.words)

    @cached_property
    def entries(self) -> Entries:
        return self.lexicon.look_up(self.encoded)

    @cached_property
    def table(self) -> WordTable:
        return word_table(self.vectors, self.words)

    @cached_property
    def meanings(self) -> np.ndarray:
        """The vectors at length one, less what the frequent words of the training texts all share."""
        frequent = dict(islice(self.lexicon.holders.items(), _WORDS_IN_THE_CENTRE))
        holders = np.array(list(frequent.values()), np.float32)
        centre = holders @ word_table(self.vectors, list(frequent)).matrix / max(holders.sum(), 1)
        rows = self.table.matrix - centre
        rows *= (inverse_lengths(rows) * self.table.has_vector)[:, None]
        return rows

    @cached_property
    def spellings(self) -> np.ndarray:
        return spellings(self.words)

    def alignment(self, texts: Texts) -> np.ndarray:
        """For each pair of texts, how well their words match by spelling or by meaning."""
        aligned = Alignment.exact(texts, self.entries.rarity).also_by(self.spellings).also_by(self.meanings)
        return aligned.scores(aligned.texts.sizes)

    def knows(self, texts: Texts) -> np.ndarray:
        """For each text, whether any of its words has a vector or a weight."""
        return texts.tokens() @ (self.table.has_vector | self.entries.known) > 0
