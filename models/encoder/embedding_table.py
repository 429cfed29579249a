"""An encoder's embedding table, memory-mapped from its download so that only the rows in use are resident."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from models.core.datatypes import Floats
from models.encoder.windows import Ids

_STORAGE_DTYPES = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}


class MappedTable:
    def __init__(self, directory: Path, file: str, offset: int, shape: list[int], dtype: str) -> None:
        self._rows = np.asarray(
            np.memmap(directory / file, _STORAGE_DTYPES[dtype], "r", offset, tuple(shape))
        )

    def __getitem__(self, ids: Ids) -> Floats:
        rows = self._rows[ids]
        if rows.dtype == np.uint16:  # bfloat16, which NumPy lacks, is the upper half of a float32.
            return (rows.astype(np.uint32) << 16).view(np.float32)
        return rows.astype(np.float32, copy=False)


def find_stored_tables(directory: Path, shape: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the MappedTable arguments of each tensor of `shape` in the safetensors files of `directory`."""
    for path in sorted(directory.glob("*.safetensors")):
        with path.open("rb") as file:
            header_length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(header_length))
        for entry in header.values():
            if entry.get("shape") == shape and entry["dtype"] in _STORAGE_DTYPES:
                offset = 8 + header_length + entry["data_offsets"][0]
                yield {"file": str(path), "offset": offset, "shape": shape, "dtype": entry["dtype"]}
