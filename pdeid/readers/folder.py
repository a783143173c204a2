"""Several files as the frames of one movie."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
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
from pdeid.readers.window import native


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
    try:
        first = read_file(paths[0], one)
    except Question as question:  # A frame has no axis of time to ask about.
        question.orders = tuple(order for order in question.orders if dim not in order.split(","))
        raise
    frames = [(number, 0) for number in range(len(paths))]
    axis = Axis(np.arange(len(paths)), "slice")
    notes: list[str] = []
    if dim == "t":
        frames, axis, notes = _in_time(paths, first, partial(read_file, request=one), request)
    model = _frame(first, dim, 0)
    alike = _pictures_like(paths[0], one, model.shape)

    def decode(wanted: Sequence[int], crop: tuple) -> Iterable[np.ndarray]:
        opened, fields = 0, first
        for number, place in (frames[n] for n in wanted):
            if (values := alike(paths[number], crop)) is not None:
                yield values
                continue
            opened, fields = number, fields if number == opened else read_file(paths[number], one)
            with reading(paths[number].name, "frame"):
                if fields.sizes.get(dim, 1) > 1 and len(frames) == len(paths):
                    raise InputError("It is a movie, not a frame: give it alone.")
                frame = _frame(fields, dim, place)
                _check_values(frame, model, paths[0].name)
                _check_grid(fields, first, model.dims, paths[0].name)
                values = frame[crop].values
            yield values

    u, dims = stored.only(first), tuple(map(str, model.dims))
    return stored.dataset(
        Frames(np.arange(len(frames)), model.shape, native(model.dtype), decode),
        (dim, *dims),
        {d: Axis.of(first[d]) for d in dims if d in first.coords} | ({dim: axis} if dim != "repeat" else {}),
        [*notes, *stored.notes_of(first)],
        name=str(u.name),
        unit=u.attrs.get("units"),
        access="pieces",
        **{key: value for key, value in u.encoding.items() if key not in ("access", "blocks")},
    )


def _pictures_like(first: Path, request: Request, shape: tuple) -> Callable[[Path, tuple], np.ndarray | None]:
    """Reads part of a file if it is one picture like the first. Labelling it would take longer than that."""
    format = format_of(first)
    usual = format.module.read_stack(first, request)[0] if hasattr(format.module, "read_stack") else None
    lead = (0,) * len(usual.lead) if usual and usual.values.shape == (1,) * len(usual.lead) + shape else None

    def read(path: Path, crop: tuple) -> np.ndarray | None:
        if usual is None or lead is None:
            return None
        with reading(path.name, format.kind):
            stack = format.module.read_stack(path, request)[0]
            return np.array(stack.values[*lead, *crop]) if stack.layout == usual.layout else None

    return read


def _in_time(
    paths: list[Path], first: xr.Dataset, read: Callable[[Path], xr.Dataset], request: Request
) -> tuple[list[tuple[int, int]], Axis, list[str]]:
    """The frames in order, each as its file and its place in that; their times; and notes."""
    frames, joined = [(number, 0) for number in range(len(paths))], None
    own = list(filter(None, (_time(read(path)) for path in paths))) if _time(first) else []
    if len(own) == len(paths):
        frames = [(number, place) for number, axis in enumerate(own) for place in range(len(axis.values))]
        joined = clocks.joined(own)
    if first.sizes.get("t", 1) > 1 and (not joined or len(np.unique(joined.values)) < len(frames)):
        dims = ",".join(map(str, stored.only(first).dims))
        raise InputError(
            f"{paths[0].name} is a movie, not a frame, and the files' times do not follow on from each "
            f"other: give one alone, or --dims repeat,{dims} for repeats."
        )
    timing = timing_of([paths[number].stem for number, _ in frames], request, joined)
    axis, stack = timing.axis, first["t"].attrs if "t" in first.coords else {}
    if axis.unit == "frame" and "step" in stack:  # Frames that were split from a stack keep its interval.
        axis = Axis(axis.values * stack["step"] * (timing.stride or 1), stack.get("units"))
    return [frames[place] for place in timing.order], axis, list(timing.notes)


def _time(fields: xr.Dataset) -> Axis | None:
    """A file's own times. The interval of the stack that it came from is none."""
    if "t" not in fields.coords or "step" in fields["t"].attrs:
        return None
    return replace(axis := Axis.of(fields["t"]), values=axis.values.astype(float))


def _frame(fields: xr.Dataset, dim: str, place: int) -> xr.Variable:
    return fields.variables[next(iter(fields.data_vars))].isel({dim: place}, missing_dims="ignore")


def _check_values(frame: xr.Variable, first: xr.Variable, first_name: str) -> None:
    holds = np.can_cast(frame.dtype, first.dtype, "same_kind" if first.dtype.kind in "fc" else "safe")
    if (frame.dims, frame.shape) != (first.dims, first.shape) or not holds:
        raise limits.unlike(frame, first, first_name)


def _check_grid(fields: xr.Dataset, first: xr.Dataset, dims: Iterable[Hashable], first_name: str) -> None:
    for dim in (dim for dim in dims if dim in first.variables and dim in fields.variables):
        own, usual = fields.variables[dim].values, first.variables[dim].values
        if abs(own - usual.astype(float)).max() > 1e-4 * np.ptp(usual):
            raise InputError(f"Its {dim} is not that of {first_name}: frames must all lie on one grid.")
