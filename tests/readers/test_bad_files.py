"""Empty, cut-off, mislabelled, oversized and sly files each get one sentence."""

import contextlib
import datetime
import io
import json
import pickle
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib

import h5py
import netCDF4
import numpy as np
import pytest
import scipy.io
import tifffile
import zarr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from pdeid import InputError, load
from pdeid.readers.tables.numerals import number
from testbed.saving import LOSSLESS, LOSSY, comsol, field, long_table, srgb, video

FILES = [name for name in LOSSLESS | LOSSY if "." in name and not name.endswith(".zarr")]


def refusal(path, **options):
    with pytest.raises(InputError) as refused:
        load(path, **options)
    message = str(refused.value)
    assert "\n" not in message and len(message) < 400
    return message


@pytest.mark.parametrize("name", FILES)
def test_empty_and_cut_off(name, saved, tmp_path):
    path, options = saved(name)
    whole = path.read_bytes()
    # A shuffled table that is cut between two rows is just a table with holes.
    for size in [0, 9] + [int(share * len(whole)) for share in (0.55, 0.93)] * (name != "u.tsv"):
        (tmp_path / f"{size}{name}").write_bytes(whole[:size])
        assert refusal(tmp_path / f"{size}{name}", **options).startswith(f"{size}{name}: ")


def test_a_streamable_video_that_is_cut_off(u, tmp_path):
    video(tmp_path / "a.mp4", srgb(u.values / 65535), crf="1", container={"movflags": "faststart"})
    (tmp_path / "a.mp4").write_bytes((tmp_path / "a.mp4").read_bytes()[:-500])
    assert "cut off" in refusal(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    ("name", "label", "message"),
    [
        ("u.npy", "a.mat", "but is a .npy file"),
        ("u.npy", "a.csv", "but is a .npy file"),
        ("u.csv", "a.nc", "named like a NetCDF file but is not one"),
        ("u.xlsx", "a.npz", "no array of numbers"),
        ("u.npz", "a.xlsx", "not a whole, valid Excel workbook"),
        ("u.npz", "a.zip", "no Zarr store"),
        ("u.csv", "a.xls", "save it as .xlsx"),
    ],
)
def test_mislabelled(name, label, message, saved, tmp_path):
    assert message in refusal(shutil.copy(saved(name)[0], tmp_path / label))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.arange(50.0), "one list of 50 numbers"),
        (np.float64(3), "an axis of space"),
        (np.zeros((0, 8, 8)), "no values"),
        (np.full((6, 8, 8), "a"), "no array of numbers"),
        (np.zeros((5, 6, 7, 8)), "5 × 6 × 7 × 8"),
    ],
)
def test_wrong_shape_or_type(array, message, tmp_path):
    np.save(tmp_path / "a.npy", array)
    assert message in refusal(tmp_path / "a.npy")


def test_a_matlab_file_that_would_crash_scipy(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"u": np.ones((6, 8))})
    tag = struct.pack("<II", 9, 6 * 8 * 8)  # The values' type and size.
    (tmp_path / "a.mat").write_bytes((tmp_path / "a.mat").read_bytes().replace(tag, b"\xff" + tag[1:]))
    assert "not a whole, valid MATLAB file" in refusal(tmp_path / "a.mat", dims="y,x")


def test_no_file(tmp_path):
    assert refusal(tmp_path / "a.nc") == "a.nc: There is no such file."
    assert "holds no images" in refusal(tmp_path)
    assert "not a dict" in refusal({})


@pytest.mark.parametrize(
    "options",
    [
        {"dt": 0},
        {"dx": "1,5"},
        {"dy": np.nan},
        {"gamma": -1},
        {"dims": "t,x,x"},
        {"times": "0,2,1"},
        {"times": "0,1,2"},
        {"times": range(24), "dt": 1},
        {"frames": "5"},
        {"frames": "9:3"},
        {"frames": "0:25"},
        {"region": "0:10"},
        {"region": "0:30,0:40"},
        {"dims": 3},
        {"dt": np.timedelta64(2, "s")},
        {"dt": datetime.timedelta(seconds=2)},
        {"dx": [1, 2]},
        {"var": 3},
        {"var": []},
        {"times": 3},
        {"times": [[0, 1], [2]]},
        {"frames": 3},
        {"region": 3},
        {"time_unit": "mm"},
        {"time_unit": 1},
        {"length_unit": "hours"},
        {"dark": np.nan},
        {"dark": {}},
        {"reference": 3},
        {"level": (1.5, 2, 3, 4)},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, saved):
    message = refusal(saved("u.nc")[0], **options)
    assert f"{next(iter(options))}=" in message and "--" not in message


class Trap:
    """Unpickling this makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return type(self.path).mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    trap = np.full((8, 8), Trap(tmp_path / "sprung"))
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "a.npz", u=trap)
    (tmp_path / "b.npy").write_bytes(pickle.dumps(trap))
    zarr.create_array(tmp_path / "a.zarr", data=np.ones((8, 8)), zarr_format=2, compressors=None)
    described = json.loads((tmp_path / "a.zarr/.zarray").read_text()) | {"compressor": {"id": "pickle"}}
    (tmp_path / "a.zarr/.zarray").write_text(json.dumps(described).replace("pickle", r"\u0070ickle"))
    (tmp_path / "a.zarr/0.0").write_bytes(pickle.dumps(trap))
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "a.zarr")
    for name in ("a.npy", "a.npz", "b.npy", "a.zarr", "a.zip"):
        refusal(tmp_path / name, dims="y,x")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("suffix", [".h5", ".nc", ".mat"])
@pytest.mark.parametrize("link", ["external link", "external storage", "virtual"])
def test_hdf5_never_reads_another_file(suffix, link, saved, tmp_path):
    other, path = str(saved("u.h5")[0]), tmp_path / f"a{suffix}"
    with h5py.File(path, "w", userblock_size=512) as file:
        if link == "external link":
            file["deep/u"] = h5py.ExternalLink(other, "run/u")
            file["u"] = h5py.SoftLink("/deep/u")
        elif link == "external storage":
            file.create_dataset("u", (6, 8, 8), "u1", external=[(other, 0, 384)])
        else:
            layout = h5py.VirtualLayout((24, 32, 40), "u2")
            layout[:] = h5py.VirtualSource(other, "run/u", (24, 32, 40))
            file.create_virtual_dataset("u", layout)
    if suffix == ".mat":
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3".ljust(124) + b"\x00\x02IM")
    assert "never followed" in refusal(path, dims="t,y,x")


def test_a_playlist_is_not_a_video(saved, tmp_path):
    shutil.copy(saved("u.mp4")[0], tmp_path / "other.mp4")
    for text in (
        "ffconcat version 1.0\nfile other.mp4\n",
        "#EXTM3U\n#EXTINF:1,\nother.mp4\n#EXT-X-ENDLIST\n",
    ):
        for name, start in (("a.mp4", ""), ("a.avi", ""), ("b.mp4", "\0\0\0\x08free")):
            (tmp_path / name).write_text(start + text)
            refusal(tmp_path / name)


def test_an_ome_tiff_never_reads_another_file(u, tmp_path):
    tifffile.imwrite(tmp_path / "other.tif", u.values, compression="zlib")
    xml = (
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"><Image><Pixels '
        'DimensionOrder="XYTZC" Type="uint16" SizeX="40" SizeY="32" SizeT="24" SizeZ="1" SizeC="1">'
        '<TiffData PlaneCount="24"><UUID FileName="other.tif">urn:uuid:2</UUID></TiffData>'
        "</Pixels></Image></OME>"
    )
    tifffile.imwrite(
        tmp_path / "a.ome.tif", 0 * u.values[0], description=xml, metadata=None, compression="zlib"
    )
    assert tifffile.imread(tmp_path / "a.ome.tif").any()
    assert not load(tmp_path / "a.ome.tif").any()


def _oversized(directory):
    """Small files that claim hundreds of gigabytes."""
    shape = (20_000, 4000, 4000)
    with h5py.File(directory / "a.h5", "w") as file:
        file.create_dataset("u", shape, "f4", chunks=(1, 100, 100))
    with netCDF4.Dataset(directory / "a.nc", "w") as file:
        for dim, size in zip("tyx", (10**10, 8, 8), strict=True):
            file.createVariable(dim, "f8", [file.createDimension(dim, size)], chunksizes=[8])
        file.createVariable("u", "f4", tuple("tyx"), chunksizes=(8, 8, 8))
    zarr.create_array(directory / "a.zarr", shape=shape, dtype="f4", chunks=(1, 100, 100))
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(directory / "a.npz", "w") as archive:
        archive.writestr("u.npy", header.getvalue())
    packed = zlib.compress(struct.pack("<II", 14, 2**32 - 8) + bytes(100))
    scipy.io.savemat(directory / "a.mat", {})
    with (directory / "a.mat").open("ab") as file:
        file.write(struct.pack("<II", 15, len(packed)) + packed)
    tifffile.imwrite(directory / "a.tif", np.zeros((8, 8), "u1"), metadata=None)
    with tifffile.TiffFile(directory / "a.tif", mode="r+") as tiff:
        for name in ("ImageWidth", "ImageLength"):
            tiff.pages[0].tags[name].overwrite(60_000)
    Image.new("P", (8, 8)).save(directory / "a.gif")
    with (directory / "a.gif").open("r+b") as file:
        file.seek(6)
        file.write(struct.pack("<HH", 60_000, 60_000))
    with (directory / "a.csv").open("wb") as file:
        file.write(b"1,2,3\n" * 1000)
        file.truncate(3 * 10**9)


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap is Linux's.")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    _oversized(tmp_path)
    paths = sorted(map(str, tmp_path.iterdir()))
    code = (
        "import resource, sys, pdeid.cli; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30));"
        "sys.exit(pdeid.cli.main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "identify", "--dims=t,y,x", *paths], capture_output=True, text=True
    )
    lines = done.stderr.splitlines()
    assert (done.returncode, len(lines)) == (2, len(paths)), done.stderr
    assert all("limit" in line for line in lines), done.stderr


def test_a_crop_of_an_oversized_file_is_read(tmp_path):
    _oversized(tmp_path)
    assert load(tmp_path / "a.h5", dims="t,y,x", frames=":5", region="0:9,0:8").shape == (5, 8, 9)


FUZZ = settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
PIECES = [
    *',;\t \n\r"%#.-e0123456789xyt@=(){}/:\x00\ufeff',
    "NaN",
    "inf",
    "1e999",
    "*^",
    "@ t=",
    "x,y",
    "\n\n",
]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    u, path = field(nt=3, ny=5, nx=6, dx=3), tmp_path_factory.mktemp("fuzz") / "a.txt"
    x, y = np.random.default_rng(0).random((2, 40)).round(3)
    comsol(path, x, y, {"u (K) @ t=0": x, "u (K) @ t=1": y})
    rows = long_table(u)
    return path, [
        path.read_text(),
        rows.to_csv(),
        rows.to_string(header=False),
        u[0].to_pandas().to_csv(sep=";"),
    ]


@FUZZ
@given(
    which=st.integers(0, 3),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(PIECES)), max_size=5),
)
def test_a_mangled_table_gives_a_field_or_a_specific_sentence(tables, which, edits):
    path, text = tables[0], tables[1][which]
    for place, length, piece in edits:
        at = int(place**3 * len(text))  # Mostly near the header.
        text = text[:at] + piece + text[at + length :]
    path.write_text(text, encoding="utf-8")
    try:
        u = load(path)
    except InputError as error:
        assert error.__cause__ is None, repr(error.__cause__)
    else:
        assert all(np.isfinite(u[dim]).all() for dim in u.dims) and not np.isinf(u).any()


@FUZZ
@given(value=st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back_in_each_spelling(value):
    text = repr(value)
    assert number(text) == number(text.replace(".", ","), ",") == value
    assert number(text.replace("e", "*^")) == number(text.replace("e", "D").replace("-", "−")) == value


@FUZZ
@given(
    text=st.text("0123456789:,-. xyt", max_size=12),
    option=st.sampled_from(["frames", "region", "times", "dims", "level", "dx"]),
)
def test_any_text_as_an_option(saved, text, option):
    with contextlib.suppress(InputError):
        assert load(saved("u.npz")[0], **{option: text}).size
