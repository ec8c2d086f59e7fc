"""The first pass: choose the tokenizer, cut what the reader yields, and spill it."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from w2v_paddle.config import Config
from w2v_paddle.console import progress
from w2v_paddle.data.chunks import chunks, too_long
from w2v_paddle.data.parallel import map_ahead
from w2v_paddle.data.reader import Item
from w2v_paddle.data.spill import Entry, Spill, Tally
from w2v_paddle.errors import InputError
from w2v_paddle.text.blocks import LINE_END, encode_text, encode_tokens
from w2v_paddle.text.stop_words import stop_words
from w2v_paddle.text.tokenizer import Tokenizer

TOKENS_IN_A_BATCH = 400_000


def choose_tokenizer(config: Config, token_lists: bool = False) -> Tokenizer:
    """Token lists are taken as given, so a run made from them looks words up as given too."""
    function = config.tokenizer if callable(config.tokenizer) else None
    kind = "callable" if function else str(config.tokenizer)
    if token_lists and kind not in ("whitespace", "delimiter"):
        if "tokenizer" in config.given:
            raise InputError("tokenizer has no effect on token lists, which are taken as given. Remove it.")
        kind = "whitespace"
    lowercase = kind == "words" if config.lowercase is None else config.lowercase
    delimiter = "\t" if config.delimiter in ("tab", r"\t") else config.delimiter
    tokenizer = Tokenizer(kind, lowercase, delimiter, function=function)
    return replace(tokenizer, stop_words=stop_words(config.stop_words, tokenizer))


def _breaks(tokenizer: Tokenizer) -> list[str]:
    """Where a text can be cut without changing its tokens, best first."""
    if tokenizer.kind == "delimiter":
        return ["\n", "\r", tokenizer.delimiter]
    punctuation = {"words": "。，" + tokenizer.separators, "characters": "。，"}
    return [*"\n\r \t", *punctuation.get(tokenizer.kind, "")]


def _token_batches(sentences: Iterable[list[Any]]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    for tokens in sentences:
        batch += tokens
        batch.append(LINE_END)
        if len(batch) >= TOKENS_IN_A_BATCH:
            yield batch
            batch = []
    yield batch


def _batches(items: Iterable[Any], tokenizer: Tokenizer) -> Iterator[Item]:
    overlong = too_long(
        "A stretch of the corpus with no break", "Add line breaks, or choose another tokenizer."
    )
    for number, (is_text, run) in enumerate(groupby(items, str.__instancecheck__)):
        if number and tokenizer.kind != "delimiter":
            raise InputError("The corpus mixes texts and token lists. Give all of one kind.")
        yield from chunks(run, _breaks(tokenizer), overlong) if is_text else _token_batches(run)


def spill_items(
    items: Iterable[Item], tokenizer: Tokenizer, spill: Spill, workers: int
) -> Generator[Tally, None, None]:
    """Yield each block's counts, which can be added up while later blocks are cut."""

    def encode(batch: Item) -> Entry:
        block = encode_text(batch, tokenizer) if isinstance(batch, str) else encode_tokens(batch, tokenizer)
        return spill.write_block(block)

    pieces = 0
    with progress("Reading", None, "tokens") as advance:
        # A user's function need not be safe in threads.
        for entry in map_ahead(encode, _batches(items, tokenizer), 1 if tokenizer.function else workers):
            yield spill.add(entry)
            pieces += entry.ids.size
            advance(pieces)
