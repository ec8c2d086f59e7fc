"""Many texts, cut into tokens in one call and kept apart."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from w2v_paddle.errors import InputError
from w2v_paddle.text.arrays import strings, to_arrow, to_numpy
from w2v_paddle.text.blocks import LINE_END, Block, among, encode_text, encode_tokens, is_missing
from w2v_paddle.text.tokenizer import Tokenizer

TEXTS_AT_ONCE = 24_000  # for each thread, which bounds memory; even, so that no pair is parted


@dataclass(frozen=True, eq=False, repr=False)
class Texts:
    words: list[str]  # distinct; some may occur in no text
    ids: np.ndarray
    starts: np.ndarray  # text t is words[ids[starts[t] : starts[t + 1]]]

    def __len__(self) -> int:
        return self.starts.size - 1

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        sizes = self.sizes[rows]
        starts = np.append(0, np.cumsum(sizes))
        places = np.arange(starts[-1]) + np.repeat(self.starts[:-1][rows] - starts[:-1], sizes)
        return Texts(self.words, self.ids[places], starts)

    def only(self, rows: np.ndarray) -> "Texts":
        """These texts as if they had been cut alone: with their own words, in the order of first use."""
        chosen = self[rows]
        coded = to_arrow(chosen.ids).dictionary_encode()
        words = list(map(self.words.__getitem__, to_numpy(coded.dictionary).tolist()))
        return Texts(words, to_numpy(coded.indices), chosen.starts)

    def parts(self) -> Iterator["Texts"]:
        if len(self) <= TEXTS_AT_ONCE:
            yield self
            return
        for start in range(0, len(self), TEXTS_AT_ONCE):
            yield self.only(np.arange(start, min(start + TEXTS_AT_ONCE, len(self))))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def positions(self) -> np.ndarray:
        """Each token's place in its text."""
        return np.arange(self.ids.size) - np.repeat(self.starts[:-1], self.sizes)

    def where(self, kept: np.ndarray) -> "Texts":
        """With only the tokens that a mask over `ids` selects."""
        return Texts(self.words, self.ids[kept], np.append(0, np.cumsum(kept))[self.starts])

    def first(self, count: int) -> "Texts":
        return self.where(self.positions < count) if self.sizes.max(initial=0) > count else self

    def bigrams(self) -> "Texts":
        """Each token joined to the one before it, or to the text's start."""
        words = [*self.words, ""]
        before = np.where(self.positions > 0, np.roll(self.ids, 1), len(self.words)).astype(np.int64)
        coded = to_arrow(before * len(words) + self.ids).dictionary_encode()
        firsts, seconds = (half.tolist() for half in np.divmod(to_numpy(coded.dictionary), len(words)))
        joined = [f"{words[first]}\n{words[second]}" for first, second in zip(firsts, seconds, strict=True)]
        return Texts(joined, to_numpy(coded.indices), self.starts)

    def holders(self) -> np.ndarray:
        """For each word, how many texts have it."""
        return np.bincount(self.counts().indices, minlength=len(self.words))

    def tokens(self) -> csr_array:
        """Texts by words, with a one for each token, in order: a product adds up each text the same way."""
        ones = np.ones(self.ids.size, np.float32)
        return csr_array((ones, self.ids.copy(), self.starts.copy()), (len(self), len(self.words)))

    def counts(self) -> csr_array:
        counts = self.tokens().tocsc()  # there and back sorts long rows in half the time
        counts.sum_duplicates()
        return counts.tocsr()


def as_texts(texts: Iterable[Any]) -> list[str | list[Any]]:
    """Strings and token lists, checked. An empty cell is an empty text."""
    if (
        isinstance(texts, str | bytes | Mapping)
        or hasattr(texts, "columns")
        or not isinstance(texts, Iterable)
    ):
        raise InputError(
            f"texts must be a list of texts, not a {type(texts).__name__}. For one, pass [text]."
        )
    return [text if isinstance(text, str) else _other_text(text) for text in texts]


def _other_text(text: Any) -> str | list[Any]:
    if is_missing(text):
        return ""
    if isinstance(text, bytes | Mapping) or not isinstance(text, Iterable):
        raise InputError(f"{text!r:.40} is neither a text nor a list of tokens. Convert it.")
    return list(text)


def _tokens(text: str | list[Any], tokenizer: Tokenizer) -> list[Any]:
    if isinstance(text, str):
        return tokenizer(text)
    return tokenizer.finish(tokenizer.normalize(str(token)) for token in text) if tokenizer.phrases else text


def _encode(texts: list[Any], tokenizer: Tokenizer) -> tuple[Block, list[int]]:
    """One block, and how many of its lines each text has."""
    if tokenizer.phrases or not all(isinstance(text, str) for text in texts):
        tokens = chain.from_iterable((*_tokens(text, tokenizer), LINE_END) for text in texts)
        return encode_tokens(list(tokens), tokenizer), [1] * len(texts)
    lines = [1 + text.count("\n") + text.count("\r") for text in texts]
    return encode_text("\n".join([*texts, ""]), tokenizer), lines


def cut(texts: Iterable[Any], tokenizer: Tokenizer) -> Texts:
    block, lines = _encode(as_texts(texts), tokenizer)
    is_word = block.is_token()
    line_ends = np.flatnonzero(among(block.words, strings([LINE_END]))[block.ids])
    starts = np.append(0, line_ends[np.cumsum(lines, dtype=np.int64) - 1] + 1)
    distinct = block.words.filter(to_arrow(is_word)).dictionary_encode()
    renumbered = np.full(is_word.size, -1, np.int32)
    renumbered[is_word] = to_numpy(distinct.indices)
    words = [word.decode(errors="surrogatepass") for word in distinct.dictionary.to_pylist()]
    ids = renumbered[block.ids]
    return Texts(words, ids, starts).where(ids >= 0)
