"""The weak forms of a measurement, kept so that the next equation on the same values starts from them."""

from collections.abc import Hashable, Sequence

import numpy as np
import xarray as xr
from xxhash import xxh3_128

from pdeid import fields
from pdeid.cache import shared
from pdeid.inference.examination import from_any_event, movies_of, weak_forms
from pdeid.inference.measurement import Measurement
from pdeid.preparation.movie import Movie
from pdeid.progress import Reporting, reporting
from pdeid.weak_form.system import WeakForm

MOST_KEPT = 2**23  # values of movies, which have been averaged down

# The movies, and their forms by the orders and the fields that they suit.
Kept = tuple[list[Movie], dict[Hashable, list[WeakForm]]]


def prepared(
    measurement: Measurement, orders: tuple[int, int], names: Sequence[str], progress: Reporting
) -> tuple[Measurement, list[WeakForm]]:
    """The measurement from any sudden event on, and its `weak_forms`."""
    # Lazy values could change unseen, and would have to be read twice.
    in_memory = all(field.variable._in_memory for one in measurement.repeats for field in one.values())
    movies, forms = (_kept if in_memory else _read)(measurement.repeats, progress)
    if (key := (orders, *names)) not in forms:
        forms[key] = weak_forms(movies, orders, names)
    return from_any_event(measurement, movies), [form.branch() for form in forms[key]]


def _read(repeats: Sequence[xr.Dataset], progress: Reporting) -> Kept:
    with reporting(progress) as report:
        return movies_of(repeats, report), {}


def _fingerprint(repeats: Sequence[xr.Dataset], _: Reporting) -> bytes:
    digest = xxh3_128()
    for one in repeats:
        arrays = {(name, field.dims): field.values for name, field in one.items()}
        axes = {(axis, ()): fields.coordinate(one, axis) for axis in fields.axes_of(one)}
        for label, array in (arrays | axes).items():
            digest.update(repr((label, array.dtype.str, array.shape, array.strides)).encode())
            in_order = np.atleast_2d(array.transpose(np.argsort(array.strides)[::-1]))
            for part in [in_order] if in_order.flags.c_contiguous else in_order:
                digest.update(np.ascontiguousarray(part).data)
    return digest.digest()


def _size(kept: Kept) -> int:
    return sum(own.size for movie in kept[0] for own in (*movie.values.values(), *movie.sub_grid.values()))


# The forms count for about as much as a small movie.
_kept = shared(MOST_KEPT, lambda kept: max(_size(kept), MOST_KEPT // 8), _fingerprint)(_read)
