"""Which of a TIFF's pages are the field, where it has frames, slices and channels."""

import math
from dataclasses import dataclass, replace

import numpy as np
import tifffile

from pdeid.readers import limits
from pdeid.readers.options import Dims, Request
from pdeid.readers.problems import Question, choose

_WORDS = {"C": "channel", "Z": "slice"}


@dataclass(frozen=True)
class Pages:
    # The pages' numbers, along the axes `lead`.
    numbers: np.ndarray
    lead: Dims
    # What is left of the request, once it has chosen a channel.
    request: Request
    notes: tuple[str, ...] = ()


def pages_of(
    shape: tuple[int, ...], letters: str, tiff: tifffile.TiffFile, request: Request, prefix: str
) -> Pages:
    """`shape` and `letters` are those of the axes before the rows, as tifffile names them."""
    numbers = np.arange(math.prod(shape)).reshape([size for size in shape if size > 1] or 1)
    letters = "".join(letter for letter, size in zip(letters, shape, strict=True) if size > 1)
    if not letters:
        return Pages(numbers, ("t",), request)
    chooses = request.var is not None and request.var.startswith((*_WORDS.values(), "plane"))
    if request.dims and len(request.dims) == len(letters) + 2 and not chooses:
        return Pages(numbers, request.dims[:-2], request)
    dims, notes = _dims(letters, numbers.shape, tiff, request)
    others = [axis for axis, dim in enumerate(dims) if dim is None]
    if others:
        sizes = [numbers.shape[axis] for axis in others]
        limits.check_count(math.prod(sizes), limits.VARIABLES, "channels and slices")
        words = [_WORDS.get(letters[axis], "plane") for axis in others]
        choices = {
            prefix + " ".join(f"{word} {i + 1}" for word, i in zip(words, index, strict=True)): index
            for index in np.ndindex(*sizes)
        }
        index = choices[choose(dict.fromkeys(choices, ""), request.var and prefix + request.var)]
        numbers = np.atleast_1d(np.moveaxis(numbers, others, range(len(others)))[index])
        request = replace(request, var=None)
    return Pages(numbers, tuple(filter(None, dims)) or ("t",), request, notes)


def _dims(
    letters: str, shape: tuple[int, ...], tiff: tifffile.TiffFile, request: Request
) -> tuple[list[str | None], tuple[str, ...]]:
    """The name of each axis, or None for one from which `var` chooses."""
    imagej, var = tiff.imagej_metadata or {}, request.var or ""
    deep = "PhysicalSizeZ=" in (tiff.ome_metadata or "") or "spacing" in imagej
    dims: list[str | None] = [{"T": "t"}.get(letter) for letter in letters]
    flat = "slice" in var or (request.dims is not None and "z" not in request.dims)
    if "Z" in letters and ("T" in letters or (deep and "finterval" not in imagej)):
        if "T" not in letters and "t" in request.stated and not request.dims:
            raise Question(
                f"Its {shape[letters.index('Z')]} pages are slices in depth: if they are frames in time, "
                f"give --dims t,y,x."
            )
        if not flat or "T" in letters or "slice" in var:
            dims[letters.index("Z")] = None if flat else "z"
            return dims, ()
    if "T" in letters:
        return dims, ()
    # ImageJ calls any plain stack's pages slices, and other programs call them nothing.
    plain = [axis for axis, letter in enumerate(letters) if letter in "ZIQ" and not flat & ("slice" in var)]
    if not plain and len(letters) == 1 and shape[0] > 4 and not var:
        # tifffile calls them channels.
        if "t" not in request.stated or letters != "C":
            raise Question(
                f"Its {shape[0]} pages are marked as {tifffile.TIFF.AXES_NAMES[letters]}s: choose one with "
                f"--var, or give --dims t,y,x if they are frames in time.",
                [f"{_WORDS.get(letters, 'plane')} {number + 1}" for number in range(shape[0])],
            )
        plain = [0]
    if not plain:
        return dims, ()
    dims[max(plain, key=shape.__getitem__)] = "t"
    return dims, () if request.dims else ("The pages are taken as frames in time.",)
