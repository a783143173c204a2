"""One table per frame, each in its own file, sheet or block of rows: matrices, or lists of points."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import clocks, limits, stored
from pdeid.readers.gridding.points import of_frames
from pdeid.readers.names import split_unit
from pdeid.readers.options import Request
from pdeid.readers.problems import reading
from pdeid.readers.series import Timing, across, timing_of
from pdeid.readers.stored import Axis
from pdeid.readers.tables import matrix, rows, titles
from pdeid.readers.tables.columns import coordinates_of
from pdeid.readers.tables.quantities import quantity_of
from pdeid.readers.tables.table import Table


@dataclass(frozen=True)
class Frame:
    # What messages call it.
    called: str
    # Its file's or sheet's name, which may hold its time or its number.
    name: str
    table: Table


def dataset_of(frames: list[Frame], request: Request) -> xr.Dataset:
    with reading(frames[0].called, "table"):
        matrices = matrix.is_matrix(frames[0].table, across(request)[1])
    return (_of_matrices if matrices else _of_points)(frames, request)


def _timing(frames: list[Frame], request: Request) -> Timing:
    if across(request)[0] != "t":
        return Timing(np.arange(len(frames)), Axis(np.arange(len(frames), dtype=float), "slice"))
    own = titles.times_in([frame.table.title for frame in frames])
    return timing_of([frame.name for frame in frames], request, own)


def _of_matrices(frames: list[Frame], request: Request) -> xr.Dataset:
    dim, one = across(request)
    matrices: list[matrix.Matrix] = []
    for frame in frames:
        with reading(frame.called, "table"):
            matrices.append(matrix.matrix_of(frame.table, frame=True))
            if matrices[-1].values.shape != matrices[0].values.shape:
                raise limits.unlike(matrices[-1].values, matrices[0].values, frames[0].called)
    dims, notes = matrix.dims_of(matrices[0], one, frame=True)
    if dim in dims:
        raise InputError(
            "Each of its matrices has an axis of time: give one, or --dims repeat,t,x for repeats."
        )
    timing = _timing(frames, request)
    values = np.stack([matrices[place].values for place in timing.order])
    return matrix.dataset_of(values, matrices[0], (dim, *dims), {dim: timing.axis}, [*timing.notes, *notes])


def _of_points(frames: list[Frame], request: Request) -> xr.Dataset:
    dim, one = across(request)
    if dim == "repeat":
        return stored.repeated([rows.dataset_of(frame.table, one) for frame in frames], "the tables")
    lists, stamps = [], []
    for frame in frames:
        with reading(frame.called, "table"):
            coordinates, notes = coordinates_of(frame.table, one)
            quantity = quantity_of(frame.table, coordinates, one)
            lists.append(rows.listed(frame.table, coordinates, quantity, notes))
            stamps.append(frame.table.stamp(coordinates.get("t", [])))
            if lists[-1].axes.keys() != lists[0].axes.keys() or quantity.name != lists[0].quantity.name:
                raise InputError(
                    f"Its columns are not those of {frames[0].called}: frames must all be alike."
                )
    first, parts = lists[0], [part for each in lists for part in each.parts]
    time, notes = _own_times(lists, stamps) if "t" in first.axes else None, first.notes
    if time is None or (np.ptp(time.values) == 0 and len(parts) == len(frames)):
        timing = _timing(frames, request)
        time, notes, parts = timing.axis, [*notes, *timing.notes], [parts[place] for place in timing.order]
    times = np.split(time.values, np.cumsum([len(part.values) for part in parts])[:-1])
    parts = of_frames([replace(part, times=t) for part, t in zip(parts, times, strict=True)])
    missing, count = sum(each.missing for each in lists), sum(each.count for each in lists)
    return rows.Listed(parts, first.axes | {"t": time}, first.quantity, notes, missing, count).gridded()


def _own_times(lists: list[rows.Listed], stamps: list[str | None]) -> Axis:
    """The times of all parts. Each table counted its dates from its own first, which `stamps` gives."""
    axes = [replace(each.axes["t"], values=np.concatenate([p.times for p in each.parts])) for each in lists]  # type: ignore[misc]
    starts = (
        clocks.seconds_of(pd.Series(stamps), split_unit(axes[0].attrs.get("label", ""))[1])
        if all(stamps)
        else None
    )
    if starts is not None:
        firsts = [each.axes["t"].values[0] for each in lists]
        axes = [replace(a, values=a.values - f + s) for a, f, s in zip(axes, firsts, starts, strict=True)]
    return clocks.joined(axes)
