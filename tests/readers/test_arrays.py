"""Finding the field and its axes among named arrays, and asking where nothing says."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
import zarr

from pdeid import InputError, load
from testbed.saving import coordinates, field, long_table, mat73


@pytest.fixture
def npz(tmp_path):
    def write(**arrays):
        np.savez(tmp_path / "a.npz", **arrays)
        return tmp_path / "a.npz"

    return write


def test_a_bare_array_shows_its_shape_and_asks(saved):
    with pytest.raises(InputError, match=r"u\.npy: .* 24 × 32 × 40 .* dims=.t,y,x."):
        load(saved("u.npy")[0])


def test_without_spacings_the_result_is_in_pixels_and_frames(saved):
    u = load(saved("u.npy")[0], dims=("t", "y", "x"), length_unit="mm")
    assert (u.x.units, u.t.units, u.x[1], u.t[1]) == ("px", "frame", 1, 1)
    assert u.assumptions == "No dx given: lengths are in pixels, not mm.\nNo dt given: times are in frames."


@pytest.mark.parametrize("order", ["txy", "yxt", "xty"])
def test_lengths_settle_any_order(order, u, npz):
    xr.testing.assert_equal(load(npz(conc=u.transpose(*order), X=u.x, Y=u.y, time=u.t.values[:, None])), u)


def test_equal_lengths_settle_nothing_but_a_mesh_grid_does(npz):
    u = field(ny=32, nx=32)
    with pytest.raises(InputError, match="dims="):
        load(npz(u=u, **coordinates(u)))
    xr.testing.assert_equal(load(npz(u=u, **coordinates(u)), dims="tyx"), u)
    for indexing, order in (("xy", "yxt"), ("ij", "xyt")):
        x, y = np.meshgrid(u.x, u.y, indexing=indexing)
        xr.testing.assert_equal(load(npz(u=u.transpose(*order), X=x, Y=y, t=u.t)), u)


def test_dims_that_contradict_the_file_are_refused(u, npz, saved):
    with pytest.raises(InputError, match="y has 32 values, but the axis taken as y has 24"):
        load(npz(u=u, **coordinates(u)), dims="y,x,t")
    with pytest.raises(InputError, match="the file calls it x"):
        load(saved("u.nc")[0], dims="t,y,x")
    with pytest.raises(InputError, match="names 2 axes, but the array is 24 × 32 × 40"):
        load(saved("u.npy")[0], dims="y,x")


def test_several_fields_are_listed(u, npz):
    path = npz(u=u, T=2.0 * u, mask=u[0] > 0, **coordinates(u))
    with pytest.raises(InputError, match=r"any of u \(24 × 32 × 40\), T \(24 × 32 × 40\): .* var="):
        load(path)
    with pytest.raises(InputError, match=r"no field called 'v'.* u .* T "):
        load(path, var="v")
    xr.testing.assert_equal(load(path, var="T"), 2.0 * u)


def test_spacings_beside_the_array_are_used(u, npz, tmp_path):
    xr.testing.assert_equal(load(npz(u=u, dx=0.5, dt=0.25), dims="t,y,x"), u)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs["dt"] = 0.25
        file.create_dataset("frames", data=u).attrs.update(dx_mm=0.5, dy_mm=2)
    loaded = load(tmp_path / "a.h5", dims="t,y,x")
    assert (loaded.t[1], loaded.x[1], loaded.y[1], loaded.x.units) == (0.25, 0.5, 2, "mm")


def test_the_users_spacing_wins_and_keeps_direction_and_gaps(u, tmp_path):
    u.isel(y=slice(None, None, -1), t=[0, 1, 2, 4, 5]).to_netcdf(tmp_path / "a.nc")
    loaded = load(tmp_path / "a.nc", dt=2, dx=3)
    assert loaded.t.values.tolist() == [0, 2, 4, 8, 10]
    assert loaded.y[1] - loaded.y[0] == -3
    assert "replaces the file's own spacing of 0.25" in loaded.assumptions


def test_units_are_converted_not_relabelled(u, tmp_path):
    x, y = u.x.assign_attrs(units="millimetres"), (u.y / 10).assign_attrs(units="cm")
    u.assign_coords(x=x.variable, y=y.variable).to_netcdf(tmp_path / "a.nc")
    assert load(tmp_path / "a.nc").y.values == pytest.approx(u.y.values)
    assert load(tmp_path / "a.nc", length_unit="um").x.values == pytest.approx(1000 * u.x.values)
    with pytest.raises(InputError, match="cannot be turned into cubit"):
        load(tmp_path / "a.nc", length_unit="cubit")


@pytest.mark.parametrize("start", [pd.Timestamp("2024-03-01 12:00"), pd.Timedelta(0)])
def test_dates_and_durations_come_out_in_seconds(start, u, tmp_path):
    u.assign_coords(t=start + pd.to_timedelta(u.t.values, "h")).rename(
        t="when" if start else "time"
    ).to_netcdf(tmp_path / "a.nc")
    loaded = load(tmp_path / "a.nc")
    assert (loaded.t.units, loaded.t.values.tolist()) == ("s", (3600 * u.t.values).tolist())


def test_packed_netcdf_with_a_level_and_bounds(u, tmp_path):
    holed = u.where(u.x > 1).expand_dims(depth=[5.0], axis=1)
    dataset = holed.to_dataset().assign(t_bnds=(("t", "nv"), np.zeros((24, 2))))
    packing = {"u": {"dtype": "int32", "scale_factor": 0.5, "add_offset": 9, "_FillValue": -9}}
    for name in ("a.nc", "a.h5"):
        dataset.to_netcdf(tmp_path / name, encoding=packing, engine="netcdf4")
        xr.testing.assert_equal(load(tmp_path / name), u.where(u.x > 1))


def test_depth_is_not_taken_for_time_but_a_vertical_plane_is_a_plane(u, tmp_path):
    u.rename(t="z").to_netcdf(tmp_path / "volume.nc")
    xr.testing.assert_equal(load(tmp_path / "volume.nc"), u.rename(t="z"))
    u.rename(y="z").to_netcdf(tmp_path / "plane.nc")
    xr.testing.assert_equal(load(tmp_path / "plane.nc"), u)


def test_vectors_called_z_or_holding_dates(u, npz):
    dates = np.datetime64("2024-01-01") + (1000 * u.t.values).astype("timedelta64[ms]")
    xr.testing.assert_equal(load(npz(u=u, x=u.x, z=u.y, time=dates)), u)


def test_netcdf_with_groups_text_and_an_open_time_axis(u, tmp_path):
    dataset = u.to_dataset().assign(note="run 7", label=("t", list("ab" * 12)))
    dataset.to_netcdf(
        tmp_path / "a.nc", engine="netcdf4", group="run", unlimited_dims="t", encoding={"u": {"zlib": True}}
    )
    dataset[["u"]].astype(float).to_netcdf(tmp_path / "b.nc", engine="netcdf4", format="NETCDF3_64BIT_DATA")
    for name in ("a.nc", "b.nc"):
        xr.testing.assert_equal(load(tmp_path / name), u)


def test_a_number_in_dims_keeps_one_index(u, tmp_path):
    np.save(tmp_path / "a.npy", np.stack([0 * u, u], axis=-1)[None])
    assert np.array_equal(load(tmp_path / "a.npy", dims="t,y,x,1"), u)


def test_a_movie_of_a_line(u, npz):
    line = u[:, 20].drop_vars("y")
    xr.testing.assert_equal(load(npz(usol=line.T, x=u.x, tt=u.t)), line)


@pytest.mark.parametrize("new", [False, True])
def test_matlab_structs_in_matlabs_order(new, u, tmp_path):
    values = {"c": u.transpose("y", "x", "t").values, "dx": 0.5, "dt": 0.25}
    if new:
        mat73(tmp_path / "a.mat", **{f"run/{name}": value for name, value in values.items()})
    else:
        scipy.io.savemat(
            tmp_path / "a.mat", {"run": values | {"who": "me"}, "cells": np.array([1, "a"], object)}
        )
    xr.testing.assert_equal(load(tmp_path / "a.mat", var="run.c", dims="y,x,t"), u)


def test_hdf5_dimension_scales(tmp_path):
    u = field(nt=20, ny=20, nx=20)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        task = file.create_dataset("tasks/u", data=u.transpose("t", "x", "y"))
        for dim, name, label in zip(task.dims, ("sim_time", "x", "y"), "txy", strict=True):
            file[f"scales/{name}"] = u[label].values
            file[f"scales/{name}"].make_scale()
            dim.attach_scale(file[f"scales/{name}"])
    xr.testing.assert_equal(load(tmp_path / "a.h5"), u)


def test_one_dataset_per_frame(u, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(x=u.x.values, y=u.y.values)
        for number, frame in enumerate(u):
            file.create_dataset(f"step{number}/u", data=frame).attrs["time"] = float(frame.t)
    xr.testing.assert_equal(load(tmp_path / "a.h5"), u)


def test_py_pde_storage(tmp_path):
    import pde

    grid = pde.CartesianGrid([(1, 3), (0, 4)], [8, 8])
    storage = pde.FileStorage(tmp_path / "a.h5")
    x, y = np.moveaxis(grid.cell_coords, -1, 0)
    storage.start_writing(pde.ScalarField(grid))
    for t in (0, 0.5, 2):
        storage.append(pde.ScalarField(grid, x + 10 * y + 100 * t), t)
    storage.end_writing()
    u = load(tmp_path / "a.h5")
    assert u.t.values.tolist() == [0, 0.5, 2]
    assert np.allclose(u - (u.x + 10 * u.y + 100 * u.t), 0)


def test_a_plain_zarr_array(u, tmp_path):
    zarr.save_array(tmp_path / "a.zarr", u.values)
    assert np.array_equal(load(tmp_path / "a.zarr", dims="t,y,x"), u)


def test_arrays_of_points(u, npz, tmp_path):
    rows = long_table(u)
    np.save(tmp_path / "rows.npy", rows.values)
    xr.testing.assert_equal(load(tmp_path / "rows.npy"), u)
    xr.testing.assert_equal(load(npz(**rows.to_dict("series"))), u)
    nodes = rows[rows.t == 0][["x", "y"]].values
    xr.testing.assert_equal(load(npz(X_star=nodes, t=u.t, p_star=u.values.reshape(24, -1).T)), u)


def test_a_folder_of_arrays(u, tmp_path):
    for frame in u:
        np.save(tmp_path / f"u_t{float(frame.t):g}.npy", frame)
    assert np.array_equal(load(tmp_path, dims="t,y,x"), u)
