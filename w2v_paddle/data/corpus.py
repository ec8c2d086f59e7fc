"""Any corpus, read once into a vocabulary and a file of ids."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from w2v_paddle.config import READING, Config
from w2v_paddle.console import note
from w2v_paddle.data import BOUNDARY, store
from w2v_paddle.data.counting import Census, take_census
from w2v_paddle.data.cutting import choose_tokenizer, spill_stretches
from w2v_paddle.data.ids import vocabulary_ids
from w2v_paddle.data.phrases import find_phrases, join_phrases
from w2v_paddle.data.reader import Item, check_settings, read_iterable, read_sources
from w2v_paddle.data.shares import Stretch, check_same_reading, own_stretches
from w2v_paddle.data.sources import Source, find_sources, locations
from w2v_paddle.data.spill import Spill, Tally
from w2v_paddle.data.store import Corpus
from w2v_paddle.errors import InputError
from w2v_paddle.machine import usable_cores
from w2v_paddle.ranks import ALONE, Ranks
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.text.vocabulary import Vocabulary, trace_dropped

__all__ = ["Corpus", "corpus_of", "read_corpus"]

SHARES = {"tiny": 0.01, "small": 0.1, "medium": 0.5}
_MEGABYTES_A_WORKER = 40
_SCAN = 1 << 22


def _workers(config: Config) -> int:
    return min(config.threads or usable_cores(), max(2, config.memory // _MEGABYTES_A_WORKER))


def _check_sentences(spill: Spill) -> None:
    """Refuse a corpus with no token, or with no two in a row."""
    example, after_token = None, False
    for block in map(spill.block, spill.entries):
        ids = block.compact_ids()
        is_token = np.append(after_token, block.is_token()[ids])
        if (is_token[1:] & is_token[:-1]).any():
            return
        after_token = is_token[-1]
        if example is None and is_token[1:].any():
            example = block.words[int(ids[is_token[1:].argmax()])].as_py().decode(errors="replace")
    if example is None:
        raise InputError(
            "The corpus is empty: it has no tokens. Check corpus, column, tokenizer and stop_words."
        )
    raise InputError(
        f"No sentence has two tokens (the first is {example[:40]!r}), so no word has a context. "
        "Give a whole sentence a line or a list, and check tokenizer and delimiter."
    )


def _vocabulary(census: Census, config: Config) -> Vocabulary:
    if not census.kept.counts.any():
        raise InputError(
            f"No word occurs {config.min_count} times; the highest count is {census.dropped.counts.max()}. "
            "Lower min_count, or give more text."
        )
    try:
        words = [word.decode() for word in census.kept.words.to_pylist()]
    except UnicodeDecodeError as error:
        raise InputError(
            f"The token {error.object!r:.60} holds half of a surrogate pair. Remove it."
        ) from None
    dropped = trace_dropped(census.dropped.words.to_pylist(), census.dropped.counts)
    # Sorted, since the order of counting depends on the blocks.
    return Vocabulary(words, census.kept.counts, np.sort(dropped.view(np.uint64), axis=0).view(np.uint32))


def _encode(
    stretches: list[Stretch],
    first: Item,
    config: Config,
    known_words: Sequence[str],
    entry: Path | None = None,
    ranks: Ranks = ALONE,
) -> Corpus:
    """`first` is the whole corpus's first item, which tells texts from token lists."""
    token_lists = not isinstance(first, str)
    tokenizer = choose_tokenizer(config, token_lists)
    workers, budget = _workers(config), config.memory * 10**6
    with ExitStack() as stack:
        spill = stack.enter_context(closing(Spill()))
        cutting = spill_stretches(stretches, tokenizer, token_lists, spill, workers, ranks)
        tallies: Iterable[Tally] = stack.enter_context(closing(cutting))
        if config.phrases:
            census = take_census(tallies, config.min_count, None, (), budget)
            phrases = find_phrases(spill, census, config.min_count, budget)
            tokenizer = replace(tokenizer, phrases=frozenset(phrases.values()))
            blocks = join_phrases(spill, census, phrases)
            spill = stack.enter_context(closing(Spill()))
            tallies = map(spill.add, map(spill.write_block, blocks))
        census = take_census(tallies, config.min_count, config.max_vocab, known_words, budget)
        _check_sentences(spill)
        vocabulary = _vocabulary(census, config)
        with store.new_file(entry) as file:
            written = store.write_ids(file, vocabulary_ids(spill, census.kept.words, workers))
            return store.finish(
                file, written, vocabulary, tokenizer, tokens_seen=census.tokens, words_seen=census.distinct
            )


def _encode_alone(
    items: Iterator[Item], config: Config, known_words: Sequence[str], entry: Path | None = None
) -> Corpus:
    first = next(items, "")
    return _encode([Stretch(chain([first], items))], first, config, known_words, entry)


def _cache_entry(
    sources: Sequence[Source], config: Config, tokenizer: Tokenizer, known_words: Sequence[str]
) -> Path | None:
    files = [source.file for source in sources if source.file]
    if len(files) < len(sources) or tokenizer.function:
        return None
    names = ("encoding", "column", "lowercase", "phrases", "min_count", "max_vocab")
    settings = [getattr(config, name) for name in names], sorted(config.given & {"tokenizer", "delimiter"})
    return store.cache_entry(files, [settings, tokenizer.to_json(), list(known_words)])


def _read_whole(config: Config, known_words: Sequence[str], ranks: Ranks) -> Corpus:
    if config.corpus is None:
        raise InputError(
            "No corpus is given. Set corpus to a file, a folder, a glob, a URL or python-stdlib."
        )
    tokenizer = choose_tokenizer(config)
    if (places := locations(config.corpus)) is None:
        return _encode_alone(read_iterable(config.corpus, config), config, known_words)
    with find_sources(places) as sources:
        check_settings(sources, config)
        entry = _cache_entry(sources, config, tokenizer, known_words)
        corpus = store.reuse(entry) if entry else None
        if all(ranks.numbers(corpus is not None)) and corpus:
            note("Reusing the ids of an earlier read: the corpus and its settings are unchanged")
            return corpus
        read = partial(read_sources, config=config, delimiter=tokenizer.delimiter, workers=_workers(config))
        if ranks.count == 1 or not all(source.file for source in sources):  # a pipe cannot be shared out
            return _encode_alone(read(sources), config, known_words, entry)
        check_same_reading(sources, tokenizer, ranks)
        stretches = own_stretches(sources, read, config, tokenizer.breaks, ranks)
        return _encode(stretches, next(read(sources), ""), config, known_words, entry, ranks)


def _first_words(corpus: Corpus, wanted: int) -> Corpus:
    if wanted >= corpus.word_count:
        return corpus
    start, left = 0, wanted
    while (places := np.flatnonzero(corpus.tokens[start : start + _SCAN] != BOUNDARY)).size < left:
        start, left = start + _SCAN, left - places.size
    fingerprint = hashlib.sha256(f"{corpus.fingerprint} {wanted}".encode()).hexdigest()
    tokens = corpus.tokens[: start + places[left - 1] + 1]
    return replace(corpus, tokens=tokens, word_count=wanted, fingerprint=fingerprint)


def read_corpus(config: Config, known_words: Sequence[str] = (), ranks: Ranks = ALONE) -> Corpus:
    """`known_words` stay in the vocabulary whatever their count, on top of `max_vocab`."""
    corpus = _read_whole(config, known_words, ranks)
    pa.default_memory_pool().release_unused()
    share = SHARES[config.corpus_size] if config.corpus_size else 1
    wanted = max(2, math.ceil(share * corpus.word_count))
    corpus = _first_words(corpus, min(wanted, config.max_tokens or wanted))
    if corpus.tokens.size == 2 * corpus.word_count - 1:  # words and boundaries alternate
        raise InputError(
            "No sentence has two tokens left once rare words are dropped. "
            "Lower min_count, or raise max_vocab or max_tokens."
        )
    places = tuple(locations(config.corpus) or ())  # texts in memory have none, and a run must not store them
    settings = {name: getattr(config, name) for name in READING}
    return replace(corpus, settings=settings | {"corpus": places[0] if len(places) == 1 else places})


def corpus_of(config: Config, known_words: Sequence[str] = (), ranks: Ranks = ALONE) -> Corpus:
    """What `config.corpus` stands for, which may be read already."""
    return config.corpus if isinstance(config.corpus, Corpus) else read_corpus(config, known_words, ranks)
