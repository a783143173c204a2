"""A table that lists points: long (x, y, t, value), with a column per time, or with a column per sensor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import stored
from pdeid.readers.gridding.grid import on_grid
from pdeid.readers.gridding.points import Points, of_rows
from pdeid.readers.names import degrees, is_counter
from pdeid.readers.options import SPACE, Request
from pdeid.readers.stored import Axis
from pdeid.readers.tables.columns import Coordinates, coordinates_of, rows_of_each_repeat, times_of
from pdeid.readers.tables.quantities import Quantity, quantity_of
from pdeid.readers.tables.table import Table, missing_note


@dataclass(frozen=True)
class Listed:
    parts: list[Points]
    # As `on_grid` takes them.
    axes: dict[str, Axis]
    quantity: Quantity
    notes: list[str]
    # The numbers of values that are missing, and of all.
    missing: int
    count: int

    def gridded(self) -> xr.Dataset:
        notes = [*self.notes, *self.quantity.notes, *missing_note(self.missing, self.count)]
        return on_grid(self.parts, self.axes, notes, self.quantity.name, self.quantity.unit)


def dataset_of(table: Table, request: Request) -> xr.Dataset:
    coordinates, notes = coordinates_of(table, request)
    quantity = quantity_of(table, coordinates, request)
    if "repeat" not in coordinates:
        return listed(table, coordinates, quantity, notes).gridded()
    (column,) = coordinates.pop("repeat")
    table, notes = _placed(table, coordinates, quantity, notes)
    repeats = [
        listed(table.rows(rows), coordinates, quantity, notes) for rows in rows_of_each_repeat(table, column)
    ]
    # Each repeat counts its dates from its own start, as it should.
    return stored.repeated([repeat.gridded() for repeat in repeats], f"the values of {table.label(column)}")


def listed(table: Table, coordinates: Coordinates, quantity: Quantity, notes: list[str]) -> Listed:
    table, notes = _placed(table, coordinates, quantity, notes)
    space = {dim: coordinates[dim][0] for dim in SPACE if dim in coordinates}
    table.check_lengths(spare=quantity.columns == [max(table.filled, default=0)])
    table.check_cells(space.values())
    values = table.values(quantity.columns)
    axes = {dim: Axis(table.numbers[:, column], _unit(table, column)) for dim, column in space.items()}
    if "t" in coordinates:
        axes["t"] = Axis(*times_of(table, coordinates["t"]), {"label": table.label(coordinates["t"][-1])})
    for dim, axis in axes.items():
        if np.isnan(axis.values).any():
            line = table.lines[np.isnan(axis.values).argmax()]
            raise InputError(f"Line {line} has no {dim}: fill it in, or delete the line.")
    _refuse_cut_off(table, axes)

    if not space:
        assert quantity.across
        axes["x"] = quantity.across
        parts = [Points(axes["x"].values[:, None], axes["t"].values, values)]
    else:
        positions = np.stack([axes[dim].values for dim in space], axis=1)
        if quantity.across:
            axes["t"] = quantity.across
            parts = [Points(positions, axes["t"].values, values.T)]
        else:
            parts = of_rows(positions, axes["t"].values if "t" in axes else None, values[:, 0])
    return Listed(parts, axes, quantity, notes, int(np.isnan(values).sum()), values.size)


def _unit(table: Table, column: int) -> str | None:
    label, unit = table.label(column), table.unit(column)
    counts = is_counter(label) and not (table.numbers[:, column] % 1).any()
    return "px" if counts else degrees(label, unit) or unit


def _placed(
    table: Table, coordinates: Coordinates, quantity: Quantity, notes: list[str]
) -> tuple[Table, list[str]]:
    """Without its rows of notes and totals, which have no position."""
    columns = [coordinates[dim][0] for dim in SPACE if dim in coordinates] or coordinates["t"]
    placed = ~np.isnan(table.numbers[:, columns]).all(axis=1)
    valued = ~np.isnan(table.numbers[:, quantity.columns]).all(axis=1)
    for column in columns:  # A row with a mistyped coordinate is data. A note has no other numbers.
        if column in table.odd:
            placed |= np.isin(table.lines, table.odd[column].index) & valued
    if not placed.any():
        table.check_cells(columns)
        raise InputError("None of its rows has a position.")
    skipped = table.lines[~placed & ~np.isnan(table.numbers).all(axis=1)]
    note = f"Rows without a position are left out: {len(skipped)}, the first on line {skipped[:1].sum()}."
    return table.rows(placed), notes + [note] * bool(len(skipped))


def _refuse_cut_off(table: Table, axes: dict[str, Axis]) -> None:
    """A file that was cut at some row has equal runs of its slowest coordinate, and then a shorter one."""
    changes = {dim: np.flatnonzero(np.diff(axis.values)) + 1 for dim, axis in axes.items()}
    dim = min(changes, key=lambda dim: len(changes[dim]) or np.inf)
    runs = np.diff(changes[dim], prepend=0, append=len(table.lines))
    sorted_by = len(runs) == len(pd.unique(axes[dim].values))
    if sorted_by and len(runs) > 2 and (runs[:-1] == runs[0]).all() and runs[-1] < runs[0]:
        raise InputError(
            f"It looks cut off: its last {dim}, from line {table.lines[-runs[-1]]}, has {runs[-1]:,} rows "
            f"and the others {runs[0]:,}. Save it again, or delete those rows."
        )
