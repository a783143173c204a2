"""Which axis of a stored array is which: settled by names, mesh grids and lengths, and never guessed."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import xarray as xr

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import limits, stored
from pdeid.readers.arrays import steps
from pdeid.readers.arrays.variable import Variable, own_time
from pdeid.readers.names import is_counter, role
from pdeid.readers.options import SPACE, Dims, Request
from pdeid.readers.problems import Question
from pdeid.readers.spacing import usual_step
from pdeid.readers.stored import Axis

# By the number of axes, those that an array is likely to have.
_LIKELY = {1: ["x"], 2: ["y x", "t x"], 3: ["t y x"], 4: ["t z y x"], 5: ["repeat t z y x"]}


def settled(field: Variable, others: list[Variable], request: Request) -> xr.Dataset:
    long = [position for position, size in enumerate(field.shape) if size != 1]
    if not long or 0 in field.shape:
        raise InputError(
            f"Its {field.name} holds no values along any axis ({limits.shape_text(field.shape)})."
        )
    limits.check_count(max(field.shape), limits.AXIS_POINTS, "points along one axis")
    own = _own(field, others)
    named = {p: found for p in long if (found := _role_at(field, p, own.get(p)))}
    named = {p: dim for p, dim in named.items() if list(named.values()).count(dim) == 1}
    # Vectors and mesh grids that are stored beside the field, and tied to none of its axes.
    tied = any(field.dims)
    loose = [
        v for v in others if v.role and v.runs is not None and not (tied and len(v.dims) == 1 and v.dims[0])
    ]
    if request.dims:
        dims = stored.fit_dims(request.dims, field.shape)
        _check_against_names(dims, named, field)
    else:
        dims = _order(field, long, named, own, loose, steps.spaced(field, others) | (request.stated & {"t"}))
    notes: list[str] = []
    axes = {}
    for position, dim in enumerate(dims):
        if isinstance(dim, str) and dim != "repeat":
            vectors = _vectors(dim, dims, loose)
            axis = own[position].axis(dim) if position in own else None
            counter = axis and _measures(own[position]) < 2 and usual_step(axis.values) == 1
            if not axis or (counter and any(_fit(v, position, field.shape) > 1 for v in vectors)):
                axis = _beside(dim, position, field, vectors, request, notes)
            stride = own[position].attrs.get("stride") if position in own else None
            axes[dim] = steps.reconciled(dim, field.shape[position], axis, stride, field, others, request)
    if "t" not in dims:
        axes["t"] = own_time(field, others)
    return stored.dataset(
        field.values,
        dims,
        {dim: axis for dim, axis in axes.items() if axis},
        notes,
        name=field.name,
        unit=field.unit,
        access=field.access,
        blocks=field.chunks,
        fill=field.fill,
    )


def _own(field: Variable, others: list[Variable]) -> dict[int, Variable]:
    """The coordinate that the file ties to each axis. One that measures beats one that counts."""
    own = {}
    for position, label in enumerate(field.dims):
        along = [v for v in others if label and v.shape == (field.shape[position],)]
        along = [v for v in along if v.label == label or (v.dims == (label,) and _locates(v, label))]
        if along:
            own[position] = max(along, key=lambda v: (_measures(v), v.label == label))
    long = [position for position, size in enumerate(field.shape) if size != 1]
    for cell in {v.cell for v in others if v.cell}:  # One vector per axis, in the axes' order.
        vectors = [v for v in others if v.cell == cell]
        if [v.lengths for v in vectors] == [(size,) for size in field.lengths]:
            own |= dict(zip(long, vectors, strict=True))
    return own


def _locates(variable: Variable, label: str) -> bool:
    """Whether a further vector along an axis is a coordinate of it. A depth along x is data."""
    kind = {"frame": "t"}.get(role(label) or "", role(label))
    counted = kind in SPACE and is_counter(label) and variable.role in SPACE
    if not variable.role or not (counted or kind in (None, {"frame": "t"}.get(variable.role, variable.role))):
        return False
    values = variable.line()
    return len(np.unique(values)) == len(values)


def _measures(variable: Variable) -> int:
    """0 for what is called a counter, 1 for whole numbers, 2 for others, and 3 for those with a unit."""
    if (is_counter(variable.label) and not variable.unit) or variable.unit in ("px", "frame"):
        return 0
    return (
        3 if variable.unit or variable.values.dtype.kind in "MmO" else 1 + (variable.values.dtype.kind == "f")
    )


def _role_at(field: Variable, position: int, coordinate: Variable | None) -> str | None:
    found = (coordinate and coordinate.role) or (role(field.dims[position]) if field.dims else None)
    if coordinate and not found and (units.kind(coordinate.unit) == "time" or _holds_dates(coordinate)):
        return "t"
    return "t" if found == "frame" else found or None


def _holds_dates(variable: Variable) -> bool:
    return variable.values.dtype.kind == "O" and hasattr(variable.line()[0], "calendar")


def _check_against_names(dims: Dims, named: dict[int, str], field: Variable) -> None:
    flat = sum(dim in SPACE for dim in dims) == 1
    for position, dim in enumerate(dims):
        label, called = field.dims[position] if field.dims else "", named.get(position, dim)
        renamed = called in SPACE and dim in SPACE and (flat or "z" in (called, dim))
        if isinstance(dim, str) and called not in (dim, "z", "repeat") and not (renamed or is_counter(label)):
            raise InputError(
                f"--dims calls axis {position} {dim}, but the file calls it {label or called}: "
                f"leave --dims out, or give the axes in the file's order."
            )


def _fit(variable: Variable, position: int, shape: tuple[int, ...]) -> int:
    """How well a vector or mesh grid fits an axis: in every length, in its own, as edges, or not at all."""
    long = [p for p, size in enumerate(shape) if size != 1]
    assert variable.runs is not None
    for spanned in itertools.combinations(long, len(variable.lengths)):
        if tuple(shape[p] for p in spanned) == variable.lengths and spanned[variable.runs] == position:
            return 3 + (len(spanned) > 1)  # A mesh grid tells more than a vector: which way it runs.
    surplus = variable.lengths[variable.runs] - shape[position]
    return 2 if surplus == 0 else int(surplus == 1 and variable.role in SPACE)


def _vectors(dim: str, dims: Iterable[str | int], loose: list[Variable]) -> list[Variable]:
    """Those that could be this axis's coordinate. A plane's z may stand in for its x or y."""
    found = [v for v in loose if v.role == dim or (dim == "t" and v.role == "frame")]
    return found or [v for v in loose if dim in SPACE and v.role in SPACE and v.role not in dims]


def _order(
    field: Variable,
    long: list[int],
    named: dict[int, str],
    own: dict[int, Variable],
    loose: list[Variable],
    spaced: set[str],
) -> Dims:
    """The one order of axes that agrees with all that the file says."""
    free = [position for position in long if position not in named]

    def score(dim: str, position: int, vouched: Iterable[str]) -> float:
        unit = own[position].unit if position in own else None
        if dim == "t" and unit and units.kind(unit) != "time":
            return -np.inf
        fits = [_fit(v, position, field.shape) for v in _vectors(dim, SPACE, loose)]
        return max(fits, default=0) or (0 if dim in vouched else -np.inf)

    def best(pools: list[list[str]], vouched: Iterable[str]) -> list[Dims]:
        scores = {
            dims: sum(score(dim, position, vouched) for dim, position in zip(dims, free, strict=True))
            for pool in pools
            for dims in itertools.permutations([d for d in pool if d not in named.values()], len(free))
        }
        top = max(scores.values(), default=-np.inf)
        at = [named | dict(zip(free, dims, strict=True)) for dims, s in scores.items() if s == top > -np.inf]
        return [tuple(dims.get(position, 0) for position in range(len(field.shape))) for dims in at]

    every = ["repeat", "t", "z", "y", "x"]
    orders = best([every], spaced)
    if len(orders) == 1:
        return orders[0]
    pools = [pool.split() for pool in _LIKELY.get(len(long), [])]
    orders = orders or best(pools, every) or best([every[::-1]], every)[:3]
    if len(orders) > 3:  # Swapping x and y is the lesser question.
        orders = [dims for dims in orders if "y" not in dims or "x" not in dims[: dims.index("y")]]
    what = f"its {limits.shape_text(field.lengths)} array"
    what += f" ({', '.join(label[:30] for label in field.dims)})" if all(field.dims) and field.dims else ""
    if len(long) == 1:
        raise Question(
            f"It holds {field.name}, one list of {field.lengths[0]:,} numbers. If that is a profile, give "
            f"--dims x. If it is a table's rows one after another, name the columns before the value, such "
            f"as --dims x,y,t."
        )
    likely = [",".join(map(str, dims)) for dims in orders[:4]]
    raise stored.which_axes(what, likely or [",".join(["t", "y", "x", *"0" * (len(long) - 3)])])


def _beside(
    dim: str, position: int, field: Variable, vectors: list[Variable], request: Request, notes: list[str]
) -> Axis | None:
    if not vectors:
        return None
    size = field.shape[position]
    fitting = [v for v in vectors if _fit(v, position, field.shape)]
    if not fitting:
        if dim in request.stated:
            return None
        wrong, option = vectors[0], f"--d{dim}"
        raise InputError(
            f"Its {wrong.name} has {len(wrong.line())} values, but the axis taken as {dim} has {size}: "
            f"check --dims against the array's shape, or give the spacing with {option}."
        )
    nearest = [v for v in fitting if v.group == fitting[0].group]
    variable = max(
        nearest, key=lambda v: (min(_fit(v, position, field.shape), 2), _measures(v), -len(v.label))
    )
    axis = variable.axis(dim)
    if axis and len(axis.values) == size + 1:
        notes.append(f"{variable.name} is taken as the edges of the cells.")
        return replace(axis, values=(axis.values[1:] + axis.values[:-1]) / 2)
    return axis
