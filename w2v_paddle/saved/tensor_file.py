"""Safetensors files, written from views and read as maps: the library copies whole tables for both."""

import json
import math
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

_CODES = {np.dtype(bool): "BOOL"} | {
    np.dtype(f"{kind}{size}"): f"{kind.upper()}{8 * size}"
    for kind, sizes in {"f": (2, 4, 8), "i": (1, 2, 4, 8), "u": (1, 2, 4, 8)}.items()
    for size in sizes
}
_TYPES = {code: dtype for dtype, code in _CODES.items()}
_HEADER_SIZE = struct.Struct("<Q")
_NOTES = "w2v_paddle"
_NUMBERS_IN_A_BLOCK = 1 << 20


def blocks(table: np.ndarray, numbers: int = _NUMBERS_IN_A_BLOCK) -> Iterator[slice]:
    """Slices that cover a table's rows, about so many numbers at a time."""
    step = max(numbers // max(math.prod(table.shape[1:]), 1), 1)
    return (slice(start, start + step) for start in range(0, len(table), step))


def write_tensors(path: Path, tensors: Mapping[str, np.ndarray], notes: Mapping[str, Any]) -> None:
    header: dict[str, Any] = {"__metadata__": {_NOTES: json.dumps(notes)}}
    names = sorted(
        tensors, key=lambda name: (-tensors[name].itemsize, name)
    )  # widest first keeps all aligned
    end = 0
    for name in names:
        tensor = tensors[name]
        start, end = end, end + tensor.nbytes
        header[name] = {"dtype": _CODES[tensor.dtype], "shape": tensor.shape, "data_offsets": (start, end)}
    text = json.dumps(header).encode()
    text += b" " * (-(_HEADER_SIZE.size + len(text)) % 64)
    with path.open("wb") as file:
        file.write(_HEADER_SIZE.pack(len(text)) + text)
        for table in (np.atleast_1d(tensors[name]) for name in names):
            file.writelines(np.ascontiguousarray(table[rows]).data for rows in blocks(table))


def read_tensors(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Read-only maps of the tensors, and the notes that were written with them."""
    try:
        with safe_open(path, "np"):  # checks the header against the file
            data = np.asarray(np.memmap(path, mode="r"))
    except SafetensorError as error:
        raise ValueError(f"{path.name}: {error}") from error
    start = _HEADER_SIZE.size + _HEADER_SIZE.unpack(data[: _HEADER_SIZE.size].tobytes())[0]
    header = json.loads(data[_HEADER_SIZE.size : start].tobytes())
    notes = json.loads(header.pop("__metadata__")[_NOTES])
    tensors = {
        name: data[start:][slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }
    return tensors, notes
