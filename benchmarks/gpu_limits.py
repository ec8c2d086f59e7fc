"""How near the skip-gram kernel comes to a GPU's arithmetic and to its memory.

usage: W2V_DATA=FOLDER python benchmarks/gpu_limits.py

Arithmetic's limit is a kernel that only multiplies and adds. Memory's is one that only reads the rows that
training steps and adds to them, in the same order, with each word's input row once.
"""

import inputs
import numpy as np
from common import Table, best_seconds
from numba import cuda
from timed_training import prepare

from w2v_paddle.data.batches import windows_of
from w2v_paddle.data.order import Order
from w2v_paddle.engines.base import INPUTS, OUTPUTS
from w2v_paddle.engines.choice import make_engine
from w2v_paddle.engines.fused.gpu_tile import WARP, lane
from w2v_paddle.engines.fused.layout import BLOCK
from w2v_paddle.training.start import starting_weights

DIM, GRID, ROUNDS, CHAINS = 128, (8192, 256), 8192, 16
ROWS, PER_LANE = 1 + BLOCK, DIM // WARP
f32 = np.float32


@cuda.jit(fastmath=True)
def multiply_add(into, factor):
    chains = cuda.local.array(CHAINS, f32)
    for k in range(CHAINS):
        chains[k] = into[k]
    for _ in range(ROUNDS // 8):
        for k in range(8 * CHAINS):
            chains[k % CHAINS] = chains[k % CHAINS] * factor + factor
    for k in range(CHAINS):
        into[k] = chains[k]


@cuda.jit(fastmath=True)
def touch(inputs, outputs, rows):
    found = cuda.local.array((ROWS, PER_LANE), f32)
    for window in range(cuda.grid(1) // WARP, len(rows), cuda.gridsize(1) // WARP):
        for is_adding in range(2):  # all loads first, so that none waits for another
            for k in range(ROWS):
                row = outputs[rows[window, k]] if k < BLOCK else inputs[rows[window, 0]]
                for v in range(PER_LANE):
                    if is_adding:
                        cuda.atomic.add(row, np.uint64(v * WARP + lane()), found[k, v] * f32(1e-9))
                    else:
                        found[k, v] = row[np.uint64(v * WARP + lane())]


def seconds_on_gpu(kernel, *arguments):
    return best_seconds(lambda: (kernel[GRID](*arguments), cuda.synchronize()))


def main():
    job = prepare({"corpus": inputs.wiki17m_txt(), "dim": DIM, "device": "gpu"})
    engine, leg = make_engine(job), Order(job.items, 1).leg(0, 0, len(job.items))
    engine.load(starting_weights(job, None), {})
    windows, rates = windows_of(job.stream, leg), np.full(leg.starts.size, job.lr, f32)
    operations = 6 * DIM * np.count_nonzero(windows.context >= 0) * BLOCK
    training = best_seconds(lambda: list(engine.train(leg, rates, 0)))
    rows = cuda.to_device(windows.outputs.astype(np.uint32))
    touching = seconds_on_gpu(touch, engine.tables[INPUTS], engine.tables[OUTPUTS], rows)
    adding = seconds_on_gpu(multiply_add, cuda.to_device(np.ones(CHAINS, f32)), f32(0.5))
    peak = 2 * ROUNDS * CHAINS * np.prod(GRID) / adding
    Table().add(
        {
            "M words/s": f"{job.corpus.word_count / training / 1e6:.0f}",
            "TFLOP/s": f"{operations / training / 1e12:.1f}",
            "Of the peak": f"{operations / training / peak:.0%} of {peak / 1e12:.0f}",
            "Of the speed of moving its rows alone": f"{touching / training:.0%}",
        }
    )


if __name__ == "__main__":
    main()
