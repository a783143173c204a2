"""`Model.simulate`: from a user's labelled start, times and edges to a labelled movie."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pdeid import fields
from pdeid.checks import number, one_of
from pdeid.equations.binding import numbers_of, unbound
from pdeid.equations.law import Law
from pdeid.equations.modes import HELD, INSULATED, PERIODIC, WALL
from pdeid.equations.parser import parse
from pdeid.errors import InputError
from pdeid.simulation.forward import forward
from pdeid.simulation.stepping import MOST_SECONDS
from pdeid.simulation.system import System

EDGES = (INSULATED, HELD, PERIODIC)


def simulate_from(
    text: str,
    values: Mapping[str, Any],
    initial: Any,
    t: Any,
    edges: str,
    velocity: Any,
    budget: float | None,
) -> xr.DataArray | xr.Dataset:
    one_of("edges", edges, EDGES)
    budget = MOST_SECONDS if budget is None else number("budget", budget, above=0)
    given = _one_dataset(initial, "initial")
    space = fields.axes_of(given).removeprefix("t")
    law = _law_for(text, values, given, space, named=isinstance(initial, xr.Dataset))
    if not isinstance(initial, xr.Dataset):
        given = given.rename(dict.fromkeys(given, law.fields[0]))
    stamps = stamps_of(0.0 if t is None and not any(map(law.order, law.fields)) else t)
    origin = stamps.values[0]
    if "t" in given.coords or "t" in given.dims:
        given = given.assign_coords(t=given.t.copy(data=seconds(given.t.values, origin)))
    start = given[[name for name in law.fields if name in given]]
    began = float(start.t.min()) if "t" in start.coords else 0.0 if len(stamps) == 1 else np.inf
    start = start.isel(t=0, missing_dims="ignore").drop_vars("t", errors="ignore")
    start = start.assign(_velocities(velocity, law, start))

    real_law, parts = in_real_parts(law, start.assign(given.drop_vars(start, errors="ignore")))
    system = System.of(real_law, values, given, split(given, parts))
    start = split(start, parts)
    if missing := [name for name in system.rates if name in real_law.fields and name not in start]:
        raise InputError(f"`initial` has no {missing[0]}. Pass a Dataset with a variable for each field.")
    sizes = {axis: given.sizes[axis] for axis in space}
    state = np.array(
        [start.variables.get(name, xr.Variable((), 0)).set_dims(sizes) for name in system.rates], float
    )
    fields.refuse_infinities(state)

    wanted = seconds(stamps.values, origin)
    times = np.unique([min(began, wanted[0]), *wanted])
    points = {axis: fields.coordinate(given, axis) for axis in space}
    movies = _between(system, state, points, times, edges, budget)
    result = xr.Dataset(
        {name: (("t", *space), movie[-len(wanted) :]) for name, movie in movies.items()},
        {"t": stamps, **{axis: given[axis].variable for axis in space if axis in given.coords}},
    )
    result = joined(result, parts)
    if t is None:
        result = result.squeeze("t", drop=True)
    return like(result, initial)


def stamps_of(t: Any) -> xr.Variable:
    """A user's times, as a coordinate."""
    values = np.atleast_1d(np.asarray(t))
    if t is not None and values.dtype.kind in "OU" and values.ndim == 1:
        try:
            values = np.asarray(
                pd.Index(list(values)) if values.dtype.kind == "O" else values.astype("M8[ns]")
            )
        except (TypeError, ValueError):
            values = np.array([None])
    if (
        values.dtype.kind not in "iufMm"
        or values.ndim != 1
        or not values.size
        or not np.isfinite(values).all()
    ):
        raise InputError("t is a list of times, such as np.linspace(0, 10, 51), or of dates.")
    if not (values[1:] > values[:-1]).all():
        raise InputError("The times must rise, with no repeats.")
    return xr.Variable("t", values, getattr(t, "attrs", {}))


def seconds(times: np.ndarray, origin: Any) -> np.ndarray:
    """As `fields.seconds`, for times that a user gave apart from the `origin`."""
    if (times.dtype.kind == "M") != (np.asarray(origin).dtype.kind == "M"):
        raise InputError("Dates are mixed with other times. Give t in the same form as the field's own t.")
    return fields.seconds(times, origin)


def in_real_parts(law: Law, given: xr.Dataset) -> tuple[Law, list[str]]:
    """The law in real fields, and the names of the complex ones that it had."""
    parts = [str(name) for name, one in given.items() if one.dtype.kind == "c"]
    inner = (
        part
        for one in law.residuals.values()
        for atom in one.atoms
        for part in getattr(atom, "arguments", ())
    )
    if parts or any(
        factor.imag for one in (*law.residuals.values(), *inner) for factor in one.parts.values()
    ):
        parts = list(dict.fromkeys([*law.fields, *(name for name in parts if name in law.inputs)]))
    return law.in_parts({name: (f"{name}_re", f"{name}_im") for name in parts}) if parts else law, parts


def split(u: xr.Dataset, parts: list[str]) -> xr.Dataset:
    """With the real and the imaginary part of each of these fields, and of its velocity."""
    whole = {(name, rate): u[name + rate] for name in parts for rate in ("", "_t") if name + rate in u}
    return u.assign({f"{name}_re{rate}": one.real for (name, rate), one in whole.items()}).assign(
        {f"{name}_im{rate}": one.imag for (name, rate), one in whole.items()}
    )


def joined(u: xr.Dataset, parts: list[str]) -> xr.Dataset:
    whole = {name: u[f"{name}_re"] + 1j * u[f"{name}_im"] for name in parts if f"{name}_re" in u}
    return u.drop_vars([f"{name}_{part}" for name in whole for part in ("re", "im")]).assign(whole)


def like(movie: xr.Dataset, given: xr.DataArray | xr.Dataset) -> xr.DataArray | xr.Dataset:
    """With the order and the direction of the axes, and the units, that the user's field has."""
    space = [dim for dim in given.dims if dim in movie.dims and dim != "t"]
    movie = movie.transpose(..., *space).sel(
        {axis: given[axis].values for axis in space if axis in given.coords}
    )
    for name, one in movie.items():
        source = given.get(name, xr.DataArray()) if isinstance(given, xr.Dataset) else given
        one.attrs = {key: source.attrs[key] for key in ("units", "long_name") if key in source.attrs}
    if isinstance(given, xr.Dataset) or len(movie) > 1:
        return movie
    return fields.stacked(movie).rename(given.name or next(iter(movie)))


def _one_dataset(u: Any, name: str) -> xr.Dataset:
    first, *others = fields.repeats_of(u)
    if others or isinstance(u, list | tuple):
        raise InputError(f"`{name}` is one DataArray or Dataset. Simulate each repeat on its own.")
    return first


def _law_for(text: str, values: Mapping[str, Any], given: xr.Dataset, space: str, named: bool) -> Law:
    """The text, read for these axes and variables."""
    loose = unbound(text, values) if not named else None
    maps = {
        name for name in values if name not in numbers_of(values) and f"{name}(" not in text.replace(" ", "")
    }
    known = loose.fields if loose else [str(name) for name in given if name not in values]
    return parse(text, "t" + space, {*known, *maps})


def _velocities(velocity: Any, law: Law, start: xr.Dataset) -> dict[str, xr.DataArray]:
    if velocity is None:
        return {}
    second = [name for name in law.fields if law.order(name) == 2]
    given = (
        _one_dataset(velocity, "velocity").isel(t=0, missing_dims="ignore").drop_vars("t", errors="ignore")
    )
    if not isinstance(velocity, xr.Dataset):
        given = given.rename(dict.fromkeys(given, law.fields[0]))
    if not set(given) <= set(second):
        raise InputError("Only a field with a second derivative in time has a starting velocity.")
    try:
        xr.align(given, start, join="exact")
    except ValueError:
        raise InputError("`velocity` must lie on the same points as `initial`.") from None
    return {f"{name}_t": one for name, one in given.items()}


def _between(
    system: System,
    state: np.ndarray,
    points: dict[str, np.ndarray],
    times: np.ndarray,
    edges: str,
    budget: float,
) -> dict[str, np.ndarray]:
    """Where the edges lie is read from the start: points at 0.5, 1.5, … are the middles of cells."""
    if edges == INSULATED and all(np.isclose(3 * along[0], along[1], atol=0) for along in points.values()):
        edges = WALL
    twice = [edges == PERIODIC and _repeats_its_end(state, axis) for axis in range(1, state.ndim)]
    kept = [slice(-1 if repeated else None) for repeated in twice]
    points = {axis: along[part] for (axis, along), part in zip(points.items(), kept, strict=True)}
    movies = forward(system, state[(..., *kept)], points, times, edges, budget=budget)
    return {
        name: np.pad(one, [(0, 0), *((0, int(n)) for n in twice)], "wrap") for name, one in movies.items()
    }


def _repeats_its_end(state: np.ndarray, axis: int) -> bool:
    """Whether the last point is the first again, as from np.linspace(0, 2π), so that the seam has a kink."""
    with_it, without = (
        np.abs(np.diff(state.take([*range(end - 3, end), 0, 1, 2], axis), 4, axis)).max() for end in (0, -1)
    )
    return bool(
        np.abs(state.take(0, axis) - state.take(-1, axis)).max() <= 1e-6 * np.ptp(state)
        and without < with_it / 3
    )
