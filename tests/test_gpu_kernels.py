"""What can be checked of the GPU path with no GPU."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from planted import job_for

pytest.importorskip("numba_cuda")
from numba import cuda, typeof

from w2v_paddle.engines.fused import gpu
from w2v_paddle.engines.fused.engine import FusedEngine

ZIPF = [[str(word) for word in np.random.default_rng(0).zipf(1.2, 60_000) % 5000]]


def ptx_of(monkeypatch, **settings):
    monkeypatch.setattr(
        "numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=(7, 0))
    )
    job = job_for([list("abcdefgh")], **settings)
    engine = FusedEngine(job, 64, tile_keeps_pace=not job.config.subwords)
    rates = np.zeros(1, np.float32)
    tables = engine.host_tables(dict.fromkeys(job.shapes, rates[None]), rates, rates)
    scratch, starts, queue = (rates[None, None],) * 4, np.zeros(1, np.int64), np.zeros(1, np.int32)
    arguments = job.stream.sampler, tables, scratch, queue, 2**60, starts, rates, queue, np.zeros(2)
    kernel = gpu.make_kernel(job.config.dim, engine.rules, engine.recipe, engine.block_columns)
    return cuda.compile_ptx(kernel.py_func, tuple(map(typeof, arguments)), cc=(7, 0), fastmath=True)[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"dim": 128},
        {"dim": 300, "loss": "hierarchical", "subwords": True},
        {"model": "cbow", "position_weights": True, "subwords": True},
        {"dim": 1024, "window": 100, "negatives": 1000},
    ],
    ids=str,
)
def test_kernel_compiles_for_a_v100(monkeypatch, settings):
    ptx = ptx_of(monkeypatch, **settings)
    assert re.search(r"(atom|red)\.global\.add\.f32", ptx) and "shfl.sync.bfly" in ptx
    assert sum(map(int, re.findall(r"\.shared .*\[(\d+)\]", ptx))) in range(1, 48 * 1024)
    assert not re.search(r"(fma|mul)\.\S*f64", ptx), "float64 arithmetic is many times slower on most GPUs"
    if settings.get("dim", 100) <= 128:
        assert ".local" not in ptx, "the tile must stay in registers"


def test_small_jobs_get_few_warps():
    assert gpu.workers_in_flight(job_for([list("abc") * 100]), 2000) == 1
    few_items = job_for([list("abcdefghij") * 100_000])
    assert 1 < gpu.workers_in_flight(few_items, 2000) < 10


def test_only_contested_rows_are_paced():
    job = job_for(ZIPF)
    for pace in gpu.paces(job, 2000):
        assert pace[0] < 0.1 and pace[-1] == 1
    assert all((pace == 1).all() for pace in gpu.paces(job, 1))
