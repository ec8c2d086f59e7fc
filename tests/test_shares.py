"""How a corpus is shared out, with threads standing in for any number of ranks."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from planted import topic_sentences

from w2v_paddle.config import configure
from w2v_paddle.data import chunks, cutting
from w2v_paddle.data.corpus import read_corpus
from w2v_paddle.errors import InputError
from w2v_paddle.ranks import Ranks

LINES = [f"{line} Größe 中文，new york" for line in topic_sentences(3000)]
TEXT = "\n".join(LINES)


class ThreadRank(Ranks):
    def __init__(self, index, slots, barrier):
        self.index, self.count, self.slots, self.barrier = index, len(slots), slots, barrier

    def numbers(self, own):
        return self.gather(own)

    def gather(self, data):
        self.slots[self.index] = data
        self.barrier.wait()
        gathered = list(self.slots)
        self.barrier.wait()
        return gathered


@pytest.fixture
def read_on(monkeypatch):
    """Each rank's corpus or error, and how many characters each cut."""
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 3000)

    def read(count, config):
        slots, barrier, cut, here = [b""] * count, threading.Barrier(count), [0] * count, threading.local()

        def encode_text(text, *others, encode_text=cutting.encode_text):
            cut[here.index] += len(text)
            return encode_text(text, *others)

        def rank(index):
            here.index = index
            try:
                return read_corpus(config, (), ThreadRank(index, slots, barrier))
            except Exception as error:
                barrier.abort()
                return error

        with monkeypatch.context() as patch, ThreadPoolExecutor(count) as pool:
            patch.setattr(cutting, "encode_text", encode_text)
            return list(pool.map(rank, range(count))), np.array(cut)

    return read


def uneven(suffix, pack):
    ends = np.unique(np.geomspace(1, len(LINES), 40).astype(int))
    parts = np.split(np.array(LINES), ends[:-1])
    return {f"{number:02}{suffix}": pack("\n".join(part).encode()) for number, part in enumerate(parts)}


LAYOUTS = {
    "one file": ({"a.txt": TEXT.encode()}, {}),
    "one line": ({"a.txt": " ".join(LINES).encode()}, {}),
    "BOM and CRLF": ({"a.txt": "\r\n".join(LINES).encode("utf-8-sig")}, {}),
    "UTF-16": ({"a.txt": TEXT.encode("utf-16")}, {}),
    "GB18030": ({"a.txt": TEXT.encode("gb18030")}, {"encoding": "gb18030"}),
    "uneven files": (uneven(".txt", bytes) | {"empty.txt": b""}, {}),
    "uneven compressed files": (uneven(".txt.gz", gzip.compress), {}),
    "one compressed stream": ({"a.gz": gzip.compress(TEXT.encode())}, {}),
    "a table": ({"a.jsonl": "\n".join(json.dumps({"t": line}) for line in LINES).encode()}, {"column": "t"}),
    "phrases and a prefix": ({"a.txt": " ".join(LINES).encode()}, {"phrases": True, "max_tokens": 9000}),
    "items": ({"a.txt": TEXT.replace(" ", ",").encode()}, {"tokenizer": "delimiter"}),
}


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_ranks_cut_even_shares_and_get_the_corpus_of_one_process(read_on, layout, count):
    files, settings = LAYOUTS[layout]
    Path("corpus").mkdir()
    for name, content in files.items():
        Path("corpus", name).write_bytes(content)
    config = configure(corpus="corpus", threads=1, **settings)
    (alone,), (whole,) = read_on(1, config)
    corpora, cut = read_on(count, config)
    for corpus in corpora:
        np.testing.assert_array_equal(corpus.tokens, alone.tokens)
        np.testing.assert_array_equal(corpus.vocabulary.counts, alone.vocabulary.counts)
        assert (corpus.vocabulary.words, corpus.fingerprint) == (alone.vocabulary.words, alone.fingerprint)
    assert cut.sum() == whole and cut.max() < 1.15 * whole / count


def test_a_bad_byte_in_a_share_is_placed_in_the_whole_file(read_on):
    data = TEXT.encode()
    at = data.rindex(b"new")
    Path("a.txt").write_bytes(data[:at] + b"\x80" + data[at:])
    errors, _ = read_on(3, configure(corpus="a.txt", threads=1))
    assert any(isinstance(error, InputError) and f"byte {at:,} is 0x80" in str(error) for error in errors)
