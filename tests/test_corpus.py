import os
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from reading import counts, read, sentences

from w2v_paddle import InputError
from w2v_paddle.data import chunks, counting, spacing, store
from w2v_paddle.files import cache_folder


def zipf_lines(lines, length, words, seed=0):
    ranks = np.random.default_rng(seed).zipf(1.2, (lines, length)) % words
    return [" ".join(f"w{rank}" for rank in row) for row in ranks]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 101)


def test_ids_fall_by_count_with_one_boundary_between_sentences():
    corpus = read(["", "c b rare b", "lone", "\n\n", "a c b a", "end"], min_count=2)
    assert counts(corpus) == {"b": 3, "a": 2, "c": 2}
    assert corpus.tokens.tolist() == [2, 0, 0, -1, 1, 2, 0, 1]
    assert (corpus.word_count, corpus.tokens_seen, corpus.words_seen) == (7, 10, 6)
    assert type(corpus.tokens) is np.ndarray and corpus.tokens.dtype == np.int32
    assert not corpus.tokens.flags.writeable
    assert [corpus.vocabulary.dropped_count(word) for word in ("rare", "never")] == [1, 0]


@pytest.mark.parametrize("settings", [{}, {"phrases": True}, {"tokenizer": "delimiter", "delimiter": " "}])
def test_blocks_and_threads_change_nothing(settings, request):
    text = [line.replace("w3 ", "w3 new york city, Été—x ") for line in zipf_lines(20, 100, 300)]
    whole = read(text, threads=1, **settings)
    request.getfixturevalue("small_blocks")
    in_parts = read(text, threads=3, **settings)
    assert in_parts.fingerprint == whole.fingerprint
    assert sentences(in_parts) == [in_parts.tokenizer(line) for line in text]
    assert counts(in_parts) == Counter(token for line in text for token in in_parts.tokenizer(line))


def test_a_long_line_is_neither_cut_short_nor_broken(small_blocks):
    tokens = ["filler"] * 2500 + ["p", "q"] * 250
    Path("line.txt").write_text(" ".join(tokens))
    assert sentences(read("line.txt")) == [tokens]


def test_chinese_needs_no_space_to_be_read_in_blocks(small_blocks, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_RECORD_CHARACTERS", 200)
    assert counts(read(["我爱北京。" * 200])) == {"我": 200, "爱": 200, "北京": 200}


def test_phrases_are_found_from_the_counts():
    text = [f"{line} New York {line[::-1]}" for line in zipf_lines(50, 10, 30)]
    corpus = read(text, phrases=True)
    assert counts(corpus)["new_york"] == 50
    assert "york" not in counts(corpus)
    assert corpus.tokenizer("in New York") == ["in", "new_york"]
    assert counts(read(["a b c"], phrases=True)) == {"a": 1, "b": 1, "c": 1}


def test_counts_stay_exact_past_the_memory_budget(monkeypatch, capsys):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 50_000)
    text = zipf_lines(100, 1000, 10**6)
    exact = sorted(Counter(" ".join(text).split()).items(), key=lambda item: (-item[1], item[0]))
    assert list(counts(read(text, memory=1, max_vocab=9000)).items()) == exact[:9000]
    assert "Counting on disk" in capsys.readouterr().err


def test_only_the_most_frequent_dropped_words_are_traced(monkeypatch):
    monkeypatch.setattr(counting, "MAX_DROPPED", 2)
    vocabulary = read(["a b a b a b a b c c c d d e"], max_vocab=2).vocabulary
    assert [vocabulary.dropped_count(word) for word in "cde"] == [3, 2, 0]


def test_known_words_stay_on_top_of_max_vocab():
    corpus = read(["a a a a b b b c c d"], ["zero", "d", "a", "nil"], min_count=2, max_vocab=2)
    assert list(counts(corpus).items()) == [("a", 4), ("b", 3), ("d", 1), ("zero", 0), ("nil", 0)]
    assert sentences(corpus) == [list("aaaabbbd")]


def test_the_first_tokens_are_taken_after_the_whole_was_counted():
    text = ["a b c"] * 100
    first = read(text, max_tokens=4)
    assert (sentences(first), first.word_count, counts(first)["c"]) == ([["a", "b", "c"], ["a"]], 4, 100)
    assert read(text, corpus_size="small").word_count == 30
    assert first.fingerprint != read(text, max_tokens=300).fingerprint == read(text).fingerprint


def test_the_fingerprint_follows_words_order_and_boundaries():
    assert len({read(text).fingerprint for text in (["a b c"], ["a b d"], ["a c b"], ["a b", "c"])}) == 4


def test_token_lists_are_taken_as_given():
    assert read([["the", "cat", "sat"]]).fingerprint == read(["the cat sat"]).fingerprint
    corpus = read([["New York", "a\nb", 17], (np.int64(17), 4.0, None, float("nan"), "17"), {"y", "x"}])
    assert sentences(corpus) == [["New York", "a\nb", "17"], ["17", "4", "17"], ["x", "y"]]
    assert corpus.tokenizer.normalize("New York") == "New York"
    assert sentences(read(np.array([[17, 4], [4, 90]]))) == [["17", "4"], ["4", "90"]]
    assert counts(read([["The", "Cat", "cat"]], lowercase=True, stop_words="english")) == {"cat": 2}


def test_a_function_cuts_the_text():
    assert sentences(read(["A-b", "c-d"], tokenizer=lambda text: text.split("-"))) == [["A", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (None, {}, "No corpus is given"),
        ([], {}, "corpus is empty"),
        (["", " ?! "], {"phrases": True}, "corpus is empty"),
        (["a b a b a"], {"min_count": 5}, "No word occurs 5 times; the highest count is 3. Lower min_count"),
        ([["the cat sat"], ["a dog"]], {"min_count": 5}, "No sentence has two tokens .*'the cat sat'"),
        (["a b", "a c"], {"min_count": 2}, "No sentence has two tokens left"),
        (["a b", ["c", "d"]], {}, "mixes texts and token lists"),
        ([b"a b"], {}, "neither text nor a list"),
        ([[["a"], ["b"]]], {}, "one flat list"),
        ([[b"a", b"b"]], {}, "must be text or a number"),
        ([["a", "\ud83d"]], {}, "half of a surrogate pair"),
        ({"a b": 1}, {}, "must be a path, or an iterable"),
        ([["a", "b"]], {"tokenizer": "characters"}, "tokenizer has no effect on token lists"),
        (["a b"], {"encoding": "gbk"}, "encoding has no effect"),
        (["a b"], {"column": "text"}, "column has no effect"),
        ([{"body": "a b"}], {}, "Set column to one of: body"),
        (["a " + "x" * 1_000_001], {}, "longer than the limit of 1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20].encode(errors="replace").decode(),
)
def test_refusals(corpus, settings, message):
    with pytest.raises(InputError, match=message):
        read(corpus, **settings)


def test_limits_are_refused_without_reading_on(small_blocks, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(counting, "MAX_VOCABULARY", 2)
    with pytest.raises(InputError, match="no break is longer than the limit of 1,000"):
        read(["x" * 2000])
    with pytest.raises(InputError, match="above the limit of 2 words"):
        read(["a b c"])


class TestCache:
    @pytest.fixture(autouse=True)
    def corpus(self, monkeypatch):
        monkeypatch.setattr(store, "LEAST_SOURCE_BYTES", 0)
        Path("a.txt").write_text("a b a b c\nnew york\n" * 5)

    def entries(self):
        return list(cache_folder("ids").iterdir())

    def test_an_unchanged_corpus_is_reused(self, capsys):
        first, again = (read("a.txt", max_vocab=2, phrases=True) for _ in range(2))
        assert capsys.readouterr().err.count("Reusing") == 1
        assert (sentences(again), counts(again)) == (sentences(first), counts(first))
        assert (again.fingerprint, again.tokenizer) == (first.fingerprint, first.tokenizer)
        assert again.vocabulary.dropped.tolist() == first.vocabulary.dropped.tolist() != []
        assert [entry.stat().st_mode & 0o077 for entry in self.entries()] == [0]

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        read("a.txt")
        before = Path("a.txt").stat()
        while Path("a.txt").stat().st_ctime_ns == before.st_ctime_ns:
            Path("a.txt").write_text("x b x b c\nnew york\n" * 5)
        os.utime("a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "x" in counts(read("a.txt"))

    def test_other_settings_are_seen(self):
        Path("stop.txt").write_text("a")
        assert "a" not in counts(read("a.txt", stop_words="stop.txt"))
        Path("stop.txt").write_text("b")
        assert "a" in counts(read("a.txt", stop_words="stop.txt"))
        assert "c" in counts(read("a.txt"))
        assert "c" not in counts(read("a.txt", min_count=6))
        assert "old" in counts(read("a.txt", ["old"]))

    @pytest.mark.parametrize(
        "damage", [lambda data: b"\1" + data[1:], lambda data: data[:-9], lambda data: b""]
    )
    def test_a_damaged_entry_is_made_again(self, damage):
        expected = sentences(read("a.txt"))
        (entry,) = self.entries()
        entry.write_bytes(damage(entry.read_bytes()))
        assert sentences(read("a.txt")) == expected

    def test_old_entries_and_abandoned_drafts_go(self, monkeypatch):
        monkeypatch.setattr(store, "MOST_ENTRIES", 2)
        draft = cache_folder("ids") / "killed.draft"
        draft.touch()
        os.utime(draft, (0, 0))
        oldest, *_ = [read("a.txt", min_count=least) for least in (1, 2, 3, 4)]
        assert [entry.suffix for entry in self.entries()] == [".ids", ".ids"]
        assert oldest.tokens[:2].tolist() == [0, 1]

    def test_nothing_of_a_generator_or_a_failed_read_is_kept(self):
        assert sentences(read(line for line in ["a b"])) == [["a", "b"]]
        with pytest.raises(InputError, match="No word occurs"):
            read("a.txt", min_count=99)
        assert self.entries() == []


def test_ctrl_c_ends_a_read_of_standard_input():
    command = [sys.executable, "-m", "w2v_paddle", "inspect", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"a b c\n" * 1_000_000)  # returns only once the reader is at work
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
    assert list(cache_folder("ids").iterdir()) == []


@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_processes_cut_chinese_as_threads_do(monkeypatch, tokenizer):
    lines = [f"第{number}天，我们在北京学习中文 and Größe 'quoted'" for number in range(300)]
    alone = read(lines, threads=1, tokenizer=tokenizer)
    monkeypatch.setattr(spacing, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(spacing, "_PART", re.compile(spacing._PART.pattern.replace("200000", "50"), re.S))
    assert read(lines, threads=2, tokenizer=tokenizer).fingerprint == alone.fingerprint
