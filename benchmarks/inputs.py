"""The files that the benchmark works on. Each is made from the real data at first need, and then kept."""

import bz2
import json

import numpy as np
from common import data, in_lines, wiki17m

from w2v_paddle.files import cache_folder, replacing
from w2v_paddle.text.tokenizer import Tokenizer


class Input:
    """Decorates a function that writes a file. Its text is the path, and calling it makes the file."""

    def __init__(self, write):
        name, _, suffix = write.__name__.rpartition("_")
        self.write, self.path = write, cache_folder("benchmarks") / f"{name}.{suffix}"

    def __str__(self):
        return str(self.path)

    def __call__(self):
        if not self.path.exists():
            with replacing(self.path) as draft:
                self.write(draft)
        return self.path


@Input
def wiki17m_txt(path):
    path.write_bytes(in_lines(wiki17m()))


@Input
def small_txt(path):
    path.write_bytes(in_lines(wiki17m()[:100_000], 100))


@Input
def two_megabytes_txt(path):
    path.write_bytes(in_lines(wiki17m()[-2_000_000:]))


@Input
def wiki3m_txt(path):
    path.write_bytes(in_lines(wiki17m()[-20_000_000:]))


@Input
def short_lines_txt(path):
    path.write_bytes(in_lines(wiki17m()[-20_000_000:], 4))


@Input
def prose_txt(path):
    with bz2.open(data("categories/wiki.jsonl.bz2")) as articles:
        path.write_text("".join(json.loads(article)["text"] + "\n" for article in articles), "utf-8")


@Input
def chinese_txt(path):
    path.write_bytes(bz2.decompress(data("corpora/zh.txt.bz2").read_bytes()))


@Input
def million_words_txt(path):
    """Real text, with a made-up word after every third: a million of them, each occurring once."""
    words = wiki17m()[-20_000_000:].split()
    for number, place in enumerate(np.linspace(0, len(words) - 1, 1_000_000, dtype=int).tolist()):
        words[place] += b" x%d" % number
    path.write_bytes(in_lines(b" ".join(words)))


@Input
def two_word_lines_txt(path):
    path.write_bytes(in_lines(wiki17m(), 2))


@Input
def reuters_txt(path):
    """An article a line, in lower case: those to learn from, and then those to test on."""
    articles = sorted(reuters(), key=lambda article: article["split"] == "test")
    path.write_text("".join(" ".join(Tokenizer()(article["text"])) + "\n" for article in articles), "utf-8")


def reuters():
    with bz2.open(data("categories/reuters.jsonl.bz2")) as lines:
        return list(map(json.loads, lines))
