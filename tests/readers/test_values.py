"""What marks a missing value, and what a picture's tags say, is applied."""

import struct
from fractions import Fraction

import av
import h5py
import imagecodecs
import netCDF4
import numpy as np
import pytest
import tifffile
import xarray as xr
import zarr
from matplotlib import colormaps
from PIL import Image, ImageOps, PngImagePlugin

from pdeid import InputError, load
from pdeid.readers import limits
from testbed.saving import coordinates, field, long_table, srgb, video

pytestmark = pytest.mark.usefixtures("here")
U = field(nt=8, ny=12, nx=14, dx=1.5) // 4
HOLE = ((U.x > 12) & (U.y < 4) & (U.t >= 0)).transpose(*U.dims).values
HOLED = U.where(~HOLE)
LIGHT = field(nt=6, ny=32, nx=48).values / 65535


@pytest.fixture(params=["in memory", "on disk"])
def either_size(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr(limits, "EAGER_BYTES", 500)


def netcdf(dtype, format="NETCDF4", **options):
    file = netCDF4.Dataset("u.nc", "w", format=format)
    for dim, values in coordinates(U).items():
        file.createVariable(dim, "f8", [file.createDimension(dim, len(values))])[:] = values
    return file, file.createVariable("u", dtype, U.dims, **options)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "i4", "u2"])
def test_netcdfs_default_fill(dtype, either_size):
    file, u = netcdf(dtype, "NETCDF4" if dtype in ("f4", "u2") else "NETCDF3_CLASSIC")
    with file:
        u[:] = np.ma.array(U, mask=HOLE)
    xr.testing.assert_equal(load("u.nc"), HOLED)


MARKED = {
    "fill": (-5, {"_FillValue": np.int16(-5)}),
    "missing values": (-5, {"missing_value": np.int16([-7, -5])}),
    "valid range": (30000, {"valid_range": np.int16([0, 20000])}),
    "valid minimum": (-5, {"valid_min": np.int16(0)}),
    "unpacked maximum": (30000, {"valid_max": 10500.0}),
    "another spelling": (7, {"NoData": 7}),
}


@pytest.mark.parametrize("way", MARKED)
@pytest.mark.parametrize("name", ["u.nc", "u.h5", "u.zarr"])
def test_cfs_conventions_in_any_container(way, name):
    mark, attrs = MARKED[way]
    packed, attrs = np.where(HOLE, mark, U).astype("i2"), attrs | {"scale_factor": 0.5, "add_offset": 3.0}
    if name == "u.nc":
        file, u = netcdf("i2", fill_value=attrs.pop("_FillValue", None))
        with file:
            u[:] = packed
            u.setncatts(attrs)
    elif name == "u.h5":
        with h5py.File(name, "w") as file:
            file.update(coordinates(U), u=packed)
            file["u"].attrs.update(attrs)
    else:
        zarr.save_group(name, u=packed, **coordinates(U))
        zarr.open_array(f"{name}/u").attrs.update({key: np.array(v).tolist() for key, v in attrs.items()})
    xr.testing.assert_equal(load(name), HOLED / 2 + 3)


@pytest.mark.parametrize("marker", [-9999, -999, -999.9, 99999, 1e20, -1e30, 9.9e37, -32768, 65535, np.inf])
@pytest.mark.parametrize("name", ["u.npy", "u.csv"])
def test_markers_that_nothing_declares(marker, name, either_size):
    marked = HOLED.fillna(marker).astype("f4")
    np.save(name, marked) if name == "u.npy" else long_table(marked).to_csv(name, index=False)
    u = load(name, dims="t,y,x", dx=1.5, dt=0.25)
    xr.testing.assert_equal(u, HOLED)
    assert "missing" in u.assumptions


def test_a_value_that_only_looks_like_a_marker_stays():
    for values in (np.linspace(-999, 0, 168), np.linspace(0, 9999, 168), 1e20 * np.geomspace(1e-9, 1, 168)):
        assert load(values.reshape(12, 14), dims="y,x").notnull().all()


def test_chunks_that_were_never_written(either_size):
    with h5py.File("u.h5", "w") as file:
        file.update(coordinates(U))
        u = file.create_dataset("u", U.shape, "u2", chunks=(1, 6, 7))
        u[:6, 6:], u[:6, :6, :7] = U[:6, 6:], U[:6, :6, :7]
    xr.testing.assert_equal(load("u.h5"), U[:6].where((U.y >= 9) | (U.x < 10)))


@pytest.mark.parametrize("name", ["u.h5", "filled.h5", "u.nc", "u.npz", "u.zarr"])
def test_a_run_that_stopped_early(name, either_size):
    padded = {
        "u": U.where(U.t < 1.2, 0).values,
        "x": U.x.values,
        "y": U.y.values,
        "t": U.t.where(U.t < 1.2, 0).values,
    }
    if name == "u.nc":
        file, u = netcdf("f4")
        with file:
            u[:5], file["t"][5:] = U[:5], np.ma.masked
    elif name.endswith("h5"):
        with h5py.File(name, "w") as file:
            file.create_dataset("u", U.shape, "f4", fillvalue=-1 if name == "filled.h5" else None)[:5] = U[:5]
            file.update({dim: padded[dim] for dim in "txy"})
    else:
        (np.savez if name == "u.npz" else zarr.save_group)(name, **padded)
    xr.testing.assert_equal(load(name), U[:5])


def test_a_blank_frame_is_missing_unless_it_is_the_start():
    u = load(U.where((U.t != 0) & (U.t != 1), 0))
    assert (u[0] == 0).all() and u[4].isnull().all() and u.isnull().sum() == u[4].size


def test_a_small_column_beside_large_ones_is_a_field():
    long_table(U).eval("t = t + 1.7e9\ndye = u * 1e-12").to_csv("u.csv", index=False)
    with pytest.raises(InputError, match="any of u, dye"):
        load("u.csv")


def _bt709(light):
    return np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)


@pytest.mark.parametrize(
    ("code", "encode"),
    [
        (1, _bt709),
        (6, _bt709),
        (4, lambda v: v ** (1 / 2.2)),
        (8, lambda v: v),
        (13, lambda v: srgb(v) / 255),
    ],
)
def test_a_videos_transfer_curve(code, encode):
    video("u.mp4", np.rint(255 * encode(LIGHT)).astype("u1"), tags={"color_trc": code}, crf="0")
    assert np.allclose(load("u.mp4") / (255 if code == 8 else 1), LIGHT, atol=0.012)


@pytest.mark.parametrize(("full", "black", "white"), [(1, 16, 235), (2, 0, 255)])
def test_a_videos_range(full, black, white):
    with av.open("u.mp4", "w") as file:
        stream = file.add_stream("libx264", rate=25, options={"crf": "0"})
        stream.codec_context.height, stream.codec_context.width = LIGHT.shape[1:]
        stream.codec_context.color_range, stream.codec_context.color_trc = full, 8
        for luma in np.rint(black + (white - black) * LIGHT).astype("u1"):
            frame = av.VideoFrame.from_ndarray(
                np.vstack([luma, np.full_like(luma[::2], 128)]), format="yuv420p"
            )
            frame.color_range = full
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    assert np.allclose(load("u.mp4") / 255, LIGHT, atol=0.012)


def test_hdr_video_is_asked_about():
    video("u.mp4", srgb(LIGHT), tags={"color_trc": 18})
    with pytest.raises(InputError, match=r"HDR.*gamma="):
        load("u.mp4")


@pytest.mark.parametrize(
    ("chunk", "data", "encode"),
    [
        (b"sRGB", b"\0", lambda v: 1.055 * v ** (1 / 2.4) - 0.055),
        (b"gAMA", struct.pack(">I", 55556), lambda v: v ** (1 / 1.8)),
        (b"gAMA", struct.pack(">I", 100000), lambda v: v),
        (b"cICP", bytes([1, 1, 0, 1]), _bt709),
    ],
)
def test_a_pngs_transfer_curve(chunk, data, encode):
    tags = PngImagePlugin.PngInfo()
    tags.add(chunk, data)
    Image.fromarray(np.rint(65535 * encode(LIGHT[0])).astype("u2")).save("u.png", pnginfo=tags)
    u = load("u.png")
    assert np.allclose(u / u.max(), LIGHT[0] / LIGHT[0].max(), atol=2e-4)


@pytest.mark.parametrize("name", ["u.png", "u.jpg", "u.tif"])
def test_a_colour_profile(name):
    picture = Image.fromarray(np.rint(255 * LIGHT[0] ** (1 / 1.8)).astype("u1"))
    picture.save(
        name,
        icc_profile=imagecodecs.cms_profile("gray", gamma=1.8),
        **{"quality": 100} if "j" in name else {},
    )
    assert np.allclose(load(name), LIGHT[0], atol=0.012)


@pytest.mark.parametrize(
    ("stated", "value"),
    [
        ({"cf": 0, "c0": -32768, "c1": 1}, lambda v: v - 32768),
        ({"cf": 1, "c0": 1, "c1": 2, "c2": 1e-3}, lambda v: 1 + 2 * v + 1e-3 * v**2),
        ({"cf": 4, "c0": 0.02, "c1": 1e-4}, lambda v: 0.02 * np.exp(1e-4 * v)),
        ({"cf": 5, "c0": 3, "c1": 0.5}, lambda v: 3 * v**0.5),
    ],
)
def test_imagejs_calibration_of_values(stated, value):
    tifffile.imwrite("u.tif", U.values, imagej=True, metadata={"axes": "TYX", "vunit": "mM"} | stated)
    u = load("u.tif")
    assert np.allclose(u, value(U.values.astype(float)), rtol=1e-6) and u.units == "mM"


def test_tiffs_that_cannot_be_turned_into_values_are_refused():
    tifffile.imwrite("u.tif", U.values, imagej=True, metadata={"axes": "TYX", "cf": 22})
    tifffile.imwrite("cmyk.tif", np.zeros((8, 8, 4), "u1"), photometric="separated")
    for name, message in (("u.tif", "calibration function 22"), ("cmyk.tif", "SEPARATED")):
        with pytest.raises(InputError, match=message):
            load(name)


def test_white_as_zero_transparency_and_gdals_mark():
    tifffile.imwrite("white.tif", 65535 - U.values, photometric="miniswhite")
    assert np.array_equal(load("white.tif"), U)
    tifffile.imwrite("gdal.tif", HOLED.fillna(7).values.astype("u2"), extratags=[(42113, "s", 0, "7", True)])
    assert np.array_equal(load("gdal.tif"), HOLED, equal_nan=True)
    grey = (U.values[0] // 64).astype("u1")
    Image.fromarray(np.dstack([grey, grey, grey, 255 * ~HOLE[0]]).astype("u1")).save("u.png")
    assert np.allclose(load("u.png"), np.where(HOLE[0], np.nan, grey), equal_nan=True)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["u.tif", "packed.tif", "u.png"])
def test_orientation_and_pixel_shape(orientation, name):
    picture = Image.fromarray(U.values[0])
    picture.getexif()[274] = orientation
    if name == "u.png":
        picture.save(name, exif=picture.getexif(), dpi=(200, 100))
    else:
        packing = {"compression": "zlib"} if name == "packed.tif" else {}
        tifffile.imwrite(
            name, U.values[0], extratags=[(274, "H", 1, orientation, False)], resolution=(200, 100), **packing
        )
    u = load(name, dx=3)
    assert np.array_equal(u, ImageOps.exif_transpose(picture))
    assert (u.x[1], u.y[1]) == (3, pytest.approx(6 if orientation < 5 else 1.5))
    assert load(name, dx=3, dy=4).y[1] == pytest.approx(4)


def test_a_videos_pixel_shape_and_mirror():
    with av.open("u.mp4", "w") as file:
        stream = file.add_stream("libx264", rate=25, options={"crf": "0"})
        stream.codec_context.height, stream.codec_context.width = LIGHT.shape[1:]
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        stream.set_display_rotation(0, hflip=True)
        for picture in srgb(LIGHT):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
        file.mux(stream.encode())
    u = load("u.mp4", dx=4)
    assert np.allclose(u, LIGHT[..., ::-1], atol=0.015) and u.y[1] == 3


def test_angstroms():
    stated = {
        "axes": "TYX",
        "PhysicalSizeX": 5,
        "PhysicalSizeXUnit": "Å",
        "PhysicalSizeY": 1,
        "PhysicalSizeYUnit": "nm",
    }
    tifffile.imwrite("u.ome.tif", U.values, metadata=stated)
    u = load("u.ome.tif", length_unit="nm")
    assert (u.x[1], u.y[1]) == (0.5, 1)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        *(
            (name, 0, 1)
            for name in ("Blues", "Greens_r", "Reds", "Purples", "Oranges", "cividis", "copper", "bone")
        ),
        *((name, 0.5, 1) for name in ("coolwarm", "RdBu", "bwr", "seismic", "viridis")),
        ("viridis", 0, 0.4),
    ],
)
@pytest.mark.parametrize("file", ["u.mp4", "u.png"])
def test_a_map_of_one_hue_or_one_side_is_refused(name, low, high, file):
    values = field(nt=4, ny=96, nx=120, dt=1, dx=1 / 6).values
    frames = colormaps[name](low + (high - low) * values / values.max(), bytes=True)[..., :3]
    video(file, frames) if file == "u.mp4" else Image.fromarray(frames[0]).save(file)
    with pytest.raises(InputError, match="false colour"):
        load(file)
