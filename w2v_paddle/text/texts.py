"""Many texts, cut into tokens in one call and kept apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from w2v_paddle.errors import InputError
from w2v_paddle.text.arrays import strings, to_arrow, to_numpy
from w2v_paddle.text.blocks import LINE_END, Block, among, encode_text, encode_tokens, is_missing
from w2v_paddle.text.tokenizer import Tokenizer

CHARACTERS_AT_ONCE = 20_000_000  # to cut, which bounds memory
TOKENS_AT_ONCE = 150_000  # for each thread
_CHARACTERS_FOR_A_ROW = 100  # even an empty text gets a row of numbers


def _spans(sizes: np.ndarray, most: int) -> Iterator[slice]:
    """Runs of rows whose sizes add up to about `most` or less. They are even, so that no pair is parted."""
    totals, total = np.cumsum(sizes), sizes.sum()
    marks = np.linspace(0, total, total // most + 1, endpoint=False)
    starts = dict.fromkeys((np.searchsorted(totals, marks) // 2 * 2).tolist())
    return (slice(*ends) for ends in pairwise([*starts, sizes.size]))


@dataclass(frozen=True, eq=False, repr=False)
class Texts:
    words: list[str] | pa.Array  # distinct; some may occur in no text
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
        for span in _spans(self.sizes + 1, TOKENS_AT_ONCE):
            starts = self.starts[span.start : span.stop + 1]
            yield Texts(self.words, self.ids[starts[0] : starts[-1]], starts - starts[0])

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def positions(self) -> np.ndarray:
        """Each token's place in its text."""
        return np.arange(self.ids.size) - np.repeat(self.starts[:-1], self.sizes)

    def where(self, kept: np.ndarray) -> "Texts":
        """With only the tokens that a mask over `ids` selects."""
        places = np.flatnonzero(kept)
        return Texts(self.words, self.ids.take(places), np.searchsorted(places, self.starts))

    def renamed(self, words: list[str], places: np.ndarray) -> "Texts":
        """With word w turned into `words[places[w]]`."""
        return Texts(words, places.take(self.ids), self.starts)

    def first(self, count: int) -> "Texts":
        return self.where(self.positions < count) if self.sizes.max(initial=0) > count else self

    def bigrams(self, encoded: pa.Array) -> "Texts":
        """Each token joined to the one before it, or to the text's start. `encoded` is `strings(words)`.

        There are many, so the result's words stay in Arrow.
        """
        words = pa.concat_arrays([encoded, strings([""])])
        before = np.where(self.positions > 0, np.roll(self.ids, 1), len(encoded)).astype(np.int64)
        coded = to_arrow(before * len(words) + self.ids).dictionary_encode()
        halves = (words.take(to_arrow(half)) for half in np.divmod(to_numpy(coded.dictionary), len(words)))
        joined = pc.binary_join_element_wise(*halves, strings(["\n"])[0])
        return Texts(joined, to_numpy(coded.indices), self.starts)

    def holders(self) -> np.ndarray:
        """For each word, how many texts have it."""
        return np.bincount(self.counts.indices, minlength=len(self.words))

    def tokens(self) -> csr_array:
        """Texts by words, with a one for each token, in order: a product adds up each text the same way."""
        ones = np.ones(self.ids.size, np.float32)
        return csr_array((ones, self.ids.copy(), self.starts.copy()), (len(self), len(self.words)))

    @cached_property
    def counts(self) -> csr_array:
        counts = self.tokens().tocsc()  # there and back sorts long rows in half the time
        counts.sum_duplicates()
        return counts.tocsr()


def decoded(words: pa.Array) -> list[str]:
    return [word.decode(errors="surrogatepass") for word in words.to_pylist()]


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
    return [text if isinstance(text, (str, list)) else _other_text(text) for text in texts]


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
    joined, lines = "\n".join([*texts, ""]), [1] * len(texts)
    if joined.count("\n") > len(texts) or "\r" in joined:
        lines = [1 + text.count("\n") + text.count("\r") for text in texts]
    return encode_text(joined, tokenizer), lines


def cut(texts: Iterable[Any], tokenizer: Tokenizer) -> Texts:
    block, lines = _encode(as_texts(texts), tokenizer)
    is_word = block.is_token()
    line_ends = np.flatnonzero(among(block.words, strings([LINE_END]))[block.ids])
    starts = np.append(0, line_ends[np.cumsum(lines, dtype=np.int64) - 1] + 1)
    distinct = block.words.filter(to_arrow(is_word)).dictionary_encode()
    renumbered = np.full(is_word.size, -1, np.int32)
    renumbered[is_word] = to_numpy(distinct.indices)
    ids = renumbered.take(block.ids)
    return Texts(decoded(distinct.dictionary), ids, starts).where(ids >= 0)


def cut_in_parts(texts: Sequence[str | list[Any]], tokenizer: Tokenizer) -> Iterator[Texts]:
    """Each part has words of its own."""
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + _CHARACTERS_FOR_A_ROW
    return (cut(texts[span], tokenizer) for span in _spans(sizes, CHARACTERS_AT_ONCE))
