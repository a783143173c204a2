"""Several files as the frames of one movie."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import clocks, limits, stored
from pdeid.readers.files import Files
from pdeid.readers.formats import format_of, read_file
from pdeid.readers.options import Request
from pdeid.readers.problems import Question, listing, reading
from pdeid.readers.series import across, timing_of
from pdeid.readers.stored import Axis, Frames
from pdeid.readers.window import Origin, Window


def read(files: Files, request: Request) -> xr.Dataset:
    paths, formats = list(files.paths), set()
    for path in paths:
        with reading(path.name, "file"):
            formats.add(format_of(path))
    if len(formats) > 1:
        kinds = listing(sorted(format.kind for format in formats))
        raise InputError(f"The frames are of different kinds ({kinds}): save them alike.")
    fields = getattr(formats.pop().module, "read_series", _of_files)(paths, request)
    return stored.noted(fields, f"The {len(paths)} files run from {paths[0].name} to {paths[-1].name}.")


def _of_files(paths: list[Path], request: Request) -> xr.Dataset:
    """TIFFs or arrays. Each is read only when one of its frames is wanted."""
    dim, one = across(request)

    def part(number: int) -> xr.DataArray:
        try:
            return stored.only(fields := read_file(paths[number], one)).assign_attrs(fields.attrs)
        except Question as question:  # A frame has no axis of time to ask about.
            question.orders = tuple(order for order in question.orders if dim not in order.split(","))
            raise

    first = part(0)
    # Each file's frames, as (file, place along its own time).
    frames: list[tuple[int, int]] = [(number, 0) for number in range(len(paths))]
    axes, notes = {str(d): Axis.of(first[d]) for d in first.dims if d in first.coords and d != dim}, []
    if dim == "t":
        own = (
            [_time(first), *(_time(part(number)) for number in range(1, len(paths)))] if _time(first) else []
        )
        if first.sizes.get("t", 1) > 1 and own and all(own):
            frames = [(number, k) for number, axis in enumerate(own) if axis for k in range(len(axis.values))]
        joined = clocks.joined(list(filter(None, own))) if own and all(own) else None
        if first.sizes.get("t", 1) > 1 and (not joined or len(np.unique(joined.values)) < len(frames)):
            raise InputError(
                f"{paths[0].name} is a movie, not a frame, and the files' times do not follow on from each "
                f"other: give one alone, or --dims repeat,{','.join(map(str, first.dims))} for repeats."
            )
        timing = timing_of([paths[number].stem for number, _ in frames], request, joined)
        frames, axes["t"], notes = [frames[place] for place in timing.order], timing.axis, list(timing.notes)
        interval = first["t"].attrs if "t" in first.coords else {}
        if (
            timing.axis.unit == "frame"
            and interval.get("units") not in (None, "frame")
            and "step" in interval
        ):
            step = interval["step"] * (timing.stride or 1)
            axes["t"] = Axis(timing.axis.values * step, interval["units"])
    elif dim == "z":
        axes["z"] = Axis(np.arange(len(paths), dtype=float), "slice")

    def frame_of(u: xr.DataArray, place: int) -> xr.DataArray:
        return u.isel({dim: place}) if dim in u.dims else u

    model = frame_of(first, 0)
    dtype = Window(model.to_dataset(name="u"), "u", {}, Origin("", "")).dtype

    def decode(wanted: Sequence[int], crop: tuple) -> Iterable[np.ndarray]:
        opened, u = 0, first
        for number, place in (frames[n] for n in wanted):
            opened, u = number, u if number == opened else part(number)
            with reading(paths[number].name, "frame"):
                if u.sizes.get(dim, 1) > 1 and len(frames) == len(paths):
                    raise InputError("It is a movie, not a frame: give it alone.")
                frame = frame_of(u, place)
                _check_alike(frame, model, paths[0].name)
                values = frame.variable[crop].values
            yield values

    stack = Frames(np.arange(len(frames)), model.shape, dtype, decode)
    encoding = {key: value for key, value in first.encoding.items() if key not in ("access", "blocks")}
    notes += first.attrs["assumptions"].splitlines()
    dims = (dim, *map(str, model.dims))
    unit = first.attrs.get("units")
    return stored.dataset(
        stack, dims, axes, notes, name=str(first.name), unit=unit, access="pieces", **encoding
    )


def _time(u: xr.DataArray) -> Axis | None:
    """A file's own times. Its first frame, and a stack's interval, are none."""
    if "t" not in u.coords or "step" in u["t"].attrs:
        return None
    return replace(axis := Axis.of(u["t"]), values=axis.values.astype(float))


def _check_alike(frame: xr.DataArray, first: xr.DataArray, first_name: str) -> None:
    holds = np.can_cast(frame.dtype, first.dtype, "same_kind" if first.dtype.kind in "fc" else "safe")
    if (frame.dims, frame.shape) != (first.dims, first.shape) or not holds:
        raise limits.unlike(frame, first, first_name)
    for dim in first.dims:
        if dim in first.coords and not np.allclose(
            frame[dim], first[dim], rtol=0, atol=1e-4 * np.ptp(first[dim].values)
        ):
            raise InputError(f"Its {dim} is not that of {first_name}: frames must all lie on one grid.")
