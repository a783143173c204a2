"""An axis is time or space because the file says so, or the user does."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr

from pdeid import InputError, load
from testbed.saving import coordinates, field, long_table

pytestmark = pytest.mark.usefixtures("here")
U = field(nt=8, ny=12, nx=14, dx=1.5).astype(float)
KM = 111.195


def named(dims, units=(None,) * 3, values=None):
    values = values or [U[dim].values for dim in "tyx"]
    coords = {d: (d, v, {"units": n} if n else {}) for d, v, n in zip(dims, values, units, strict=True)}
    return xr.DataArray(U.values, coords, dims, name="u")


def as_netcdf(data, **options):
    data.to_netcdf("u.nc")
    return load("u.nc", **options)


def as_table(data, **options):
    data.to_dataframe().to_csv("u.csv")
    return load("u.csv", **options)


@pytest.mark.parametrize("read", [as_netcdf, as_table, load])
@pytest.mark.parametrize(("latitude", "start"), [(60, 10), (-45, -0.1), (0, 179.9)])
@pytest.mark.parametrize(
    "wrap", [lambda lon: lon % 360, lambda lon: (lon + 180) % 360 - 180], ids=["360", "180"]
)
@pytest.mark.parametrize("sort", [False, True])
def test_degrees_become_lengths(read, latitude, start, wrap, sort):
    lat = latitude + (U.y - U.y.mean()).values / KM
    lon = wrap(start + U.x.values / KM / np.cos(np.radians(latitude)))
    data = named(("time", "lat", "lon"), values=[U.t.values, lat, lon])
    u = read(data.sortby("lon") if sort else data, length_unit="m")
    assert np.array_equal(u, U) and u.x.units == u.y.units == "m"
    assert np.allclose(np.diff(u.x), 1500, rtol=1e-5) and np.allclose(np.diff(u.y), 1500, rtol=1e-5)


def test_a_region_too_large_to_be_flat_is_refused_until_it_is_cropped():
    lat, lon = np.linspace(30, 52, 12), np.arange(14.0)
    data = named(("time", "j", "i"), (None, "degrees_N", "degree_east"), [U.t.values, lat, lon])
    with pytest.raises(InputError, match=r"too far to be flat.*region="):
        as_netcdf(data)
    assert float(load("u.nc", region=":,0:3").x[1]) == pytest.approx(KM * np.cos(np.radians(32)), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "unit"),
    [("wavelength", "nm"), ("frequency", "Hz"), ("band", None), ("n", None), ("angle", "deg")],
)
def test_an_unknown_axis_is_asked_about(name, unit):
    with pytest.raises(InputError, match=rf"\({name}, y, x\).*dims="):
        as_netcdf(named((name, "y", "x"), (unit, "m", "m")))
    assert load("u.nc", dims="3,y,x").dims == ("y", "x")


def test_a_length_is_no_time_even_if_the_user_says_so():
    data = named(("wavelength", "y", "x"), ("nm", "m", "m"))
    with pytest.raises(InputError, match="taken as t is in nm, a unit of length"):
        as_netcdf(data, dims="t,y,x")
    with pytest.raises(InputError, match="dims="):
        load("u.nc", dt=1)
    with pytest.raises(InputError, match="taken as x is in s, a unit of time"):
        as_netcdf(named(U.dims, ("s", "s", "s")))


def test_a_third_axis_is_time_only_if_something_says_so():
    np.savez("u.npz", u=U, x=U.x, y=U.y)
    with pytest.raises(InputError, match='dims="t,y,x"'):
        load("u.npz")
    xr.testing.assert_equal(load("u.npz", dt=0.25), U)


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("dims", [("frame", "row", "col"), ("n", "j", "i"), ("t", "y", "x")])
def test_real_coordinates_beat_counters(dims, counted):
    labels = {"elapsed": "ms", "y_pos": "mm", "x_pos": "mm"}
    real = {
        n: (d, U[own].values, {"units": labels[n]}) for n, d, own in zip(labels, dims, "tyx", strict=True)
    }
    counters = {dim: np.arange(size) for dim, size in zip(dims, U.shape, strict=True) if counted}
    u = as_netcdf(xr.Dataset({"u": (dims, U.values)}, counters | real))
    xr.testing.assert_equal(u, U)
    assert (u.t.units, u.x.units) == ("ms", "mm")


def test_a_grid_of_degrees_beats_counters():
    lon, lat = np.meshgrid(10 + 2 * U.x / KM, 60 + (U.y - U.y.mean()) / KM)
    counted = U.assign_coords(y=np.arange(12), x=np.arange(14))
    u = as_netcdf(counted.assign_coords(lat=(("y", "x"), lat), lon=(("y", "x"), lon)))
    assert np.allclose(np.diff(u.x), 1.5, rtol=1e-5) and u.x.units == "km"


def test_a_tables_real_coordinates_beat_its_counters():
    rows = long_table(U)
    counters = {"frame": rows.t * 4, "row": rows.y / 1.5, "x (px)": rows.x / 1.5}
    pd.DataFrame(counters).join(rows.rename(columns={"x": "x (mm)"})).to_csv("u.csv", index=False)
    xr.testing.assert_equal(load("u.csv"), U)


@pytest.mark.parametrize(
    "attrs",
    [
        [{"standard_name": f"projection_{dim}_coordinate"} for dim in "yx"],
        [{"axis": dim} for dim in "YX"],
        [{"long_name": f"{dim}-coordinate"} for dim in "yx"],
    ],
)
def test_attributes_name_axes(attrs):
    data = named(("n", "nj", "ni"), ("hours", None, None))
    data.nj.attrs, data.ni.attrs = attrs
    xr.testing.assert_equal(as_netcdf(data.transpose("ni", "n", "nj")), U)


def test_an_axis_without_a_unit_has_its_neighbours():
    long_table(U).set_axis(["X (MM)", "Y", "TIME (S)", "C"], axis=1).to_csv("u.csv", index=False)
    u = load("u.csv", length_unit="m", time_unit="ms")
    assert np.allclose(u.y, U.y / 1000) and np.allclose(u.x, U.x / 1000) and np.allclose(u.t, 1000 * U.t)
    assert "taken to be in mm" in u.assumptions


@pytest.mark.parametrize("tilt", [(0.6, 0.8), (0, 1), (0.96, -0.28)])
def test_a_tilted_slice_keeps_its_lengths(tilt):
    rows = long_table(U)
    slanted = {"Points:0": rows.x, "Points:1": tilt[0] * rows.y, "Points:2": tilt[1] * rows.y}
    pd.DataFrame(slanted | {"Time": rows.t, "c": rows.u}).to_csv("u.csv", index=False, float_format="%.6g")
    xr.testing.assert_allclose(load("u.csv"), U, atol=1e-4)


def test_a_curved_surface_is_refused_unless_its_height_is_left_out():
    long_table(U).eval("z = (x * x + y * y * y) / 200").to_csv("u.csv", index=False)
    with pytest.raises(InputError, match="curved surface"):
        load("u.csv")
    xr.testing.assert_equal(load("u.csv", dims="x,y,t", var="u"), U)


def test_a_polar_grid_is_interpolated():
    radius, angle = np.meshgrid(np.linspace(1, 2, 15), np.linspace(0, 1, 21))
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    np.savez("u.npz", X=x, Y=y, t=U.t, u=np.multiply.outer(U.t.values, x * y))
    u = load("u.npz")
    assert (
        u.notnull().mean() > 0.4 and float(abs(u - u.t * u.x * u.y).max()) < 5e-3
    )  # Linear at the very rim.


def test_mesh_grids_of_a_line_in_time():
    line = U[:, 6, :8].drop_vars("y")
    x, t = np.meshgrid(line.x, line.t)
    scipy.io.savemat("u.mat", {"X": x, "T": t, "U": line.values})
    xr.testing.assert_equal(load("u.mat"), line)


@pytest.mark.parametrize("name", ["t_eval", "tout", "save_times", "time_points", "T"])
def test_real_times_beat_the_solvers_step(name):
    np.savez("u.npz", u=U, x=U.x, y=U.y, dt=0.001, dx=0.1, **{name: U.t})
    xr.testing.assert_equal(load("u.npz"), U)


@pytest.mark.parametrize(
    "beside",
    [
        {"steps": 250 * np.arange(8)},
        {"t": 250 * np.arange(8)},
        {"tau": U.t.values},
        {"save_every": 250},
        {"output_interval": 0.25},
        {"t_end": 1.75},
        {"T": 1.75},
        {"nt": 1750},
    ],
    ids=lambda beside: next(iter(beside)),
)
def test_a_step_that_the_file_belies_is_asked_about(beside):
    np.savez("u.npz", u=U, x=U.x, y=U.y, dt=0.001, **beside)
    with pytest.raises(InputError, match=rf"dt is 0.001, but .*{next(iter(beside))}.*dt="):
        load("u.npz")
    xr.testing.assert_allclose(load("u.npz", dt=0.25), U)


def test_a_step_that_the_file_bears_out_is_used():
    np.savez("u.npz", u=U, x=U.x, y=U.y, dt=0.25, nt=8, t_end=2, save_every=1, step=np.arange(8))
    xr.testing.assert_equal(load("u.npz"), U)


def test_numbered_datasets_beside_the_solvers_step():
    with h5py.File("u.h5", "w") as file:
        file.update(
            {f"step_{250 * n}/u": frame for n, frame in enumerate(U.values)}, x=U.x.values, y=U.y.values
        )
        file.attrs["dt"] = 0.001
    with pytest.raises(InputError, match="numbered in steps of 250"):
        load("u.h5")
    xr.testing.assert_equal(load("u.h5", dt=0.25), U)
    with h5py.File("u.h5", "a") as file:
        file.update({f"step_{250 * n}/time": t for n, t in enumerate(coordinates(U)["t"])})
    xr.testing.assert_equal(load("u.h5"), U)


@pytest.mark.parametrize("index", [np.arange(12.0), 1 + np.arange(12.0)])
def test_a_matrix_coordinate_that_happens_to_count(index, here):
    for number, frame in enumerate(U.values):
        pd.DataFrame(frame, index, U.x.values).to_csv(f"d{number}.csv")
    xr.testing.assert_equal(load(here, dt=0.25), U.assign_coords(y=index))
