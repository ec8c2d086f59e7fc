"""w2v inspect: what training would see in a corpus."""

import argparse
import json
from itertools import groupby, islice
from typing import Any

from w2v_paddle.cli.flags import add_settings, given_settings
from w2v_paddle.config import READING, Config, configure
from w2v_paddle.console import printable

_WORDS_SHOWN, _SENTENCES_SHOWN, _TOKENS_SHOWN = 10, 3, 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_settings(parser, [*READING, "sample", "sample_rule", "threads"])


def _survey(config: Config) -> dict[str, Any]:
    from w2v_paddle.data import BOUNDARY
    from w2v_paddle.data.corpus import read_corpus
    from w2v_paddle.data.sampling import default_sample, keep_probabilities, kept_share

    corpus = read_corpus(config)
    words, counts = corpus.vocabulary.words, corpus.vocabulary.counts
    sample = default_sample(corpus) if config.sample is None else config.sample
    keep = keep_probabilities(counts, sample, config.sample_rule)
    runs = groupby(corpus.tokens[:10_000].tolist(), BOUNDARY.__ne__)
    sentences = ([words[token] for token in islice(run, _TOKENS_SHOWN)] for is_word, run in runs if is_word)
    return {
        "tokens": corpus.tokens_seen,
        "distinct_words": corpus.words_seen,
        "vocabulary": len(words),
        "dropped_words": corpus.words_seen - len(words),
        "dropped_tokens": corpus.tokens_seen - int(counts.sum()),
        "training_tokens": corpus.word_count,
        "sentences": corpus.tokens.size - corpus.word_count + 1,
        "sample": sample,
        "subsampled_share": max(0.0, 1 - kept_share(counts, keep)),
        "phrases": len(corpus.tokenizer.phrases),
        "most_frequent": [
            {"word": word, "count": int(count), "kept_share": float(share)}
            for word, count, share in zip(words[:_WORDS_SHOWN], counts, keep, strict=False)
        ],
        "rarest": words[-_WORDS_SHOWN:],
        "first_sentences": list(islice(sentences, _SENTENCES_SHOWN)),
    }


def _describe(found: dict[str, Any], config: Config) -> list[str]:
    limits = f"min_count {config.min_count}" + (
        f" and max_vocab {config.max_vocab:,}" if config.max_vocab else ""
    )
    return [
        f"Read         {found['tokens']:,} tokens, {found['distinct_words']:,} distinct words",
        f"Dropped      {found['dropped_tokens']:,} tokens ({found['dropped_tokens'] / found['tokens']:.1%}), "
        f"{found['dropped_words']:,} words, by {limits}",
        f"Vocabulary   {found['vocabulary']:,} words",
        *([f"Phrases      {found['phrases']:,} pairs joined"] if config.phrases else []),
        f"Training on  {found['training_tokens']:,} tokens; sentences: {found['sentences']:,}",
        f"Subsampling  drops {found['subsampled_share']:.1%} each epoch, at sample {found['sample']:g}",
        "",
        "Most frequent words, with the count and the share that subsampling keeps:",
        *(f"{row['count']:>13,}  {row['kept_share']:>6.1%}  {row['word']}" for row in found["most_frequent"]),
        "",
        "Rarest words kept:",
        "  " + " | ".join(found["rarest"]),
        "",
        "How the first sentences start, without the dropped words:",
        *("  " + " | ".join(tokens) for tokens in found["first_sentences"]),
    ]


def run(args: argparse.Namespace) -> None:
    config = configure(**given_settings(args))
    found = _survey(config)
    print(json.dumps(found) if args.json else "\n".join(map(printable, _describe(found, config))))
