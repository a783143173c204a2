"""The cropped part of a variable: in memory when it is small, lazy or memory-mapped when it is not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from pdeid.readers import limits
from pdeid.readers.problems import reading


@dataclass(frozen=True)
class Origin:
    """Where a Dataset came from, for messages and limits."""

    name: str
    kind: str
    on_disk: int = 0
    # Opens it again in another process, to which an open file cannot be sent.
    reopen: Callable[[], xr.Dataset] | None = None


def native(stored: np.dtype) -> np.dtype:
    """The stored type, as far as compiled code can take it."""
    return np.dtype({"?": "u1", "e": "f4", "g": "f8", "G": "c16"}.get(stored.char, stored.newbyteorder("=")))


class Window:
    def __init__(self, fields: xr.Dataset, name: str, picks: dict[str, range], origin: Origin) -> None:
        self.name, self.origin = name, origin
        self.crop = {dim: slice(pick.start, pick.stop, pick.step) for dim, pick in picks.items()}
        self._variable: xr.Variable | None = fields.variables[name].isel(self.crop)
        self.dims, self.shape, self.ndim = self.variable.dims, self.variable.shape, self.variable.ndim
        self.dtype = native(self.variable.dtype)

    @property
    def variable(self) -> xr.Variable:
        if self._variable is None:
            assert self.origin.reopen
            self._variable = self.origin.reopen().variables[self.name].isel(self.crop)
        return self._variable

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | ({"_variable": None} if self.origin.reopen else {})

    def __getitem__(self, key: tuple[slice | int, ...]) -> np.ndarray:
        with reading(self.origin.name, self.origin.kind):
            return np.asarray(self.variable[key].values, self.dtype)

    def read(self) -> np.ndarray:
        return self[(slice(None),) * self.ndim]

    def sample(self) -> np.ndarray:
        """Five or so slabs along the first axis, the last among them."""
        step = max(1, (self.shape[0] - 1) // 4)
        return self[(slice((self.shape[0] - 1) % step, None, step),)]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def access(self) -> str:
        return self.variable.encoding["access"]

    def check_size(self) -> None:
        on_disk = 0 if self.access == "whole" else self.origin.on_disk
        limits.check_decoded(self.shape, self.dtype.itemsize, on_disk=on_disk)

    def array(self) -> Any:
        self.check_size()
        small = self.nbytes <= limits.EAGER_BYTES
        if self.access == "mapped" and small:  # A copy outlives any later change to the file.
            return np.array(self.read())
        if self.variable.chunks and not small:
            return self.variable.data.astype(self.dtype)
        mappable = self.access == "mapped" and self.dtype == self.variable.dtype
        return self.read() if small or mappable or self.access == "whole" else self.lazy()

    def lazy(self) -> Any:
        import dask.array

        # Without blocks of its own, a file is read fastest in slabs along its first axis.
        blocks = self.variable.encoding["blocks"] or (1, *self.shape[1:])
        piece = [min(block, size) for block, size in zip(blocks, self.shape, strict=True)]
        for axis in reversed(range(self.ndim)):
            room = limits.PIECE_BYTES // (math.prod(piece) * self.dtype.itemsize)
            piece[axis] = min(self.shape[axis], piece[axis] * max(room, 1))
        meta = np.empty((0,) * self.ndim, self.dtype)
        return dask.array.from_array(self, chunks=tuple(piece), name=False, fancy=False, meta=meta)
