"""Any field, packed for the player: a line as a kymograph, a volume as slices, coupled fields in turn."""

from dataclasses import dataclass, replace
from typing import Any

import xarray as xr

from pdeid.plots.panels import Curves, each_field, limits, overlaid, place_of
from pdeid.ui.player import MAX_BYTES, movie, still

Packed = dict[str, Any]


@dataclass(frozen=True)
class Screen:
    """`depth` is where a volume is cut, as a share of z. The `count` pictures share the bytes of three."""

    depth: float = 0.5
    count: int = 1

    def picture(self, u: xr.DataArray, title: str, scale: Any = None, diverging: bool = False) -> Packed:
        u = self.cut(u.squeeze("t", drop=True) if u.sizes.get("t") == 1 else u)
        if u.ndim == 1:
            return still(Curves(title, {"": u.compute()}, {}))
        axes = [axis for axis in "xyzt" if axis in u.dims][:2]
        if "t" in axes:  # Time runs down a kymograph.
            u = u.assign_coords(t=u["t"].assign_attrs(positive="down"))
        return movie(u, title, scale, diverging, axes, 3 * MAX_BYTES // max(self.count, 3))

    def cut(self, u: Any) -> Any:
        return u.isel(z=round(self.depth * (u.sizes["z"] - 1))) if set("xyz") <= set(u.dims) else u

    def where(self, u: xr.DataArray | xr.Dataset) -> str:
        return f" The slice is at {place_of(self.cut(u)['z'])}." if "z" in u.dims else ""


def in_parts(u: xr.Dataset) -> xr.Dataset:
    """With each complex field as its real and imaginary parts, by the names that an equation has for them."""
    parts: dict[str, xr.DataArray] = {}
    for name, one in u.items():
        parts |= (
            {f"{name}_re": one.real, f"{name}_im": one.imag} if one.dtype.kind == "c" else {str(name): one}
        )
    return xr.Dataset(parts, attrs=u.attrs)


def previews(u: xr.Dataset) -> list[Packed]:
    """A volume is cut through its middle along each axis."""
    u, cuts = in_parts(u), "zyx" if "z" in u.dims else " "
    screen, pictures = Screen(count=len(u) * len(cuts)), list[Packed]()
    for name, one in u.items():
        for axis in cuts:
            cut = one.isel({axis: one.sizes[axis] // 2}) if axis in one.dims else one
            where = f"{axis} = {int(cut[axis])}" if axis in one.dims else ""
            title = ", ".join(filter(None, [str(name) * (len(u) > 1), where]))
            pictures.append(screen.picture(cut, title, pictures[-1]["limits"] if axis in "yx" else None))
    return pictures


def data(u: xr.Dataset, depth: float) -> list[Packed]:
    u = in_parts(u)
    screen = Screen(depth, len(u))
    return [
        screen.picture(one, _titled(name, "Data, as examined", u))
        for name, one in u.items()
        if "x" in one.dims
    ]


def replay(replayed: xr.Dataset, depth: float) -> list[Packed]:
    """For each field its data, replay and difference. A lone line's profiles are laid over each other too."""
    each, pictures = each_field(replayed), []
    screen = Screen(depth, 3 * len(each))
    for own, one in each:
        shown = screen.picture(one["data"], f"{own}Data")
        pictures += [shown, screen.picture(one["replay"], f"{own}Replay", shown["limits"])]
        pictures.append(screen.picture(one["difference"], f"{own}Difference", diverging=True))
    if len(each) > 1 or "y" in replayed.dims:
        return pictures
    both = still(replace(overlaid("", replayed), title="Data and replay"))
    return [*pictures, both] if "levels" in pictures[0] else [both, pictures[-1]]


def residual(left: xr.DataArray, depth: float) -> list[Packed]:
    """Where each equation misfits, and when."""
    each = [(own, one["u"]) for own, one in each_field(left.to_dataset(name="u"))]
    pictures = [Screen(depth, len(each)).picture(one, f"{own}Residual", diverging=True) for own, one in each]
    if left.sizes.get("t", 1) == 1:
        return pictures
    courses = {own.rstrip(": "): (one**2).mean(set(one.dims) - {"t"}) ** 0.5 for own, one in each}
    return [*pictures, still(Curves("Root mean square", courses, {}))]


def forecast(u: xr.Dataset, ahead: xr.Dataset, depth: float) -> list[Packed]:
    """For each field, the data's last frame beside what follows it, on one scale. A line keeps its past."""
    u, screen, pictures = in_parts(u), Screen(depth, len(ahead)), []
    for name, future in ahead.items():
        on_a_line = "y" not in u.dims
        past, title = (u[name], "Data") if on_a_line else (u[name].isel(t=-1, drop=True), "Last frame")
        lows, highs = zip(*(limits(screen.cut(one)) for one in (past, future)), strict=True)
        scale = min(lows), max(highs)
        pictures.append(screen.picture(past, _titled(name, title, ahead), scale))
        pictures.append(screen.picture(future, _titled(name, "Forecast", ahead), scale))
    return pictures


def _titled(name: object, title: str, u: xr.Dataset) -> str:
    return f"{name}: {title}" if len(u) > 1 else title
