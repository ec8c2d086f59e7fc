"""fastText's `.bin`, with its subwords."""

import struct
from mmap import mmap

import numpy as np

from w2v_paddle.errors import InputError
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.vectors.formats.table import Source
from w2v_paddle.vectors.word_vectors import Vectors

MAGIC = struct.pack("<i", 793712314)
NEWEST_VERSION = 12
_HEADER = struct.Struct("<4x i i 24x 4i 12x")  # version, dim, model, bucket, minn, maxn
_DICTIONARY = struct.Struct("<2i 12x q")  # entries, words, pruned buckets
_MATRIX = struct.Struct("<? 2q")  # quantised, rows, columns
_AFTER_A_WORD = 10  # its NUL, its count and its type
_SUPERVISED = 3
_LONGEST_NGRAM = 100
_WORDS_AT_ONCE = 20_000


def _word_vectors(
    words: list[str], own: np.ndarray, subwords: Subwords, ngram_matrix: np.ndarray
) -> np.ndarray:
    """The mean of each word's own row and its n-grams' rows."""
    from scipy.sparse import csr_array

    matrix = own[: len(words)].copy()
    for start in range(0, len(words), _WORDS_AT_ONCE):
        batch, sums = words[start : start + _WORDS_AT_ONCE], matrix[start : start + _WORDS_AT_ONCE]
        owners, rows = subwords.rows(batch)
        weights = np.array([word != "</s>" for word in batch], np.float32)[owners]  # it has no n-grams
        used, columns = np.unique(rows, return_inverse=True)
        sums += csr_array((weights, (owners, columns)), (len(batch), len(used))) @ ngram_matrix[used]
        sums /= 1 + np.bincount(owners, weights, len(batch))[:, None]
    return matrix


def _read(data: bytes | mmap, source: Source) -> Vectors:
    version, dim, model, buckets, shortest, longest = _HEADER.unpack_from(data)
    if version > NEWEST_VERSION:
        raise InputError(
            f"{source.name} has fastText version {version}, newer than {NEWEST_VERSION}. Use its .vec."
        )
    entries, count, pruned = _DICTIONARY.unpack_from(data, _HEADER.size)
    tokens, at = [], _HEADER.size + _DICTIONARY.size
    for _ in range(entries):
        if (end := data.find(b"\0", at)) < 0:
            raise ValueError("the words end early")
        tokens.append(data[at:end])
        at = end + _AFTER_A_WORD
    at += 8 * max(pruned, 0)
    quantised, rows, columns = _MATRIX.unpack_from(data, at)
    if quantised:
        raise InputError(
            f"{source.name} is a quantised fastText model (.ftz). Use the .bin or .vec that it came from."
        )
    if (
        (rows, columns) != (count + buckets, dim)
        or min(count, dim) < 1
        or buckets < 0
        or longest > _LONGEST_NGRAM
    ):
        raise ValueError("its sizes disagree")
    table = np.frombuffer(data, np.float32, rows * columns, at + _MATRIX.size).reshape(rows, columns)
    words = source.decode(tokens[:count][: source.limit])
    as_given = Tokenizer(kind="whitespace", lowercase=False)
    if longest < 1 or not buckets or (version, model) == (11, _SUPERVISED):
        return source.vectors(words, table[: len(words)].copy(), as_given)
    subwords = Subwords(shortest, longest, np.arange(buckets), buckets)
    matrix = _word_vectors(words, table, subwords, table[count:])
    return source.vectors(words, matrix, as_given, subwords, table[count:])


def read(data: bytes | mmap, source: Source) -> Vectors:
    """The n-gram rows, often gigabytes of them, stay where they are in `data`."""
    try:
        return _read(data, source)
    except InputError:
        raise
    except (ValueError, struct.error):
        raise InputError(
            f"{source.name} is a fastText model that is damaged or cut short. Fetch it again."
        ) from None
