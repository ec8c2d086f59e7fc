"""The rule that merges copies of a table, and when each row is due."""

import numpy as np
import pytest
from planted import job_for, topic_sentences, train

from w2v_paddle.data.order import Order
from w2v_paddle.engines import safe_scales
from w2v_paddle.engines.choice import make_engine
from w2v_paddle.engines.merging import Merger, Rows
from w2v_paddle.engines.turns import Turns
from w2v_paddle.parallel import Crew
from w2v_paddle.ranks import Ranks
from w2v_paddle.training.start import starting_weights


def merged_from(changes, numbers, safe_scale=0):
    start = np.random.default_rng(0).random(changes.shape[1:], np.float32)
    merged, copies = start.copy(), list(start + changes.astype(np.float32))
    Merger(Crew(2)).merge([Rows(merged, copies, numbers, np.full(numbers.size, safe_scale, np.float32))])
    assert all(np.array_equal(copy[numbers], merged[numbers]) for copy in copies)
    return merged - start


def test_the_same_change_counts_once_and_different_changes_add_up():
    changes = np.zeros((3, 4, 3))
    changes[:, 0], changes[:, 1], changes[0, 2], changes[:, 3] = [1, 2, 3], np.eye(3), 5, 7
    expected = [[1, 2, 3], [1, 1, 1], [5, 5, 5], [0, 0, 0]]  # the last row is not due
    np.testing.assert_allclose(merged_from(changes, np.arange(3)), expected, atol=1e-6)


def test_the_same_change_adds_up_as_far_as_is_safe():
    np.testing.assert_allclose(merged_from(np.ones((8, 1, 3)), np.arange(1), safe_scale=0.5), 4, rtol=1e-6)


def test_many_copies_do_not_stall_while_the_weights_are_small(monkeypatch):
    """Their changes then all point one way, so that the plain rule would learn at an eighth of the pace."""

    def last_loss():
        vectors = train(topic_sentences(8000), threads=8, repeatable=True, lr=0.001, sample=0, epochs=4)
        return vectors.trained.history[-1]["loss"]

    assert last_loss() < 0.5
    monkeypatch.setattr(safe_scales, "GROWN", -1)
    assert last_loss() > 0.65


def test_a_table_of_many_messages_follows_the_formula():
    random = np.random.default_rng(1)
    changes = random.normal(size=(4, 30_000, 50)) + random.normal(size=(30_000, 50)) / 4
    total = changes.sum(axis=0)
    scale = np.minimum(1, (changes**2).sum(axis=(0, 2)) / (total**2).sum(axis=1))
    np.testing.assert_allclose(merged_from(changes, np.arange(30_000)), scale[:, None] * total, atol=1e-4)


@pytest.mark.parametrize("chunks", [1, 100, 4097, 65_000])
def test_busier_rows_are_merged_more_often_and_an_epoch_ends_with_all(chunks):
    turns = Turns({"table": np.geomspace(1, 1e-6, 5000)}, chunks, copies=2, workers=2)
    merges = np.zeros(5000)
    for leg in Order(np.broadcast_to(0, 256 * chunks), 1).legs(0, turns.size):
        due = turns.due_after(leg)
        merges[due.get("table", slice(None))] += 1
    assert not due and (np.diff(merges) <= 0).all() and merges[-1] <= 4
    assert merges[0] >= min(chunks // turns.size, 16)


def test_of_a_large_vocabulary_only_the_changed_rows_are_sent():
    class Counting(Ranks):
        floats = 0

        def add(self, array):
            self.floats += array.size * (array.dtype == np.float32)

    words = list(map(str, range(20_000)))
    job = job_for([words], max_tokens=100, negatives=1, threads=2, repeatable=True)
    object.__setattr__(job, "ranks", Counting())
    engine, leg = make_engine(job), Order(job.items, 1).leg(0, 0, 1)
    engine.load(starting_weights(job, None), {})
    list(engine.train(leg, np.float32([0.05]), 0))
    assert 100 < job.ranks.floats / 101 <= 300  # 100 inputs, their outputs, and a negative for each
