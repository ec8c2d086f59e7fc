"""Turns a chunk of the corpus into windows and their outputs: the one sampler of every engine and device.

A worker is a thread on the CPU (one lane) and a warp on the GPU (32 lanes). No draw has state: each is
a hash of the seed and a corpus position, so neighbouring chunks agree on which words were kept.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from w2v_paddle.data import BOUNDARY, CHUNK
from w2v_paddle.jit import inline

REDRAWS = 8  # tries at a noise word other than the centre, before it is left out


class Sampler(NamedTuple):
    keep: np.ndarray  # a threshold for each word, and a last one that always keeps BOUNDARY
    noise: np.ndarray  # an alias table
    path_nodes: np.ndarray  # Huffman paths, if the loss is hierarchical
    path_signs: np.ndarray


class Rules(NamedTuple):
    window: int
    fixed_window: bool
    hierarchical: bool
    documents: bool  # each sentence has an input row, which joins all its windows
    outputs: int  # for each window: the centre and its negatives, or the longest path

    @property
    def kept_size(self) -> int:
        """A spare slot, then the chunk with a window and a BOUNDARY on each side."""
        return 1 + CHUNK + 2 * (self.window + 1)


class Team(NamedTuple):
    """How the lanes of one worker act together."""

    compile: Callable[[Any], Any]
    lanes: int
    lane: Callable[[], int]
    vote: Callable[[Any], tuple[int, int]]  # how many lanes before this one, and in all, raised a flag
    sync: Callable[[], None]


class Walker(NamedTuple):
    keep_words: Callable[..., tuple[int, int]]
    window_at: Callable[..., tuple[int, int]]
    draw_outputs: Callable[..., None]
    draw_noise: Callable[..., int]


def make_walker(team: Team) -> Walker:
    compiled, lanes, lane, vote, sync = team

    @compiled
    def random_bits(seed: int, counter: int) -> np.uint64:
        """SplitMix64."""
        z = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    @compiled
    def below(bits: np.uint64, limit: int) -> Any:
        """An even draw from range(limit), made of the upper 32 bits."""
        return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))

    @compiled
    def collect(
        sampler: Sampler,
        tokens: np.ndarray,
        seed: int,
        position: int,
        end: int,
        direction: int,
        kept: np.ndarray,
        slot: int,
        room: int,
    ) -> int:
        """Copy up to `room` tokens that survive subsampling into `kept`, and return the next free slot."""
        found = 0
        while found < room and (end - position) * direction > 0:
            at = position + direction * lane()
            inside = (end - at) * direction > 0
            word = tokens[at] if inside else BOUNDARY
            survives = inside & (np.uint32(random_bits(seed, at)) <= sampler.keep[word])
            before, total = vote(survives)
            # The others go to the spare slot, since a branch here could not be predicted.
            kept[(slot + direction * (found + before)) * (survives & (found + before < room))] = word
            found += total
            position += direction * lanes
        return slot + direction * min(found, room)

    @compiled
    def keep_words(
        sampler: Sampler, rules: Rules, tokens: np.ndarray, seed: int, start: int, kept: np.ndarray
    ) -> tuple[int, int]:
        """Subsample a chunk into kept[first:last], with as much on each side as its windows can reach."""
        first, stop = rules.window + 2, min(start + CHUNK, tokens.size)
        left = collect(sampler, tokens, seed, start - 1, -1, -1, kept, first - 1, rules.window)
        last = collect(sampler, tokens, seed, start, stop, 1, kept, first, CHUNK)
        right = collect(sampler, tokens, seed, stop, tokens.size, 1, kept, last, rules.window)
        for slot in range(1 + lane(), left + 1, lanes):
            kept[slot] = BOUNDARY
        for slot in range(right + lane(), last + rules.window + 1, lanes):
            kept[slot] = BOUNDARY
        sync()
        return first, last

    @compiled
    def window_at(rules: Rules, seed: int, start: int, kept: np.ndarray, centre: int) -> tuple[int, int]:
        """The first and last slot of a window, which stops at the sentence's ends."""
        if kept[centre] == BOUNDARY:
            return centre, centre
        before = after = 0
        while before < rules.window and kept[centre - before - 1] != BOUNDARY:
            before += 1
        while after < rules.window and kept[centre + after + 1] != BOUNDARY:
            after += 1
        reach = rules.window
        if not rules.fixed_window:
            reach = 1 + below(random_bits(seed + 1, start + centre), rules.window)
        return centre - min(before, reach), centre + min(after, reach)

    @compiled
    def draw_noise(sampler: Sampler, seed: int, counter: int, word: int) -> int:
        noise = word
        for attempt in range(REDRAWS):
            bits = random_bits(seed + 2 + attempt, counter)
            row = below(bits, sampler.noise.shape[0])
            alias = np.int64(sampler.noise[row, 1])
            noise = alias + (row - alias) * (np.uint32(bits) < sampler.noise[row, 0])
            if noise != word:
                break
        return noise

    @compiled
    def draw_outputs(
        sampler: Sampler,
        rules: Rules,
        seed: int,
        start: int,
        kept: np.ndarray,
        centre: int,
        outputs: np.ndarray,
        signs: np.ndarray,
        row: int,
    ) -> None:
        """Fill `row` with what a window is scored against. A sign is +1 for yes, -1 for no, 0 for unused."""
        word = max(kept[centre], 0)
        for k in range(rules.outputs):
            if rules.hierarchical:
                outputs[row, k], signs[row, k] = sampler.path_nodes[word, k], sampler.path_signs[word, k]
            elif k == 0:
                outputs[row, k], signs[row, k] = word, 1
            else:
                noise = draw_noise(sampler, seed, (start + centre) * rules.outputs + k, word)
                outputs[row, k], signs[row, k] = noise, 0 if noise == word else -1

    return Walker(keep_words, window_at, draw_outputs, draw_noise)


THREAD = Team(
    compile=inline,
    lanes=1,
    lane=inline(lambda: 0),
    vote=inline(lambda flag: (0, np.int64(flag))),
    sync=inline(lambda: None),
)
