"""The fused step is the Layer's autograd step."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from planted import job_for

from w2v_paddle.data.batches import windows_of
from w2v_paddle.data.order import Leg
from w2v_paddle.engines.choice import make_engine

RATE = 0.1
# No two words share a letter, so none share an n-gram.
WORDS = [chr(0x4E00 + 2 * k) + chr(0x4E01 + 2 * k) for k in range(3000)]
RECIPES = {
    "skipgram": {},
    "one_negative": {"negatives": 1, "dim": 1},
    "many_negatives": {"negatives": 14, "dim": 33},
    "wide": {"dim": 1024, "window": 1},
    "hierarchical": {"loss": "hierarchical"},
    "subwords": {"subwords": True},
    "cbow": {"model": "cbow", "window": 100, "fixed_window": True},
    "cbow_hierarchical_subwords": {"model": "cbow", "loss": "hierarchical", "subwords": True},
    "dbow": {"model": "doc2vec"},
    "dm": {"model": "doc2vec", "doc_model": "dm"},
    "cbow_positions": {"model": "cbow", "position_weights": True, "negatives": 7},
}


def short_leg():
    """Two sentences, of five distinct words and of two."""
    return Leg(np.array([7, 1500, 42, 2999, 300, -1, 11, 12], np.int32), np.zeros(1, np.int64), 5)


def random_weights(job):
    random, scale = np.random.default_rng(0), 1.5 * job.config.dim**-0.25
    return {
        name: random.uniform(-scale, scale, shape).astype(np.float32) for name, shape in job.shapes.items()
    }


def on_the_cpu(job):
    return replace(job, config=replace(job.config, device="cpu"))


def fused_step(job, leg, weights):
    engine = make_engine(job)
    engine.load(weights.items(), {})
    (progress,) = engine.train(leg, np.full(leg.starts.size, RATE, np.float32), 0)
    return engine.finish(), progress


def autograd_steps(paddle, job, leg, weights):
    """One step of plain SGD a window, on the summed loss."""
    from w2v_paddle.models import LAYERS

    layer = LAYERS[job.config.model].for_settings(
        len(WORDS), len(weights["embedding.weight"]), job.config, job.bags
    )
    layer.set_state_dict(weights)
    optimizer, total, examples = paddle.optimizer.SGD(RATE, parameters=layer.parameters()), 0, 0
    for context, *rest in zip(*windows_of(job.stream, leg)[:4], strict=True):
        context = context[context >= 0]
        count = 1 if job.config.averages_inputs else context.size
        count *= rest[1].size if job.config.loss == "negative" else 1
        loss = count * layer.window_loss(*(paddle.to_tensor(np.array([part])) for part in (context, *rest)))
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        total, examples = total + loss.item(), examples + count
    return {name: tensor.numpy() for name, tensor in layer.state_dict().items()}, total, examples


def assert_same_step(before, found, expected):
    for name, table in before.items():
        assert np.abs(expected[name] - table).max() > 1e-3
        np.testing.assert_allclose(found[name], expected[name], atol=2e-5)


@pytest.mark.parametrize("recipe", RECIPES)
def test_step_equals_autograd(fused, paddle, recipe):
    job = job_for([WORDS[:1500], WORDS[1500:]], **fused, **{"dim": 40, "window": 2} | RECIPES[recipe])
    leg, before = short_leg(), random_weights(job)
    found, progress = fused_step(job, leg, before)
    expected, loss, examples = autograd_steps(paddle, job, leg, before)
    assert_same_step(before, found, expected)
    assert (progress.loss, progress.examples) == (pytest.approx(loss, rel=1e-4), examples)


@pytest.mark.parametrize("recipe", [*RECIPES, "glove"])
def test_step_on_the_gpu_equals_the_cpus(gpu, recipe):
    """For GPU hosts that have no Paddle, and so skip the tests against autograd."""
    settings = {"dim": 40, "window": 2} | RECIPES.get(recipe, {"model": "glove"})
    job = job_for([WORDS[:1500], WORDS[1500:]], **gpu, **settings)
    leg = short_leg()._replace(items=job.items[:9]) if recipe == "glove" else short_leg()
    before = random_weights(job)
    (found, progress), (expected, wanted) = (fused_step(each, leg, before) for each in (job, on_the_cpu(job)))
    assert_same_step(before, found, expected)
    assert progress == pytest.approx(wanted, rel=1e-4)


def test_step_equals_autograd_through_forward(fused, paddle):
    """Two words: each window is one word against the other and its negatives, as plain triples."""
    from w2v_paddle.models import SkipGram

    job = job_for([WORDS], **fused, dim=20)
    leg, before = short_leg()._replace(items=np.array([3, 9], np.int32)), random_weights(job)
    layer, windows = SkipGram(len(WORDS), 20), windows_of(job.stream, leg)
    layer.set_state_dict(before)
    triples = np.repeat(windows.context[:, 0], 6), windows.outputs.ravel(), windows.signs.ravel() > 0
    layer(*map(paddle.to_tensor, triples))[1].backward()
    paddle.optimizer.SGD(RATE * 12, parameters=layer.parameters()).step()
    expected = {name: tensor.numpy() for name, tensor in layer.state_dict().items()}
    assert_same_step(before, fused_step(job, leg, before)[0], expected)


@pytest.mark.parametrize("size", [1, 30], ids=["plain", "clipped"])
def test_glove_steps_along_the_layers_gradients(fused, paddle, size):
    from w2v_paddle.models import GloVe

    job = job_for([WORDS[:4]] * 7, **fused, model="glove", dim=40, window=2)
    before, cells = {name: size * table for name, table in random_weights(job).items()}, job.items
    layer, squares = GloVe(4, 40), dict.fromkeys(before, 1)
    layer.set_state_dict(before)
    losses = []
    for word, context, log_count, _ in cells:
        cell = [
            paddle.to_tensor([int(word)]),
            paddle.to_tensor([int(context)]),
            paddle.to_tensor([log_count]).exp(),
        ]
        losses.append(layer(*cell))
        losses[-1].backward()
        for name, table in layer.named_parameters():
            gradient = table.grad.numpy() if "bias" in name else RATE * table.grad.numpy().clip(-100, 100)
            table.set_value(table.numpy() - gradient / np.sqrt(squares[name], dtype=np.float32))
            squares[name] += gradient**2
        layer.clear_gradients()
    found, progress = fused_step(job, Leg(cells, np.zeros(1, np.int64), 0), before)
    for name, table in layer.state_dict().items():
        np.testing.assert_allclose(found[name], table.numpy(), rtol=1e-3, atol=1e-3)
    assert (progress.loss, progress.examples) == (pytest.approx(sum(losses).item(), rel=1e-3), 10)


@pytest.mark.parametrize(("words", "negatives"), [(40, 5), (12, 14)])
def test_a_warp_trains_more_windows_than_it_plans_at_once(gpu, words, negatives):
    job = job_for([WORDS], **gpu, dim=2, window=2, negatives=negatives)
    leg, before = short_leg()._replace(items=np.arange(words, dtype=np.int32)), random_weights(job)
    assert_same_step(before, fused_step(job, leg, before)[0], fused_step(on_the_cpu(job), leg, before)[0])


def test_device_walks_as_the_recorder_does(fused):
    """Subsampling, chunk edges and tiles split in two, against the walker's own record. Needs no Paddle."""
    words = np.random.default_rng(1).permutation(WORDS).tolist()
    job = job_for([words], **fused, dim=2, window=9, fixed_window=True, sample=3e-7, sample_rule="paper")
    leg, before = Leg(job.corpus.tokens, np.array([1280]), 3), random_weights(job)
    found, progress = fused_step(job, leg, before)
    context = windows_of(job.stream, leg).context
    assert context.min() >= 0 and progress.examples == 6 * context.size
    moved = (found["embedding.weight"] != before["embedding.weight"]).any(axis=1)
    assert set(np.flatnonzero(moved)) == set(context.ravel())
    assert_same_step(before, found, fused_step(on_the_cpu(job), leg, before)[0])


def rerun(selection, **environment):
    command = [
        sys.executable,
        "-m",
        "pytest",
        __file__,
        "-q",
        "-x",
        "-p",
        "no:cacheprovider",
        "-k",
        selection,
    ]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0 and "skipped" not in result.stdout, result.stdout[-3000:]


def test_the_same_in_the_simulator(paddle):
    pytest.importorskip("numba_cuda")
    rerun("gpu and not equals_the_cpus", NUMBA_ENABLE_CUDASIM="1")


def test_the_same_with_narrow_vectors(paddle, tmp_path):
    rerun(
        "cpu and (equals_autograd or layers_gradients)",
        NUMBA_CPU_NAME="generic",
        NUMBA_CACHE_DIR=str(tmp_path),
    )
