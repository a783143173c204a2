"""Which of a table's columns are its coordinates."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.gridding.points import numbered
from pdeid.readers.names import is_counter, plain, role, split_unit
from pdeid.readers.options import SPACE, Request
from pdeid.readers.problems import Question, listing
from pdeid.readers.tables.table import Table

# The columns of each coordinate. Only a time may take two: a date and a time of day.
Coordinates = dict[str, list[int]]


def coordinates_of(table: Table, request: Request) -> tuple[Coordinates, list[str]]:
    """By the header, or else by `dims`. A table with one row per time may have only t."""
    found = _named(table, request.var)
    space = [dim for dim in SPACE if dim in found]
    given = [dim for dim in request.dims or () if dim in SPACE]
    if "t" in found and not space and table.identifies(found["t"]):
        return found, []
    if space and not request.dims:
        return found, []
    timed = "t" not in (request.dims or ()) or "t" in found or table.identifies([found[d][0] for d in space])
    if space and len(given) <= len(space) and timed:
        unused = [dim for dim in space if dim not in given][: len(space) - len(given)]
        notes = [f"The column {table.label(found.pop(dim)[0])} is not used." for dim in unused]
        return found, [*notes, "The header names the axes, so the given order of axes is not used."]
    return _by_position(table, request)


def _named(table: Table, var: str | None) -> Coordinates:
    roles: dict[str | None, list[int]] = defaultdict(list)
    for column in table.filled if table.names else ():
        if var not in (table.label(column), split_unit(table.label(column))[0]):
            roles[role(table.label(column))].append(column)
    found = {dim: [_best_place(table, dim, roles[dim])] for dim in SPACE if roles[dim]}
    if len(found) > 1:  # A row that only counts the table's rows is no y.
        found = {
            d: c for d, c in found.items() if not (is_counter(table.label(c[0])) and table.counts_rows(c[0]))
        }
    timelike = [column for column in roles["t"] if not is_temperature(table, column)]
    times = [column for column in timelike if split_unit(table.label(column))[0] != "T"]
    times = times or [column for column in timelike if _is_time(table, column)] or roles["frame"]
    if times:
        found["t"] = _best_time(table, times)
    for column in roles["repeat"]:
        if table.varies(column) and not table.identifies([c for columns in found.values() for c in columns]):
            found["repeat"] = [column]
    return _without_values(table, found)


def _without_values(table: Table, found: Coordinates) -> Coordinates:
    """A z or a y that the other coordinates determine may be the field: a height, or the last column left."""
    for dim in ("z", "y"):
        others = [column for other, columns in found.items() if other != dim for column in columns]
        space = [other for other in SPACE if other != dim and other in found]
        if dim not in found or not space or not table.varies(found[dim][0]):
            continue
        last = len(table.filled) == len(others) + 1
        depth = dim == "z" and "depth" in plain(table.label(found[dim][0]))
        if (last or depth) and table.identifies(others):
            del found[dim]
    return found


def _best_place(table: Table, dim: str, columns: list[int]) -> int:
    """One that measures rather than counts, and x rather than a longitude or a mere position."""

    def rank(column: int) -> tuple[bool, bool]:
        label = table.label(column)
        return not is_counter(label), dim in plain(split_unit(label)[0]) or plain(label).startswith("points")

    best = [column for column in columns if rank(column) == max(map(rank, columns))]
    alike = all(np.array_equal(table.numbers[:, c], table.numbers[:, best[0]], equal_nan=True) for c in best)
    if not alike and len({split_unit(table.label(column))[0] for column in best}) > 1:
        raise InputError(f"{listing(map(table.label, best))} could each be {dim}: keep one of them.")
    return best[0]


def _best_time(table: Table, columns: list[int]) -> list[int]:
    """Of several: elapsed time rather than a date, and a date together with its time of day."""
    changing = [column for column in columns if table.varies(column)] or columns[:1]
    numeric = [column for column in changing if column not in table.odd]
    if not numeric:
        clock = [column for column in changing if table.odd[column].astype(str).str.contains(":").all()]
        if len(changing) == 2 and len(clock) == 1:
            return [*(column for column in changing if column not in clock), *clock]
        return clock[:1] or changing[:1]
    best = min(numeric, key=lambda column: ("date" in plain(table.label(column)), not table.unit(column)))
    for other in (column for column in changing if column != best):
        texts = table.odd.get(other)
        whole = texts is not None and len(texts) == len(table.lines)
        values = table.numbers[:, other] if texts is None else clocks.seconds_of(texts) if whole else None
        if values is not None and (pd.Series(values).groupby(table.numbers[:, best]).mean().diff() < 0).any():
            raise InputError(
                f"Its {table.label(best)} and {table.label(other)} put the frames in different orders: join "
                f"them into one column of times."
            )
    return [best]


def is_temperature(table: Table, column: int) -> bool:
    return re.fullmatch(r"[°º].*|deg.*|[KCF℃]", table.unit(column) or "", re.IGNORECASE) is not None


def _is_time(table: Table, column: int) -> bool:
    """A column called T is as often a temperature. A time repeats for every point of its frame."""
    unit = table.unit(column)
    if unit and table.label(column)[-1] in ")]":
        return units.kind(unit) == "time"
    places = [c for c in table.filled if role(table.label(c)) in SPACE]
    repeats = len(pd.unique(table.numbers[:, column])) <= len(table.numbers) / 5 ** min(2, len(places))
    return repeats and len(table.filled) > len(places) + 1 and not (places and table.identifies(places))


def _by_position(table: Table, request: Request) -> tuple[Coordinates, list[str]]:
    columns = table.filled
    if len(columns) > max(len(request.dims or ()) + 1, 2 if request.dims else 3):
        columns = [column for column in columns if not table.counts_rows(column)]
    if request.dims:
        if len(request.dims) >= len(columns):
            raise InputError(
                f"--dims names {len(request.dims)} of its {len(columns)} columns, which leaves no value."
            )
        return {dim: [c] for dim, c in zip(request.dims, columns, strict=False) if isinstance(dim, str)}, []
    if len(columns) < 2:
        raise InputError("It has one column of data, and a field needs a position and a value.")
    if table.names or len(columns) != 4:
        what = f"columns {listing(map(table.label, columns))}" if table.names else f"{len(columns)} columns"
        example = {2: "--dims x", 3: "--dims x,y or --dims x,t"}.get(len(columns), "--dims x,y,t")
        raise Question(
            f"Nothing says which of its {what} are x, y and t: call them that in a header, or name the "
            f"first ones, such as {example}."
        )
    note = "It has no header: the columns are taken as x, y, t, value."
    return {dim: [column] for dim, column in zip("xyt", columns, strict=False)}, [note]


def times_of(table: Table, columns: list[int]) -> tuple[np.ndarray, str | None]:
    """Each row's time, and the unit. Dates and times of day come out in seconds."""
    first = columns[0]
    if first not in table.odd:
        counts = is_counter(table.label(first)) and not (table.numbers[:, first] % 1).any()
        return table.numbers[:, first], "frame" if counts else table.unit(first)
    stamps = table.odd[first].astype(str)
    for column in columns[1:]:  # A sheet gives a date as its midnight.
        stamps = stamps.str.removesuffix(" 00:00:00") + " " + table.odd[column].astype(str)
    whole = len(stamps) == len(table.lines) and stamps.notna().all()
    seconds = clocks.seconds_of(stamps, table.unit(first)) if whole else None
    if seconds is None:
        table.check_cells(columns)
    return np.asarray(seconds), "s"


def rows_of_each_repeat(table: Table, column: int) -> list[np.ndarray]:
    labels = table.odd[column].reindex(table.lines) if column in table.odd else table.numbers[:, column]
    repeat = numbered(pd.factorize(np.asarray(labels))[0][:, None])[0]
    return [repeat == number for number in range(repeat.max() + 1)]
