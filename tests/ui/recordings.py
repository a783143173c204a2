"""Fields of each kind in closed form, written as the files that a user would drop."""

import numpy as np
import xarray as xr


def along(name, stop, count, start=0.0):
    points = np.linspace(start, stop, count)
    return xr.DataArray(points, {name: (name, points, {"units": "s" if name == "t" else "mm"})})


def drops(c, places, t, **axes):
    """The sum of heat kernels of different ages, with 1% noise."""
    u = 0
    for age, place in enumerate(places, 1):
        squared = sum((axis - at) ** 2 for axis, at in zip(axes.values(), place, strict=True))
        u = u + np.exp(-squared / (4 * c * (t + age))) / (t + age) ** (len(axes) / 2)
    return (u + 0.01 * float(u.std()) * np.random.default_rng(0).normal(size=u.shape)).rename("u")


def volume(folder):
    """c = 1."""
    axes = {name: along(name, 14, 20) for name in "xyz"}
    return saved(drops(1, [(5, 6, 5), (9, 8, 9)], along("t", 2, 12), **axes), folder / "volume.nc")


def repeats(folder):
    """c = 0.5, from other starts and on other grids."""
    starts = {"left": [(6,), (11,)], "right": [(14,), (9,)]}
    return [
        saved(drops(0.5, places, along("t", 4, 30 + 5 * k), x=along("x", 20, 60 + k)), folder / f"{name}.nc")
        for k, (name, places) in enumerate(starts.items())
    ]


def channels(folder):
    """A free protein spreads with c = 0.5, and binds for good at a rate of 0.2."""
    t, x = along("t", 4, 80), along("x", 20, 60)
    free = drops(0.5, [(6,), (12,)], t, x=x) * np.exp(-0.2 * t)
    return saved(
        xr.Dataset({"bound": 0.2 * free.cumulative_integrate("t"), "free": free}), folder / "both.nc"
    )


def packet(folder):
    """A free particle: u_t = 0.5i·u_xx."""
    t, x = along("t", 3, 50), along("x", 12, 120, start=-12)
    psi = np.exp(-(x**2) / (2 * (1 + 1j * t))) / np.sqrt(1 + 1j * t)
    np.savez(folder / "packet.npz", u=psi.transpose("t", "x").values, t=t.values, x=x.values)
    return folder / "packet.npz"


def profile(folder):
    """One steady snapshot on a line: u_xx = u/4."""
    x = along("x", 6, 80)
    return saved((np.exp(-x / 2) + 0.1 * np.exp(x / 2)).rename("u"), folder / "profile.nc")


def saved(u, path):
    u.to_netcdf(path, engine="scipy")
    return path
