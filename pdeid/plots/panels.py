"""What there is to see of a field and its replay, in any number of axes. Each library then draws these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import xarray as xr

from pdeid import fields

SEQUENTIAL, DIVERGING, SPEED, DOUBT = "viridis", "RdBu_r", "summer_r", "Purples"
MOST_POINTS = 160
MOST_CURVES = 6

Labelled = TypeVar("Labelled", xr.Dataset, xr.DataArray)


@dataclass(frozen=True)
class Picture:
    """The first axis of `values` runs across, and the second up."""

    title: str
    values: xr.DataArray
    limits: tuple[float, float]
    colours: str = SEQUENTIAL
    arrows: tuple[xr.DataArray, xr.DataArray] | None = None  # their parts across and up, at a few places


@dataclass(frozen=True)
class Curves:
    """For each label, points that were measured and a line that was simulated, along one axis."""

    title: str
    points: dict[str, xr.DataArray]
    lines: dict[str, xr.DataArray]


@dataclass(frozen=True)
class Band:
    """A line between two others, along one axis."""

    title: str
    line: xr.DataArray
    low: xr.DataArray
    high: xr.DataArray


Panel = Picture | Curves | Band


def label(coordinate: xr.DataArray) -> str:
    return f"{coordinate.name} ({unit})" if (unit := unit_of(coordinate)) else str(coordinate.name)


def evenly(picture: xr.DataArray) -> xr.DataArray:
    """On an even, ascending grid, as an image is."""
    picture = picture.sortby(list(picture.dims))
    even = {}
    for dim in picture.dims:
        along = picture[dim].values.astype(float)
        count = min(round(np.ptp(along) / np.diff(along).min()) + 1, max(len(along), 400))
        even[dim] = (
            picture[dim].variable[np.zeros(count, int)].copy(data=np.linspace(along[0], along[-1], count))
        )
    return picture.sel({dim: one.values for dim, one in even.items()}, method="nearest").assign_coords(even)


def aspect(picture: xr.DataArray) -> float:
    """Its width over its height: true in space, unless it is a sliver."""
    across, up = (np.ptp(picture[dim].values) for dim in picture.dims)
    return 1.0 if "t" in picture.dims else float(np.clip(across / up, 0.4, 2.5))


def arrow_columns(panel: Picture) -> np.ndarray:
    """Its arrows' places and parts, across and up, in the units of its axes. The longest reaches the next."""
    arrows = list(panel.arrows or ())
    gap = min(np.ptp(panel.values[dim].values) / size for dim, size in arrows[0].sizes.items())
    places = np.meshgrid(*(arrows[0][dim].values for dim in arrows[0].dims), indexing="ij")
    columns = np.array(
        [one.ravel() for one in (*places, *(one.values * gap / panel.limits[1] for one in arrows))]
    )
    return columns[:, np.isfinite(columns).all(axis=0)]


def data_panels(u: xr.Dataset) -> list[list[Panel]]:
    """A row for each variable: a few frames from the start to the end or, on a line, the whole movie."""
    flat = len(fields.axes_of(u).removeprefix("t")) == 1
    u = numbered(u).isel(
        {
            dim: slice(None, None, -(-size // MOST_POINTS))
            for dim, size in u.sizes.items()
            if dim != "t" or flat
        }
    )
    u = u if flat or "t" not in u.dims else u.isel(t=_spread(u.sizes["t"], 3))
    rows: list[list[Panel]] = []
    for name, one in u.items():
        one = (abs(one) if one.dtype.kind == "c" else one.astype(float)).compute()
        own = f"{name}, " * (len(u) > 1)
        if one.ndim == 1:
            rows.append([Curves(str(name), {"": one}, {})])
        elif one.ndim:
            rows.append(
                [Picture(f"{own}{where}".strip(", "), view, limits(one)) for where, view in views(one, 3)]
            )
    return rows


def replay_panels(replay: xr.Dataset) -> list[list[Panel]]:
    """Rows of data, replay and difference, and a last one that lays data and replay over each other."""
    rows: list[list[Panel]] = []
    each = each_field(replay)
    for own, one in each if replay["data"].ndim > 1 + ("field" in replay.dims) else ():
        scale, largest = limits(one["data"]), limits(abs(one["difference"]))[1]
        styles = {
            "data": (scale, SEQUENTIAL),
            "replay": (scale, SEQUENTIAL),
            "difference": ((-largest, largest), DIVERGING),
        }
        # The start is left out, as the replay begins with it.
        shown = len(views(one["data"], 3))
        moments = slice(-2, None) if len(each) == 1 else slice(shown // 2, shown // 2 + 1)
        columns = [
            [
                Picture(f"{own}{name}, {where}".strip(", "), view, *style)
                for where, view in views(one[name], 3)[moments]
            ]
            for name, style in styles.items()
        ]
        rows += [list(row) for row in zip(*columns, strict=True)]
    return [*rows, [overlaid(own, one) for own, one in each]]


def residual_panels(residual: xr.DataArray) -> list[Panel]:
    """For each field, when and where the first repeat misfits most."""
    panels: list[Panel] = []
    for own, one in each_field(
        numbered(residual.isel({fields.REPEAT: 0}, missing_dims="ignore").to_dataset(name="u"))
    ):
        view, places = one["u"].squeeze(), []
        for dim in [dim for dim in ("t", "z") if dim in view.dims][: max(view.ndim - 2, 0)]:
            view = view.isel({dim: int((view**2).sum(set(view.dims) - {dim}).values.argmax())})
            places.append(place_of(view[dim]))
        title, largest = ", ".join([f"{own}residual", *places]), limits(abs(view))[1]
        if view.ndim == 2:
            panels.append(Picture(title, _upright(view), (-largest, largest), DIVERGING))
        elif view.ndim:
            panels.append(Curves(title, {"": view}, {}))
    return panels


def model_panels(
    u: xr.Dataset, replay: xr.Dataset | None, residual: xr.DataArray | None, functions: Sequence[Panel] = ()
) -> list[list[Panel]]:
    """In rows of three at most. The panels of a model's `functions` come first, with the residual."""
    *rows, last = data_panels(u) if replay is None else replay_panels(replay)
    misfits = [] if residual is None else residual_panels(labelled_like(residual, u))
    first, last = ([*functions, *misfits], last) if functions else ([], [*last, *misfits])
    return [*in_threes(first), *rows, *in_threes(last)]


def forecast_panels(forecast: xr.Dataset) -> list[list[Panel]]:
    rows = data_panels(forecast)
    return [[replace(one, title=f"forecast, {one.title}".strip(", ")) for one in row] for row in rows]


def labelled_like(part: xr.DataArray, u: xr.Dataset) -> xr.DataArray:
    """With the units of the data `u` along its axes, and the same way up."""
    axes = (axis for axis in fields.axes_of(u) if axis in part.dims)
    return part.assign_coords({a: part[a].assign_attrs(numbered(u)[a].attrs) for a in axes})


def in_threes(panels: list[Panel]) -> list[list[Panel]]:
    return [panels[k : k + 3] for k in range(0, len(panels), 3)]


def overlaid(own: str, replay: xr.Dataset) -> Curves:
    """On a line, profiles or a few sensors' readings. Elsewhere, the inner point that changes most."""
    space = [dim for dim in "xyz" if dim in replay.dims]
    if len(space) > 1 and replay.sizes.get("t", 1) > 1:
        inner = replay.isel({dim: slice(n := replay.sizes[dim] // 8, -n or None) for dim in space})
        change = (inner["replay"].max("t") - inner["replay"].min("t")).fillna(-1)
        point = inner.isel(change.argmax(space))  # type: ignore[arg-type]
        title, cuts = ", ".join(place_of(point[dim]) for dim in space), {"": point}
    elif len(space) > 1 or "t" not in replay.dims:
        line = replay.isel({dim: replay.sizes[dim] // 2 for dim in ("t", *space[1:]) if dim in replay.dims})
        title, cuts = ", ".join(place_of(line[dim]) for dim in space[1:]) or "data and replay", {"": line}
    else:
        across = space[0] if replay.sizes[space[0]] < min(replay.sizes["t"], 12) else "t"
        count = replay.sizes[across]
        picked = (replay.isel({across: k}) for k in _spread(count, count if count <= MOST_CURVES else 3))
        title, cuts = "data and replay", {place_of(one[across]): one for one in picked}
    points, lines = ({name: one[kind] for name, one in cuts.items()} for kind in ("data", "replay"))
    return Curves(own + title, points, lines)


def views(u: xr.DataArray, count: int) -> list[tuple[str, xr.DataArray]]:
    """Pictures of two axes, each with where it was taken. A volume is cut through its middle."""
    if u.ndim == 2:
        return [("", _upright(u))]
    if "t" in u.dims:
        frames = [u.isel(t=k) for k in _spread(u.sizes["t"], count)]
        return [
            (f"{place_of(one.t)}, {views(one, count)[-1][0]}".strip(", "), views(one, count)[-1][1])
            for one in frames
        ]
    cuts = {dim: u.isel({dim: u.sizes[dim] // 2}) for dim in "xyz"}
    return [(place_of(cut[dim]), _upright(cut)) for dim, cut in cuts.items()]


def _upright(picture: xr.DataArray) -> xr.DataArray:
    return picture.transpose(*(dim for dim in "xyzt" if dim in picture.dims))


def each_field(u: xr.Dataset) -> list[tuple[str, xr.Dataset]]:
    return (
        [(f"{name}: ", u.sel(field=name)) for name in u["field"].values] if "field" in u.dims else [("", u)]
    )


def numbered(u: Labelled) -> Labelled:
    """With plain numbers along every axis."""
    units = {axis: u[axis].attrs | {"units": fields.unit(u, axis) or ""} for axis in fields.axes_of(u)}
    return u.assign_coords({axis: (axis, fields.coordinate(u, axis), attrs) for axis, attrs in units.items()})


def _spread(size: int, count: int) -> np.ndarray:
    return np.unique(np.linspace(0, size - 1, count).round().astype(int))


def limits(u: xr.DataArray) -> tuple[float, float]:
    low, high = float(u.min().fillna(0)), float(u.max().fillna(0))
    return (low, high) if low < high else (low - 1, low + 1)


def place_of(coordinate: xr.DataArray) -> str:
    return f"{coordinate.name} = {float(coordinate):.3g} {unit_of(coordinate)}".strip()


def unit_of(coordinate: xr.DataArray) -> str:
    # Both libraries would typeset what stands between dollar signs, and HoloViews would fill in braces.
    return str(coordinate.attrs.get("units") or "").translate(str.maketrans("", "", "$\\{}"))
