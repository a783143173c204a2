"""Which of a table's columns hold the field: one, one per time, or one per sensor."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.names import NUMBER, plain, role, split_unit
from pdeid.readers.options import SPACE, Request
from pdeid.readers.problems import Question, choose, listing
from pdeid.readers.series import timing_of
from pdeid.readers.stored import Axis
from pdeid.readers.tables.columns import Coordinates, is_temperature
from pdeid.readers.tables.labels import Stamp, place_in, time_in
from pdeid.readers.tables.table import Table
from pdeid.readers.tables.titles import frame_number

_COUNTER = re.compile(r"|index|idx|id|no|nr|unnamed\d+|(?:node|cell|point|vtk\w*)(?:s?ids?|number|no|mask)?")


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str | None
    columns: list[int]
    # The time or the position of each column, where there are several.
    across: Axis | None = None
    notes: tuple[str, ...] = ()


def quantity_of(table: Table, coordinates: Coordinates, request: Request) -> Quantity:
    sensors = not coordinates.keys() & set(SPACE)
    read: Callable[[str], Stamp | None] = place_in if sensors else time_in
    stamped = sensors or "t" not in coordinates
    stamps = {c: s for c, name in enumerate(table.names or ()) if stamped and (s := read(name))}
    columns = _candidates(table, coordinates, stamps, request.var)
    if not columns:
        raise InputError(
            f"It has only {listing(map(table.label, table.filled))}, and a field needs a value too."
        )
    if stamped and not stamps and (series := _numbered(table, columns, sensors, request)):
        return series
    if sensors and not stamps:
        raise Question(
            f"It has one row per time, and nothing says where its {listing(map(table.label, columns), 4)} "
            f'lie: name each column for its position, as in "x=2.5 mm", or give --dx if they are even.'
        )
    quantities: dict[str, list[int]] = defaultdict(list)
    for column in (column for column in columns if column in stamps or not sensors):
        name = stamps[column][0] if column in stamps else table.label(column)
        quantities[
            f"{name}, column {column + 1}" if name in quantities and column not in stamps else name
        ].append(column)
    bare = [split_unit(name)[0] for name in quantities]
    names = dict(zip(bare if len(set(bare)) == len(bare) else quantities, quantities, strict=True))
    wanted = next((short for short, name in names.items() if name == request.var), request.var)
    variable = choose(dict.fromkeys(names, ""), wanted)
    chosen = quantities[names[variable]]
    across = (
        clocks.in_one_unit(*zip(*(stamps[c][1:] for c in chosen), strict=True))
        if chosen[0] in stamps
        else None
    )
    unit = split_unit(names[variable])[1] or table.units.get(chosen[0])
    taken = [column for each in coordinates.values() for column in each]
    unnamed = [c for c in table.filled if across and c > min(taken) and c not in (*stamps, *taken)]
    note = f"Columns that name no {'position' if sensors else 'time'} are left out: "
    notes = (f"{note}{listing(map(table.label, unnamed), 4)}.",) if unnamed else ()
    return Quantity(variable if table.names else "u", unit, chosen, across, notes)


def _candidates(
    table: Table, coordinates: Coordinates, stamps: dict[int, Stamp], var: str | None
) -> list[int]:
    taken = {column for columns in coordinates.values() for column in columns}
    # A frame of which every value is missing is still a frame.
    free = [column for column in sorted({*table.filled, *stamps}) if column not in taken]

    def plausible(column: int) -> bool:
        label = table.label(column)
        if column in stamps or var in (label, split_unit(label)[0]):
            return True
        counter = (table.names and _COUNTER.fullmatch(plain(table.names[column]))) or table.counts_rows(
            column
        )
        # A second name for a coordinate that it has already, such as a column's number beside x.
        axis = {"frame": "t"}.get(role(label) or "", role(label))
        hot = split_unit(label)[0] == "T" or is_temperature(table, column)
        if counter or axis == "repeat" or (axis in coordinates and not hot):
            return False
        return table.varies(column) and (
            table.holds_complex(column) or not np.isnan(table.numbers[:, column]).all()
        )

    return [column for column in free if plausible(column)] or free


def _numbered(table: Table, columns: list[int], sensors: bool, request: Request) -> Quantity | None:
    """Columns that differ only by a number or a date, if something says that they lie along an axis."""
    labels = [table.label(column) for column in columns]
    dim = "x" if sensors else "t"
    told = dim in request.stated or dim in (request.dims or ())
    if len(columns) < 3 or request.var is not None:
        return None
    unit = split_unit(labels[0])[1]
    if sensors:
        note = "The columns are taken as evenly spaced sensors, in the file's order."
        return (
            Quantity("u", unit, columns, Axis(np.arange(len(columns), dtype=float), "px"), (note,))
            if told
            else None
        )
    if len({NUMBER.sub("#", label) for label in labels}) > 1:
        return None
    seconds = clocks.seconds_of(pd.Series(labels))
    if seconds is None and not told and not all(map(frame_number, labels)):
        return None
    timing = timing_of(labels, request, None if seconds is None else Axis(seconds, "s"))
    return Quantity("u", unit, [columns[place] for place in timing.order], timing.axis, timing.notes)
