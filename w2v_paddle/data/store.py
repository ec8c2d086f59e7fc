"""An encoded corpus as one file, and the cache of such files.

The file holds the ids, then a description, then the description's size. It takes its name only once it is
whole, and its fingerprint is checked on reuse, so it needs neither a lock nor a wait for the disk.
"""

import hashlib
import json
import mmap
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from zlib import crc32

import numpy as np

from w2v_paddle.files import cache_folder
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.text.vocabulary import Vocabulary

MOST_ENTRIES = 8
MOST_BYTES = 20 * 10**9
LEAST_SOURCE_BYTES = 10**6  # smaller corpora are read as fast as they are checked
_ABANDONED_SECONDS = 3600
_TRAILER = np.dtype([("id_bytes", "<i8"), ("words", "<i8"), ("dropped", "<i8"), ("checksum", "<i8")])


@dataclass(frozen=True, eq=False)
class Corpus:
    tokens: np.ndarray = field(repr=False)  # int32 ids, read-only and mapped; BOUNDARY between sentences
    vocabulary: Vocabulary  # counted over the whole, even where `tokens` is cut
    tokenizer: Tokenizer
    word_count: int  # entries of `tokens` that are not BOUNDARY
    fingerprint: str  # equal for equal ids and words
    tokens_seen: int = 0  # in the whole, with the dropped words
    words_seen: int = 0
    settings: dict[str, Any] = field(default_factory=dict, repr=False)  # those that it was read with


def _fingerprint(ids_digest: bytes, words: Sequence[str]) -> str:
    return hashlib.sha256(ids_digest + json.dumps(words).encode()).hexdigest()


def write_ids(file: IO[bytes], parts: Iterable[np.ndarray]) -> tuple[int, bytes]:
    """How many ids were written, and their digest."""
    digest = hashlib.sha256()
    for ids in parts:
        file.write(ids.data)
        digest.update(ids.data)
    return file.tell() // 4, digest.digest()


def _mapped(file: IO[bytes], size: int) -> np.ndarray:
    """The first `size` ids, but for the boundary after the last sentence."""
    file.flush()
    return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.int32, size - 1)


def finish(
    file: IO[bytes], written: tuple[int, bytes], vocabulary: Vocabulary, tokenizer: Tokenizer, **seen: int
) -> Corpus:
    """Describe the ids that `write_ids` wrote, and map them."""
    size, digest = written
    facts: dict[str, Any] = {"fingerprint": _fingerprint(digest, vocabulary.words), **seen}
    facts["word_count"] = int(vocabulary.counts.sum())
    described = json.dumps([facts, vocabulary.words, tokenizer.to_json()]).encode()
    tail = vocabulary.counts.tobytes() + vocabulary.dropped.tobytes() + described
    trailer = np.array((4 * size, len(vocabulary), len(vocabulary.dropped), crc32(tail)), _TRAILER)
    file.write(tail + trailer.tobytes())
    return Corpus(_mapped(file, size), vocabulary, tokenizer, **facts)


def _load(file: IO[bytes]) -> Corpus | None:
    file.seek(-_TRAILER.itemsize, os.SEEK_END)
    id_bytes, word_count, dropped_count, checksum = np.frombuffer(file.read(), _TRAILER).item()
    file.seek(id_bytes)
    tail = file.read()[: -_TRAILER.itemsize]
    if crc32(tail) != checksum:
        return None
    counts = np.frombuffer(tail, np.int64, word_count).copy()
    dropped = np.frombuffer(tail, np.uint32, 2 * dropped_count, counts.nbytes).reshape(-1, 2).copy()
    facts, words, tokenizer = json.loads(tail[counts.nbytes + dropped.nbytes :])
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, id_bytes, 1 << 20):
        digest.update(file.read(min(1 << 20, id_bytes - start)))
    if _fingerprint(digest.digest(), words) != facts["fingerprint"]:
        return None
    vocabulary = Vocabulary(words, counts, dropped)
    return Corpus(_mapped(file, id_bytes // 4), vocabulary, Tokenizer.from_json(tokenizer), **facts)


def stamp(path: Path) -> tuple[str, int, int, int, int]:
    status = path.stat()  # an edit can put the modification time back, but not the change time
    return str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def cache_entry(files: Sequence[Path], settings: Any) -> Path | None:
    """Where the ids of these files belong, as they are now and as this version of the code reads them."""
    stamps = [stamp(path) for path in files]
    if sum(size for _, size, *_ in set(stamps)) < LEAST_SOURCE_BYTES:
        return None
    package = Path(__file__).parents[1]
    code = [
        stamp(path)
        for pattern in ("*.py", "data/*.py", "text/*.py")
        for path in sorted(package.glob(pattern))
    ]
    key = hashlib.sha256(json.dumps([stamps, settings, code, sys.version]).encode()).hexdigest()
    return cache_folder("ids") / f"{key[:32]}.ids"


def reuse(entry: Path) -> Corpus | None:
    """The cached corpus, unless it is missing or damaged."""
    with suppress(OSError, ValueError), entry.open("rb") as file:
        os.utime(entry)
        return _load(file)
    return None


def _evict(folder: Path) -> None:
    """Remove the least recently used entries. A process that has one mapped keeps its pages."""
    with suppress(OSError):  # another process is at it too
        for draft in folder.glob("*.draft"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
        size = 0
        for rank, entry in enumerate(sorted(folder.glob("*.ids"), key=os.path.getmtime, reverse=True)):
            size += entry.stat().st_size
            if rank and (rank >= MOST_ENTRIES or size > MOST_BYTES):
                entry.unlink()


@contextmanager
def new_file(entry: Path | None) -> Iterator[IO[bytes]]:
    """A file that only this user can read. It becomes the cache's entry, or without one, never has a name."""
    folder = cache_folder("ids")
    if entry is None:
        with tempfile.TemporaryFile(dir=folder) as file:
            yield file
        return
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".draft", delete=False) as file:
        try:
            yield file
            with suppress(OSError):  # the ids are mapped, and serve this run without a name too
                Path(file.name).replace(entry)
        finally:
            Path(file.name).unlink(missing_ok=True)
    _evict(folder)
