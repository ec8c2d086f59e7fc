"""The processes of one job, as the rest of the package sees them: a place in a row, and a few exchanges."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v_paddle.errors import InputError


class Ranks:
    """Every rank makes the same exchanges in the same order. This class is one process alone."""

    index, count = 0, 1

    def add(self, array: np.ndarray) -> None:
        """Replace a contiguous array by its sum over the ranks."""

    def share(self, array: np.ndarray, source: int = 0) -> None:
        """Overwrite a contiguous array with the one that `source` has."""

    def numbers(self, own: int) -> list[int]:
        """What each rank gave."""
        numbers = np.zeros(self.count, np.int64)
        numbers[self.index] = own
        self.add(numbers)
        return numbers.tolist()

    def gather(self, own: bytes) -> list[bytes]:
        parts = [np.empty(size, np.uint8) for size in self.numbers(len(own))]
        parts[self.index][:] = np.frombuffer(own, np.uint8)
        for source, part in enumerate(parts):
            self.share(part, source)
        return [part.tobytes() for part in parts]

    def gather_json(self, own: Any) -> list[Any]:
        return list(map(json.loads, self.gather(json.dumps(own).encode())))

    def agree(self, facts: Mapping[str, Any], remedy: str) -> None:
        """Refuse the job on every rank, unless all have the same facts."""
        first, *others = self.gather_json(facts)
        for index, other in enumerate(others, 1):
            for name in first | other:
                if first.get(name) != other.get(name):
                    here, there = (json.dumps(each.get(name, "unset")).strip('"') for each in (first, other))
                    raise InputError(f"{name} is {here} on rank 0, but {there} on rank {index}. {remedy}")


ALONE = Ranks()


def launched_ranks() -> int:
    return int(os.environ.get("PADDLE_TRAINERS_NUM", 1))


def ranks_on_this_node() -> int:
    return int(os.environ.get("PADDLE_LOCAL_SIZE", 1))


def launched_gpu() -> int | None:
    """The GPU that the launcher gave this rank, or else its place on the node."""
    index = os.environ.get("FLAGS_selected_gpus") or os.environ.get("PADDLE_LOCAL_RANK")  # noqa: SIM112
    return int(index.partition(",")[0]) if index else None
