"""The walker's windows as shuffled batches, for a Layer. A batch of neighbouring words trains badly."""

from typing import NamedTuple

import numpy as np

from w2v_paddle.data import BOUNDARY, CHUNK
from w2v_paddle.data.order import Leg
from w2v_paddle.data.stream import Stream
from w2v_paddle.data.walker import THREAD, Rules, Sampler, make_walker
from w2v_paddle.jit import kernel

SHUFFLE_BUFFER = 2_000_000  # (input, output) pairs

keep_words, window_at, draw_outputs, draw_noise = make_walker(THREAD)


class Windows(NamedTuple):
    context: np.ndarray  # (windows, words): the words round each centre, then any document; -1 pads
    before: np.ndarray  # how many of them stand before the centre
    outputs: np.ndarray  # (windows, outputs): the centre and its negatives, or its Huffman path
    signs: np.ndarray  # +1 for an output that should score high, -1 for low, 0 for unused
    noise: np.ndarray  # words that the whole batch shares, for sampled softmax


class Triples(NamedTuple):
    target: np.ndarray
    context: np.ndarray
    label: np.ndarray


class Cells(NamedTuple):
    word: np.ndarray
    context: np.ndarray
    times: np.ndarray


Batch = Windows | Triples | Cells


@kernel
def _record(
    sampler: Sampler,
    rules: Rules,
    tokens: np.ndarray,
    seed: int,
    starts: np.ndarray,
    documents: np.ndarray,
    kept: np.ndarray,
    into: Windows,
) -> int:
    made = 0
    for chunk, start in enumerate(starts):
        first, last = keep_words(sampler, rules, tokens, seed, start, kept)
        document = documents[chunk]
        for centre in range(first, last):
            low, high = window_at(rules, seed, start, kept, centre)
            if kept[centre] == BOUNDARY:
                document += 1
            elif low < high or rules.documents:
                for j in range(into.context.shape[1]):
                    slot = low + j + (low + j >= centre)
                    into.context[made, j] = kept[slot] if slot <= high else -1
                if rules.documents:
                    into.context[made, high - low] = document
                into.before[made] = centre - low
                draw_outputs(sampler, rules, seed, start, kept, centre, into.outputs, into.signs, made)
                made += 1
    return made


@kernel
def _fill_with_noise(sampler: Sampler, seed: int, noise: np.ndarray) -> None:
    for k in range(noise.size):
        noise[k] = draw_noise(sampler, seed, k, -1)


def windows_of(stream: Stream, leg: Leg) -> Windows:
    """Every window of a leg, in the order that the fused engine trains them."""
    rules, most = stream.rules, leg.starts.size * CHUNK
    into = Windows(
        np.empty((most, 2 * rules.window + rules.documents), np.int64),
        np.empty(most, np.int64),
        np.empty((most, rules.outputs), np.int64),
        np.empty((most, rules.outputs), np.float32),
        np.empty(0, np.int64),
    )
    kept = np.empty(rules.kept_size, np.int32)
    made = _record(
        stream.sampler, rules, leg.items, leg.seed, leg.starts, stream.document_rows(leg), kept, into
    )
    return Windows(*(array[:made] for array in into))


def chunks_to_shuffle(stream: Stream, batch_size: int) -> int:
    """The size of a leg that fills the shuffle buffer, and at least a few batches."""
    pairs_per_window = stream.mean_context * stream.rules.outputs
    pairs_per_chunk = CHUNK if stream.config.model == "glove" else stream.windows_per_chunk * pairs_per_window
    in_windows = not stream.config.obstacle("batch_of") and stream.config.batch_of == "windows"
    wanted = max(SHUFFLE_BUFFER, 16 * batch_size * (pairs_per_window if in_windows else 1))
    return int(np.clip(wanted / pairs_per_chunk, 1, 4096))


def _random(leg: Leg) -> np.random.Generator:
    return np.random.default_rng([leg.seed, leg.starts[0]])


def window_batches(stream: Stream, leg: Leg, size: int) -> list[Windows]:
    """A batch holds windows of one width, so that nothing is padded."""
    windows, random = windows_of(stream, leg), _random(leg)
    widths = np.count_nonzero(windows.context >= 0, axis=1)
    groups = []
    for width in np.unique(widths):
        members = random.permutation(np.flatnonzero(widths == width))
        groups += [(width, rows) for rows in np.array_split(members, -(-members.size // size))]
    shared = stream.config.negatives if stream.config.loss == "sampled_softmax" else 0
    noise = np.empty((len(groups), shared), np.int64)
    _fill_with_noise(stream.sampler, random.integers(2**62), noise.reshape(-1))
    context, before, outputs, signs, _ = windows
    batches = [
        Windows(context[rows, :width], before[rows], outputs[rows], signs[rows], drawn)
        for (width, rows), drawn in zip(groups, noise, strict=True)
    ]
    return [batches[k] for k in random.permutation(len(batches))]


def triple_batches(stream: Stream, leg: Leg, size: int) -> list[Triples]:
    """Each word of a window against the centre, with label 1, and against its negatives, with label 0."""
    windows = windows_of(stream, leg)
    target, context, signs = windows.context[:, :, None], windows.outputs[:, None], windows.signs[:, None]
    used = (target >= 0) & (signs != 0)
    shuffle = _random(leg).permutation(np.count_nonzero(used))
    labels = (signs > 0).astype(np.float32)
    columns = [np.broadcast_to(array, used.shape)[used][shuffle] for array in (target, context, labels)]
    return [Triples(*(column[at : at + size] for column in columns)) for at in range(0, shuffle.size, size)]


def cell_batches(leg: Leg, size: int) -> list[Cells]:
    places = (leg.starts[:, None] + np.arange(CHUNK)).ravel()
    word, context, log_count, _ = leg.items[_random(leg).permutation(places[places < len(leg.items)])].T
    columns = word.astype(np.int64), context.astype(np.int64), np.exp(log_count)
    return [Cells(*(column[at : at + size] for column in columns)) for at in range(0, word.size, size)]
