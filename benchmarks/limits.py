"""How near one thread of the skip-gram kernel comes to this machine's arithmetic and to its memory.

usage: W2V_DATA=FOLDER python benchmarks/limits.py

Arithmetic's limit is BLAS on large matrices. Memory's is a loop that only adds to the rows that the kernel
steps, in the same order, and fetches them ahead as it does.
"""

import inputs
import numpy as np
from common import Table, best_seconds
from threadpoolctl import threadpool_limits
from timed_training import prepare

from w2v_paddle.data.batches import windows_of
from w2v_paddle.data.order import Order
from w2v_paddle.engines.base import INPUTS, OUTPUTS
from w2v_paddle.engines.choice import make_engine
from w2v_paddle.engines.fused.simd import WIDTH, add, fetch, splat
from w2v_paddle.jit import kernel
from w2v_paddle.training.start import starting_weights

CHUNKS = 10_000


@kernel
def touch(inputs, outputs, rows):
    for window in range(len(rows) - 2):
        for d in range(0, outputs.shape[1], WIDTH):
            fetch(inputs, rows[window + 2, 0], d)
            add(inputs, rows[window, 0], d, splat(1e-9))
            for k in range(rows.shape[1]):
                fetch(outputs, rows[window + 2, k], d)
                add(outputs, rows[window, k], d, splat(1e-9))


def compare(dim, peak):
    job = prepare({"corpus": inputs.wiki17m_txt(), "dim": dim, "threads": 1, "device": "cpu"})
    engine, leg = make_engine(job), Order(job.items, 1).leg(0, 0, CHUNKS)
    engine.load(starting_weights(job, None), {})
    windows = windows_of(job.stream, leg)
    # A multiplication and an addition in each of a pair's three products.
    operations = 6 * dim * np.count_nonzero(windows.context >= 0) * windows.outputs.shape[1]
    training = best_seconds(lambda: list(engine.train(leg, np.full(CHUNKS, job.lr, np.float32), 0)))
    touching = best_seconds(lambda: touch(engine.tables[INPUTS], engine.tables[OUTPUTS], windows.outputs))
    return {
        "Dimensions": dim,
        "M words/s": f"{len(windows.context) / job.stream.kept_share / training / 1e6:.1f}",
        "GFLOP/s": f"{operations / training / 1e9:.0f}",
        "Of BLAS's": f"{operations / training / peak:.0%} of {peak / 1e9:.0f}",
        "Of the speed of moving its rows alone": f"{touching / training:.0%}",
    }


def main():
    square, table = np.ones((2000, 2000), np.float32), Table()
    with threadpool_limits(1):
        peak = 2 * len(square) ** 3 / best_seconds(lambda: square @ square.T.copy())
    for dim in (50, 100, 300):
        table.add(compare(dim, peak))


if __name__ == "__main__":
    main()
