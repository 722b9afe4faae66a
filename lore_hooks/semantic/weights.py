"""Read a safetensors file in place.

The safetensors library takes a second to hand over one row of the word table, which is most of
the file. Mapped into memory, only the rows of the words that occur are read.
"""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_LENGTH_BYTES = 8
# NumPy has no bfloat16, which is the upper half of a float32.
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Weights:
    def __init__(self, path: Path) -> None:
        data = np.asarray(np.memmap(path, mode="r"))
        start = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES].tobytes(), "little")
        if start > len(data):
            raise ValueError(f"{path.name} is not a safetensors file")
        self._tensors = {}
        for name, entry in json.loads(data[_LENGTH_BYTES:start].tobytes()).items():
            if entry.get("dtype") in _TYPES:
                offset = start + entry["data_offsets"][0]
                if start + entry["data_offsets"][1] > len(data):
                    raise ValueError(f"{path.name} is cut short")
                count = math.prod(entry["shape"])
                flat = np.frombuffer(data, _TYPES[entry["dtype"]], count, offset)
                self._tensors[name] = flat.reshape(entry["shape"])
        self._whole: dict[str, Floats] = {}

    def whole(self, name: str) -> Floats:
        if name not in self._whole:
            self._whole[name] = _as_floats(self._tensors[name])
        return self._whole[name]

    def rows(self, name: str, numbers: list[int]) -> Floats:
        return _as_floats(self._tensors[name][numbers])


def _as_floats(stored: NDArray[np.generic]) -> Floats:
    if stored.dtype == np.uint16:
        widened: NDArray[np.uint32] = np.left_shift(stored, 16, dtype=np.uint32)
        return widened.view(np.float32)
    return np.require(stored, np.float32, ["ALIGNED"])
