"""What a device supplies, so that each model's step is written once for the CPU and the GPU."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from w2v_paddle.data.walker import Team


class Device(NamedTuple):
    """A vector is a SIMD register on the CPU, and one float in each lane of a warp on the GPU."""

    team: Team
    width: int  # columns in a vector
    ahead: int  # windows or cells whose rows are fetched before they are needed
    columns: Callable[[np.ndarray], int]  # of a table; a constant where the kernel can know it
    claim: Callable[[np.ndarray], int]  # the next number from a queue that all workers share
    splat: Callable[..., Any]
    load: Callable[..., Any]
    store: Callable[..., None]
    add: Callable[..., None]  # to a row that other workers may be changing
    add_number: Callable[..., None]
    fetch: Callable[..., None]
    total: Callable[[Any], np.float32]
    maximum: Callable[[Any, Any], Any]
    inverse_root: Callable[[Any], Any]
    own: Callable[..., int]  # the row that this worker uses for a word
    step_block: Callable[..., float]


class Chunks(NamedTuple):
    """A leg, with what else a kernel needs to know of each chunk."""

    items: np.ndarray
    seed: int
    starts: np.ndarray
    documents: np.ndarray
    rates: np.ndarray


class Workers(Protocol):
    """Threads or warps, as Python sees them."""

    count: int
    work_between_pauses: float  # in (input, output) pairs of 100 dimensions

    def place(self, array: np.ndarray) -> Any: ...

    def to_host(self, array: Any) -> np.ndarray: ...

    def run(self, kernel: Any, shared: tuple[Any, ...], desks: Any, chunks: Chunks) -> tuple[float, int]:
        """Train on a leg, and return the summed loss and the number of predictions."""


def make_worker(
    device: Device, train_chunk: Callable[..., tuple[np.float32, int]]
) -> Callable[..., tuple[float, int]]:
    claim = device.claim

    @device.team.compile
    def take_chunks(shared: Any, desk: Any, chunks: Chunks, queue: np.ndarray) -> tuple[float, int]:
        items, seed, starts, documents, rates = chunks
        loss, predictions = 0.0, 0  # float64: a float32 total would stop growing
        k = claim(queue)
        while k < starts.size:
            summed, made = train_chunk(shared, desk, items, seed, starts[k], documents[k], rates[k])
            loss, predictions, k = loss + np.float64(summed), predictions + made, claim(queue)
        return loss, predictions

    return take_chunks
