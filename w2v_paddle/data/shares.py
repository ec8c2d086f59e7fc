"""Which parts of a corpus each rank reads, and how the ranks pass on the blocks that they cut from them."""

import io
import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from w2v_paddle.compression import SUFFIXES
from w2v_paddle.config import Config
from w2v_paddle.data.reader import Item, is_plain_utf8
from w2v_paddle.data.sources import Source
from w2v_paddle.data.spill import Entry, Spill
from w2v_paddle.data.store import stamp
from w2v_paddle.ranks import Ranks
from w2v_paddle.text.tokenizer import Tokenizer

SAME_CORPUS = "Give every rank the same corpus."
PIECES_A_RANK = 16
_UNPACKED = 4  # about how many bytes of text one compressed byte holds
_REACH = 1 << 20  # of the search for a place to cut

Place = tuple[int, int]  # of a block in the corpus: its stretch, and its number there


class Stretch(NamedTuple):
    items: Iterator[Item]  # none if it is another rank's
    blocks: slice = slice(None)  # this rank's part of a stretch that all must read through


def _checksum(source: Source) -> int:
    checksum = 0
    with source.open_raw() as stream:
        for data in iter(partial(stream.read, 1 << 22), b""):
            checksum = crc32(data, checksum)
    return checksum


def check_same_reading(sources: Sequence[Source], tokenizer: Tokenizer, ranks: Ranks) -> None:
    """Each rank reads only a share, so copies are compared first. One file seen by all needs no reading."""
    stop_words = f"a list with checksum {crc32(ascii(sorted(tokenizer.stop_words)).encode()):08x}"
    ranks.agree({"The number of files": len(sources), "stop_words": stop_words}, SAME_CORPUS)
    names = [f"The corpus's file {number}" for number in range(1, len(sources) + 1)]
    sizes = (f"{source.size:,} bytes of {source.suffix or 'text'}" for source in sources)
    ranks.agree(dict(zip(names, sizes, strict=True)), SAME_CORPUS)
    first, *others = ranks.gather_json([stamp(source.file)[1:] for source in sources if source.file])
    if any(other != first for other in others):
        checksums = (f"text with checksum {_checksum(source):08x}" for source in sources)
        ranks.agree(dict(zip(names, checksums, strict=True)), SAME_CORPUS)


def _weight(piece: Iterable[Source]) -> int:
    return sum(source.size * (_UNPACKED if source.name.endswith(SUFFIXES) else 1) for source in piece)


def _spans(source: Source, size: int, breaks: Sequence[str]) -> Iterator[Source]:
    """The file in parts of about `size` bytes, each of which ends where a line or a token does."""
    cuts = {0, source.size}
    with source.open_raw() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        for start in range(size, source.size, size):
            found = ((text.find(mark, start, start + _REACH), len(mark)) for mark in map(str.encode, breaks))
            cuts.add(next((at + length for at, length in found if at >= 0), 0))
    return (source.part(start, stop) for start, stop in pairwise(sorted(cuts)))


def _pieces(
    sources: Sequence[Source], size: int, config: Config, breaks: Sequence[str]
) -> list[list[Source]]:
    """Large plain files are cut, and small files are joined, to about `size` bytes."""
    pieces: list[list[Source]] = []
    room = 0
    for source in sources:
        can_be_cut = source.size > size and is_plain_utf8(source, config)
        for part in _spans(source, size, breaks) if can_be_cut else [source]:
            if not pieces or can_be_cut or _weight([part]) > room:
                pieces.append([])
                room = size
            pieces[-1].append(part)
            room -= _weight([part])
    return pieces


def own_stretches(
    sources: Sequence[Source],
    read: Callable[[list[Source]], Iterator[Item]],
    config: Config,
    breaks: Sequence[str],
    ranks: Ranks,
) -> list[Stretch]:
    share = _weight(sources) / ranks.count
    pieces = _pieces(sources, int(share / PIECES_A_RANK) + 1, config, breaks)
    stretches, loads = [Stretch(iter(()))] * len(pieces), [0] * ranks.count
    for number, piece in sorted(enumerate(pieces), key=lambda each: -_weight(each[1])):
        if _weight(piece) > share / 2:  # such as one compressed stream, or one table
            stretches[number] = Stretch(
                read(piece), slice((ranks.index + number) % ranks.count, None, ranks.count)
            )
            continue
        idlest = loads.index(min(loads))
        loads[idlest] += _weight(piece)
        if idlest == ranks.index:
            stretches[number] = Stretch(read(piece))
    return stretches


def _packed(place: Place, arrays: Sequence[np.ndarray]) -> bytes:
    np.savez(file := io.BytesIO(), place, *arrays)
    return file.getvalue()


def with_other_ranks(
    own: Iterator[tuple[Place, Entry]], spill: Spill, ranks: Ranks
) -> Iterator[tuple[Place, Entry]]:
    """This rank's blocks and all the others', a block of each at a time."""
    while True:
        block = next(own, None)
        if block:
            yield block
        messages = ranks.gather(_packed(block[0], spill.arrays(block[1])) if block else b"")
        if not any(messages):
            return
        for message in filter(None, messages[: ranks.index] + messages[ranks.index + 1 :]):
            (stretch, number), *arrays = np.load(io.BytesIO(message)).values()
            yield (int(stretch), int(number)), spill.write_arrays(arrays)
