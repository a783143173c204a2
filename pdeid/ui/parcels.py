"""Pickles for a worker and back, in which a field's values travel once at most.

A view stays a view. A mapped file goes by its name, and what a reply shares with its request by its place.
"""

import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

LARGE_BYTES = 2**16


@dataclass(frozen=True)
class Parcel:
    body: bytes
    arrays: list[np.ndarray]  # Those that own the memory of the large ones in the body.

    @classmethod
    def of(cls, value: Any, known: Sequence[np.ndarray] = ()) -> Self:
        """`known` are arrays that the other side has already."""
        body, arrays = io.BytesIO(), list(known)

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: Any) -> tuple | None:
                if type(part) not in (np.ndarray, np.memmap) or part.nbytes < LARGE_BYTES:
                    return None
                if part.dtype.hasobject or not (owner := _owner(part)).flags.forc:
                    return None
                if not any(owner is one for one in arrays):
                    arrays.append(owner)
                place, offset = list(map(id, arrays)).index(id(owner)), part.ctypes.data - owner.ctypes.data
                return place, part.shape, part.dtype, offset, part.strides, part.flags.writeable

        Pickler(body, pickle.HIGHEST_PROTOCOL).dump(value)
        return cls(body.getvalue(), arrays[len(known) :])

    def opened(self, known: Sequence[np.ndarray] = ()) -> Any:
        arrays = [*known, *self.arrays]

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, view: tuple) -> np.ndarray:
                place, shape, dtype, offset, strides, writeable = view
                part = np.ndarray(shape, dtype, _bytes_of(arrays[place]), offset, strides)
                part.flags.writeable &= writeable
                return part

        return Unpickler(io.BytesIO(self.body)).load()

    def __reduce__(self) -> tuple:
        return _received, (self.body, list(map(_sent, self.arrays)))


def _sent(owner: np.ndarray) -> Any:
    mapped = isinstance(owner, np.memmap) and owner.filename and (owner.filename, owner.offset, owner.nbytes)
    return mapped or _bytes_of(owner)


def _received(body: bytes, sent: list[Any]) -> Parcel:
    arrays = [np.memmap(one[0], "u1", "r", *one[1:]) if isinstance(one, tuple) else one for one in sent]
    return Parcel(body, list(map(_owner, arrays)))


def _owner(array: np.ndarray) -> np.ndarray:
    return _owner(array.base) if isinstance(array.base, np.ndarray) else array


def _bytes_of(owner: np.ndarray) -> np.ndarray:
    return owner.ravel("K").view("u1")
