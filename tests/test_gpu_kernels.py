"""What can be checked of the GPU path with no GPU."""

import re
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
from planted import job_for

pytest.importorskip("numba_cuda")
from numba import cuda, typeof

from w2v_paddle import InputError
from w2v_paddle.data.order import Order
from w2v_paddle.engines.fused import gpu
from w2v_paddle.training.start import starting_weights

ZIPF = [[str(word) for word in np.random.default_rng(0).zipf(1.2, 60_000) % 5000]]


@pytest.fixture(autouse=True)
def pretended_v100(monkeypatch):
    """Arrays stay on the host, since only their types matter."""
    device = SimpleNamespace(compute_capability=(7, 0), MULTIPROCESSOR_COUNT=80)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    monkeypatch.setattr(cuda, "get_current_device", lambda: device)
    monkeypatch.setattr(
        cuda, "current_context", lambda: SimpleNamespace(get_memory_info=lambda: SimpleNamespace(free=16e9))
    )
    monkeypatch.setattr(cuda, "device_array", np.empty)
    monkeypatch.setattr(cuda, "to_device", np.array)


def launch_of(monkeypatch, **settings):
    """The kernel that the engine launches, and the types of its arguments."""
    job = job_for([list("abcdefgh")], **settings)
    monkeypatch.setattr(gpu, "warps_in_flight", lambda job: 1280)
    engine, launched = gpu.make_engine(job), []
    engine.load(starting_weights(job, None), {})
    kernel = engine.kernel
    engine.kernel = defaultdict(lambda: lambda *arguments: launched.extend(arguments))
    engine.crew.to_host = np.array
    list(engine.measure(Order(job.items, 1).leg(0, 0, 1)))
    return kernel, tuple(map(typeof, launched))


@pytest.mark.parametrize(
    "settings",
    [
        {"dim": 128},
        {"model": "glove"},
        {"model": "doc2vec"},
        {"dim": 300, "loss": "hierarchical", "subwords": True},
        {"model": "cbow", "position_weights": True, "subwords": True},
        {"dim": 1024, "window": 100, "negatives": 1000},
    ],
    ids=str,
)
def test_kernel_compiles_for_a_v100(monkeypatch, settings):
    kernel, signature = launch_of(monkeypatch, **settings)
    ptx, _ = cuda.compile_ptx(kernel.py_func, signature, cc=(7, 0), fastmath=True)
    assert re.search(r"(atom|red)\.global\.add\.f32", ptx) and "shfl.sync.bfly" in ptx
    assert sum(map(int, re.findall(r"\.shared .*\[(\d+)\]", ptx))) < 48 * 1024
    assert ptx.count(".param") < 4096 // 8, "a kernel's arguments may take 4 KB"
    assert not re.search(r"(fma|mul)\.\S*f64", ptx), "float64 arithmetic is many times slower on most GPUs"
    if settings.get("dim", 100) <= 128:
        assert ".local" not in ptx, "the tile must stay in registers"


def test_a_kernel_is_found_on_disk_for_the_same_settings_only(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.cuda.codegen.JITCUDACodegen.magic_tuple", lambda codegen: "a V100")
    monkeypatch.setattr(
        "numba.cuda.codegen.devices.get_context", lambda: SimpleNamespace(device=cuda.get_current_device())
    )
    monkeypatch.setattr("numba.cuda.dispatcher._Kernel.bind", lambda kernel: kernel._codelibrary.get_cubin())
    monkeypatch.setattr("numba.cuda.core.caching.config.CACHE_DIR", str(tmp_path))

    def hits(**settings):
        gpu.word2vec_kernel.cache_clear()  # as in a new process
        kernel, signature = launch_of(monkeypatch, **settings)
        kernel.compile(signature)
        return len(kernel.stats.cache_hits)

    assert [hits(dim=32), hits(dim=32), hits(dim=33)] == [0, 1, 0]
    gpu.word2vec_kernel.cache_clear()


def test_small_jobs_get_few_warps():
    assert gpu.warps_in_flight(job_for([list("abc") * 100])) == 1
    assert 1 < gpu.warps_in_flight(job_for([list("abcdefghij") * 100_000])) < 20


def test_only_contested_rows_are_paced():
    job = job_for(ZIPF)
    for pace in gpu.GpuWord2Vec(job, gpu.Warps(2000)).paces():
        assert pace[0] < 0.1 and pace[-1] == 1
    assert all((pace == 1).all() for pace in gpu.GpuWord2Vec(job, gpu.Warps(1)).paces())


def test_a_job_too_large_for_the_gpu_says_so(monkeypatch):
    monkeypatch.setattr(gpu, "table_bytes", lambda job: 32e9)
    with pytest.raises(InputError, match=r"the GPU has 16.00 GB free. It would fit with max_vocab"):
        gpu.make_engine(job_for(ZIPF))
