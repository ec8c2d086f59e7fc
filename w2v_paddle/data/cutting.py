"""The first pass: choose the tokenizer, cut what the reader yields, and spill it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from w2v_paddle.config import Config
from w2v_paddle.console import progress
from w2v_paddle.data.chunks import chunks, too_long
from w2v_paddle.data.reader import Item
from w2v_paddle.data.shares import Place, Stretch, with_other_ranks
from w2v_paddle.data.spacing import Spacer
from w2v_paddle.data.spill import Entry, Spill, Tally
from w2v_paddle.errors import InputError
from w2v_paddle.parallel import map_ahead
from w2v_paddle.ranks import Ranks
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


def _token_batches(sentences: Iterable[list[Any]]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    for tokens in sentences:
        batch += tokens
        batch.append(LINE_END)
        if len(batch) >= TOKENS_IN_A_BATCH:
            yield batch
            batch = []
    yield batch


def _batches(items: Iterable[Any], tokenizer: Tokenizer, token_lists: bool) -> Iterator[Item]:
    overlong = too_long(
        "A stretch of the corpus with no break", "Add line breaks, or choose another tokenizer."
    )
    for is_text, run in groupby(items, str.__instancecheck__):
        if is_text == token_lists and tokenizer.kind != "delimiter":
            raise InputError("The corpus mixes texts and token lists. Give all of one kind.")
        if is_text:
            yield from chunks(run, tokenizer.breaks, overlong)
        else:
            yield from _token_batches(run)


def spill_stretches(
    stretches: list[Stretch],
    tokenizer: Tokenizer,
    token_lists: bool,
    spill: Spill,
    workers: int,
    ranks: Ranks,
) -> Generator[Tally, None, None]:
    """Yield each block's counts, which can be added up while later blocks are cut."""

    def batches() -> Iterator[tuple[Place, Item]]:
        for index, (items, own) in enumerate(stretches):
            numbered = enumerate(_batches(items, tokenizer, token_lists))
            for number, batch in islice(numbered, own.start, own.stop, own.step):
                yield (index, number), batch

    def encode(work: tuple[Place, Item]) -> tuple[Place, Entry]:
        place, batch = work
        block = (
            encode_text(batch, tokenizer, spacer)
            if isinstance(batch, str)
            else encode_tokens(batch, tokenizer)
        )
        return place, spill.write_block(block)

    workers = 1 if tokenizer.function else workers  # a user's function need not be safe in threads
    entries, pieces, spacer = {}, 0, Spacer(tokenizer, workers)
    blocks = map_ahead(encode, batches(), workers)
    with closing(spacer), closing(blocks), progress("Reading", None, "tokens") as advance:
        for place, entry in with_other_ranks(blocks, spill, ranks) if ranks.count > 1 else blocks:
            entries[place] = entry
            yield spill.tally(entry)
            pieces += entry.ids.size
            advance(pieces)
    spill.entries += (entries[place] for place in sorted(entries))
