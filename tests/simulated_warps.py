"""What numba-cuda's simulator lacks: a warp's 32 threads acting together, and a device's properties."""

import threading
from types import SimpleNamespace

import numpy as np
from numba import cuda
from numba.cuda.simulator.kernel import BlockThread, _get_kernel_context


class Warp:
    def __init__(self):
        self.barrier, self.values = threading.Barrier(32, timeout=60), [None] * 32

    def exchange(self, value):
        """Every lane's value. A lane that does not take part hangs the others, as it would on a GPU."""
        self.values[lane()] = value
        self.barrier.wait()
        values = list(self.values)
        self.barrier.wait()
        return values


WARPS = [Warp() for _ in range(32)]  # the simulator runs one block at a time


def lane():
    return threading.current_thread().threadIdx.x % 32


def exchange(value):
    return WARPS[threading.current_thread().threadIdx.x // 32].exchange(value)


class CudaWithWarps:
    def __getattr__(self, name):
        return getattr(_get_kernel_context() or cuda, name)

    def syncwarp(self):
        exchange(None)

    def ballot_sync(self, mask, flag):
        return sum(bool(raised) << k for k, raised in enumerate(exchange(flag)))

    def lanemask_lt(self):
        return (1 << lane()) - 1

    def shfl_sync(self, mask, value, source):
        return exchange(value)[source]

    def shfl_xor_sync(self, mask, value, distance):
        return exchange(value)[lane() ^ distance]

    def device_array(self, shape, dtype):
        return cuda.to_device(np.full(shape, np.nan, dtype))  # so that reading before writing shows

    def get_current_device(self):
        return SimpleNamespace(MULTIPROCESSOR_COUNT=1)

    def current_context(self):
        return SimpleNamespace(get_memory_info=lambda: SimpleNamespace(free=1e9))


def is_alive_after_a_wait(thread):
    """The simulator polls its threads without pause, which would keep the GIL from them."""
    thread.join(0.02)
    return threading.Thread.is_alive(thread)


def install():
    BlockThread.is_alive = is_alive_after_a_wait
    jit = cuda.jit
    cuda.jit = lambda *function, forceinline=False, **options: jit(*function, **options)
    from w2v_paddle.engines.fused import gpu, gpu_kernels, gpu_tile

    gpu.cuda = gpu_kernels.cuda = gpu_tile.cuda = CudaWithWarps()
