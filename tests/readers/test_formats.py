"""One field in every format."""

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid.readers import limits
from testbed.saving import BX, BY, LOSSLESS, LOSSY, C


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_formats_give_the_field_back(name, u, saved):
    path, options = saved(name)
    xr.testing.assert_equal(pdeid.load(path, **options), u)


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_formats_come_back_in_linear_light(name, u, saved):
    path, options = saved(name)
    loaded = pdeid.load(path, **options)
    xr.testing.assert_allclose(loaded, u / 65535, atol=0.04)
    assert float(abs(loaded - u / 65535).mean()) < 0.003
    assert "sRGB to linear light" in loaded.attrs["assumptions"]
    assert loaded.y.attrs["positive"] == "down"


@pytest.fixture(scope="module")
def verdict(u):
    return pdeid.identify(u)


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_every_format_gives_the_verdict(name, saved, verdict):
    path, options = saved(name)
    found = pdeid.identify(pdeid.load(path, **options))
    assert found.equation == 2
    assert found.coefficients == pytest.approx({"e": 0, "d": 1, "c": C, "bx": BX, "by": BY}, rel=0.03)
    if name in LOSSLESS:
        assert found.coefficients == pytest.approx(verdict.coefficients, rel=1e-5)


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_crops_are_indices_into_the_whole_file(name, saved):
    path, options = saved(name)
    cropped = pdeid.load(path, frames="3:20:2", region="5:30,:-4", **options)
    whole = pdeid.load(path, **options)
    xr.testing.assert_equal(cropped, whole.isel(t=slice(3, 20, 2), x=slice(5, 30), y=slice(-4)))


@pytest.mark.parametrize(
    "name",
    ["u.nc", "u.zarr", "u.h5", "u.npy", "v73.mat", "imagej.tif", "u.ome.tif", "plain.tif", "pngs", "tiffs"],
)
def test_large_stacks_stay_on_disk_in_their_own_type(name, u, saved, monkeypatch):
    monkeypatch.setattr(limits, "EAGER_BYTES", 5000)
    monkeypatch.setattr(limits, "PIECE_BYTES", 9000)
    path, options = saved(name)
    loaded = pdeid.load(path, frames=(1, None), region=(2, 38, 1, 30), **options)
    assert loaded.chunks or not loaded.values.flags.writeable
    assert loaded.dtype == np.uint16
    xr.testing.assert_equal(loaded.compute(), u[1:, 1:30, 2:38])


@pytest.mark.parametrize("name", ["u.nc", "imagej.tif", "u.mp4", "comsol.txt", "u.h5"])
def test_what_is_loaded_survives_netcdf(name, saved, tmp_path):
    loaded = pdeid.load(saved(name)[0])
    loaded.to_netcdf(tmp_path / "again.nc")
    again = pdeid.load(tmp_path / "again.nc")
    xr.testing.assert_equal(again, loaded)
    assert [again[dim].attrs for dim in "tyx"] == [loaded[dim].attrs for dim in "tyx"]


def test_what_stays_on_disk_can_be_sent_to_a_cluster(u, saved, monkeypatch):
    from distributed import Client

    monkeypatch.setattr(limits, "EAGER_BYTES", 5000)
    monkeypatch.setattr(limits, "PIECE_BYTES", 30_000)
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
        for name in ("u.ome.tif", "u.h5", "v73.mat", "u.nc", "u.zarr.zip", "pngs", "tiffs"):
            path, options = saved(name)
            loaded = pdeid.load(path, region="2:,:", **options)
            assert loaded.chunks
            xr.testing.assert_equal(loaded.compute(), u[..., 2:])
