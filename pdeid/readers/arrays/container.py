"""Among named arrays, find the field."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter

import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits, stored
from pdeid.readers.arrays import axes, nodes, numbered
from pdeid.readers.arrays.packing import unpacked
from pdeid.readers.arrays.variable import Variable
from pdeid.readers.names import plain
from pdeid.readers.options import Request
from pdeid.readers.problems import Together, choose, listing
from pdeid.readers.stored import Derived


def dataset_of(variables: Iterable[Variable], request: Request, unread: Iterable[str] = ()) -> xr.Dataset:
    """The one variable that is the field, with what the others say about its axes.

    unread: what else the file holds, for a message.
    """
    every = [unpacked(column) for variable in variables for column in _columns(variable)]
    numeric = [v for v in every if v.values.dtype.kind in "biufc"]
    usable = [v for v in every if v.values.dtype.kind in "biufc" or len(v.lengths) < 2]
    series = numbered.series_in(numeric)
    chosen = _named(numeric, request.var)
    if chosen is None:
        members = {member for frames in series.values() for member in frames}
        chosen = _field([*(v for v in numeric if v not in members), *series], request.var, unread)
    if chosen.chunks:
        limits.check_decoded(chosen.chunks, chosen.values.dtype.itemsize, "Save it in smaller chunks.")
    # Where a name is used twice, the one stored nearest to the field counts.
    others = sorted((v for v in usable if v is not chosen), key=partial(_shared_depth, chosen), reverse=True)
    notes: Iterable[str] = ()
    if chosen in series:
        chosen, others, notes = numbered.movie(chosen, series[chosen], others, request)
    fields = nodes.dataset_of(chosen, others, request)
    return stored.noted(axes.settled(chosen, others, request) if fields is None else fields, *notes)


def _columns(variable: Variable) -> Iterator[Variable]:
    """A record array's columns are variables, unless they are the parts of complex numbers."""
    columns = variable.values.dtype.names
    if not columns:
        yield variable
    elif [name.lower() for name in columns] in (["real", "imag"], ["re", "im"]):
        yield replace(variable, values=Derived(variable.values, lambda z: z[columns[0]] + 1j * z[columns[1]]))
    else:
        for name in (name for name in columns if variable.values.dtype[name].kind in "biufcmM"):
            values = Derived(variable.values, itemgetter(name))
            yield Variable(f"{variable.name}/{name}", values, shared=variable.shared, access="whole")


def _shared_depth(one: Variable, other: Variable) -> int:
    groups = zip(one.name.split("/")[:-1], other.name.split("/")[:-1], strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], groups)))


def _named(variables: list[Variable], wanted: str | None) -> Variable | None:
    # MATLAB's U{1} and run(1).u are U1 and run1/u.
    paths = {(wanted or "").strip("/"), re.sub(r"[{(](\d+)[})]", r"\1", wanted or "")}
    named = [v for v in variables if paths & {v.name, v.name.replace("/", ".")}]
    named = named or [v for v in variables if v.label in paths]
    return named[0] if wanted is not None and len(named) == 1 else None


def _field(variables: list[Variable], wanted: str | None, unread: Iterable[str]) -> Variable:
    if named := _named(variables, wanted):
        return named
    free = [v for v in variables if v.lengths and not _is_coordinate(v, variables)]
    # Bounds of cells, colour maps and a mesh's triangles are too thin to be a field.
    depth = {v: sum(size > 4 for size in v.shape) for v in free if len(v.lengths) > 1}
    deepest = min(max(depth.values(), default=0), 3)
    candidates = [v for v, long in depth.items() if long >= deepest]
    if deepest < 2:
        counts = {v.lengths[:1] for v in variables if v.role == "x" or nodes.lists_points(v)}
        candidates = [v for v in free if v.lengths in counts] or candidates or free
    if not candidates:
        held = listing([*(f"{v.name} ({limits.shape_text(v.shape)})" for v in variables), *unread])
        raise InputError(
            f"It holds {f'only {held}' if held else 'no array of numbers'}, and a field is an array of "
            f"numbers with an axis of space."
        )
    cell = [v for v in candidates if v.cell and v.cell == (wanted or candidates[0].cell)]
    if len(cell) > 1 and (wanted or cell == candidates) and len({v.shape for v in cell}) == 1:
        raise Together(f"Its {cell[0].cell} holds {len(cell)} fields.", [v.name for v in cell])
    by_name = {v.name: v for v in candidates}
    return by_name[choose({name: limits.shape_text(v.shape) for name, v in by_name.items()}, wanted)]


def _is_coordinate(variable: Variable, variables: list[Variable]) -> bool:
    if nodes.lists_points(variable):
        return True
    if variable.role in ("x", "y") and variable.runs is None:  # A curved grid comes with its partner.
        partner = "y" if variable.role == "x" else "x"
        return any(other.role == partner and other.shape == variable.shape for other in variables)
    labels_an_axis = variable.dims == (variable.label,)
    return variable.role is not None or labels_an_axis or plain(variable.label).endswith(("bnds", "bounds"))
