"""Subsampling, windows and noise, as the walker makes them for every engine."""

import heapq
from collections import Counter

import numpy as np
import pytest
from planted import job_for
from scipy import stats

from w2v_paddle import InputError
from w2v_paddle.data import BOUNDARY, CHUNK, order
from w2v_paddle.data.batches import triple_batches, window_batches, windows_of
from w2v_paddle.data.huffman import huffman_paths
from w2v_paddle.data.order import Order
from w2v_paddle.data.sampling import keep_probabilities

ZIPF = [np.random.default_rng(0).zipf(1.3, 40_000) % 50]
DISTINCT = [[f"{position:05}" for position in range(3000)]]  # so a word's id is its position


def epoch_of(job, epoch=0):
    return Order(job.corpus.tokens, 1).leg(epoch, 0, 10**6)


def pairs_of(job, legs=None):
    found = [windows_of(job.stream, leg) for leg in legs or [epoch_of(job)]]
    rows = (row for windows in found for row in zip(windows.outputs[:, 0], windows.context, strict=True))
    return Counter((int(centre), int(word)) for centre, context in rows for word in context[context >= 0])


def plain_pairs(tokens, window):
    pairs = Counter()
    for sentence in np.split(tokens, np.flatnonzero(tokens == BOUNDARY)):
        words = sentence[sentence != BOUNDARY].tolist()
        for at, centre in enumerate(words):
            pairs.update(
                (centre, word) for word in words[max(at - window, 0) : at] + words[at + 1 : at + 1 + window]
            )
    return pairs


@pytest.mark.parametrize("window", [1, 5, 100])
def test_fixed_windows_equal_a_double_loop(window):
    random = np.random.default_rng(window)
    sentences = [random.integers(200, size=size) for size in [*random.integers(1, 30, 60), 700]]
    job = job_for(sentences, window=window, fixed_window=True)
    assert pairs_of(job) == plain_pairs(job.corpus.tokens, window)


@pytest.mark.parametrize("window", [3, 100])
def test_no_window_is_lost_at_a_chunks_edge_under_heavy_subsampling(window):
    job = job_for(DISTINCT, window=window, fixed_window=True, sample=1e-6, sample_rule="paper")
    pairs = pairs_of(job)
    kept = np.array(sorted({centre for centre, _ in pairs}))
    assert 100 < kept.size < 250
    assert pairs == plain_pairs(kept, window)


def test_no_window_is_lost_at_a_shards_edge(monkeypatch):
    monkeypatch.setattr(order, "SHARD", 2 * CHUNK)
    monkeypatch.setattr(order, "MARGIN", 10)
    job = job_for(DISTINCT, fixed_window=True)
    assert pairs_of(job, list(Order(job.corpus.tokens, 1).legs(0, 100))) == plain_pairs(job.corpus.tokens, 5)


def test_positions_are_64_bit():
    endless = np.broadcast_to(np.int32(0), 2**33 + 7)
    assert Order(endless, 1).chunks == 2**33 // CHUNK + 1


def test_held_out_chunks_are_never_trained():
    split = Order(np.zeros(100 * CHUNK, np.int32), 1, held_out=0.1)
    held_out = {start for leg in split.held_out_legs(3) for start in leg.starts}
    epochs = [[start for leg in split.legs(epoch, 7) for start in leg.starts] for epoch in range(2)]
    assert len(held_out) == 10 and epochs[0] != epochs[1]
    assert all(sorted([*epoch, *held_out]) == list(range(0, 100 * CHUNK, CHUNK)) for epoch in epochs)


def test_a_random_window_is_even_from_one_up():
    job = job_for(DISTINCT, window=4)
    windows = windows_of(job.stream, epoch_of(job))
    assert stats.chisquare(np.bincount(windows.before)[1:]).pvalue > 1e-3 and windows.before.max() == 4


def test_subsampling_formulas():
    counts = np.array([900, 96, 4])
    np.testing.assert_allclose(keep_probabilities(counts, 0.009, "paper"), [0.1, (9 / 96) ** 0.5, 1])
    np.testing.assert_allclose(keep_probabilities(counts, 0.009)[[0, 2]], [0.11, 1])
    assert (keep_probabilities(counts, 0) == 1).all()


def test_subsampling_keeps_what_gensim_keeps():
    gensim = pytest.importorskip("gensim")
    job = job_for(ZIPF, sample=1e-3)
    peer = gensim.models.Word2Vec(min_count=1, sample=1e-3)
    peer.build_vocab([list(map(str, ZIPF[0]))])
    expected = [peer.wv.get_vecattr(word, "sample_int") for word in job.corpus.vocabulary.words]
    np.testing.assert_allclose(job.stream.sampler.keep[:-1], expected, rtol=1e-6)


@pytest.mark.parametrize("rule", ["word2vec", "paper"])
def test_subsampling_follows_its_rule_and_is_new_each_epoch(rule):
    job = job_for(ZIPF, sample=1e-3, sample_rule=rule)
    counts = job.corpus.vocabulary.counts
    keep = keep_probabilities(counts, 1e-3, rule)
    first, second = (np.bincount(windows_of(job.stream, epoch_of(job, e)).outputs[:, 0]) for e in range(2))
    assert (np.abs(first - counts * keep) <= 4 * np.sqrt(counts * keep * (1 - keep))).all()
    assert (first != second).any()


def test_default_subsampling_fits_the_corpus():
    random = np.random.default_rng(0)
    prose, baskets, walks = (
        [random.zipf(1.1, 100_000)],
        random.zipf(1.3, (9000, 4)) % 170,
        random.integers(99, size=(900, 40)),
    )
    streams = [job_for(corpus, sample=None).stream for corpus in (prose, baskets, walks)]
    assert streams[0].sample == 1e-4 and streams[1].kept_share > 0.4 and 0.1 < streams[2].kept_share < 0.3


def test_subsampling_that_leaves_nothing_is_refused():
    with pytest.raises(InputError, match=r"sample: 1e-30 keeps 0\.000% of the tokens. Raise it"):
        job_for(ZIPF, sample=1e-30)


@pytest.mark.parametrize("power", [0, 0.75, 1, -0.5])
def test_noise_follows_the_counts_and_is_never_the_centre(power):
    job = job_for(ZIPF, noise_power=power, negatives=7)
    windows = windows_of(job.stream, epoch_of(job))
    noise = windows.outputs[windows.outputs[:, 0] == 3, 1:].ravel()
    found, shares = np.bincount(noise), np.delete(job.corpus.vocabulary.counts ** float(power), 3)
    assert found[3] == 0
    assert stats.chisquare(np.delete(found, 3), shares / shares.sum() * noise.size).pvalue > 1e-3


def test_triples_are_the_windows_shuffled():
    job = job_for(DISTINCT, negatives=4, window=2, fixed_window=True)
    batches = triple_batches(job.stream, epoch_of(job), 256)
    target, context, label = map(np.concatenate, zip(*batches, strict=True))
    assert {len(batch.label) for batch in batches[:-1]} == {256}
    assert Counter(zip(context[label == 1], target[label == 1], strict=True)) == plain_pairs(
        job.corpus.tokens, 2
    )
    assert (label == 0).sum() == 4 * label.sum()
    assert np.ptp(batches[0].target) > 2500


def test_window_batches_hold_every_window_unpadded():
    job = job_for(DISTINCT)
    batches = window_batches(job.stream, epoch_of(job), 64)
    assert all(batch.context.min() >= 0 and len(batch.context) <= 64 for batch in batches)
    assert sorted(centre for batch in batches for centre in batch.outputs[:, 0]) == list(range(3000))


@pytest.mark.parametrize("workers", [0, 2])
def test_the_dataset_feeds_a_data_loader(paddle, workers):
    from w2v_paddle.data.dataset import TripleDataset

    dataset = TripleDataset(
        DISTINCT, min_count=1, sample=0, window=100, fixed_window=True, negatives=7, batch_size=50_000
    )
    loader = paddle.io.DataLoader(dataset, batch_size=None, num_workers=workers, use_shared_memory=False)
    batches = [tuple(batch) for batch in loader]
    assert [part.dtype for part in batches[0]] == [paddle.int64, paddle.int64, paddle.float32]
    assert sum(label.sum().item() for *_, label in batches) == 200 * 3000 - 100 * 101


def test_each_pass_over_the_dataset_is_a_new_epoch(paddle):
    from w2v_paddle.data.dataset import TripleDataset

    dataset = TripleDataset(DISTINCT, min_count=1)
    assert (next(iter(dataset))[0] != next(iter(dataset))[0]).any()


@pytest.mark.parametrize("size", [2, 3, 50, 1000])
def test_huffman_codes_are_optimal(size):
    weights = np.random.default_rng(size).zipf(1.5, size).astype(float)
    heap, least = sorted(weights), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    assert np.abs(huffman_paths(weights).signs).sum(axis=1) @ weights == least
