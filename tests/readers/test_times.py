"""Each frame's own time wins."""

import datetime
from fractions import Fraction

import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pdeid import InputError, load
from pdeid.readers.clocks import seconds_of
from testbed.saving import field, image, long_table, srgb, video

pytestmark = pytest.mark.usefixtures("here")
SECONDS = np.array([0, 15, 30, 45, 60, 120, 180, 300.0])
U = field(nt=8, ny=12, nx=14, dx=1.5).assign_coords(t=SECONDS)
NIGHT = pd.Timestamp("2023-12-31 23:59:10") + pd.to_timedelta(SECONDS, "s")
SPANS = [f"{s / 60:g} min" if s >= 60 else f"{s:g} s" for s in SECONDS]


def check(u, unit="s"):
    xr.testing.assert_allclose(u, U)
    assert u.t.attrs.get("units") == unit


@pytest.mark.parametrize(
    "names",
    [
        NIGHT.strftime("IMG_%Y%m%d_%H%M%S"),
        NIGHT.strftime("%Y-%m-%dT%H-%M-%S.%f"),
        NIGHT.strftime("Screenshot %Y-%m-%d at %I.%M.%S %p"),
        NIGHT.strftime("cam2_%Y%m%d%H%M%S"),
        NIGHT.strftime("shot %H-%M-%S"),
        NIGHT.strftime("%d.%m.%Y_%H%M%S"),
        NIGHT.strftime("%Hh%Mm%Ss").map(lambda name: name.replace("00h", "24h")),
        [f"gel_{span.replace(' ', '')}" for span in SPANS],
        [f"exposure20ms_{s:g}s" for s in SECONDS],
    ],
    ids=lambda names: names[-1],
)
def test_frames_named_by_the_clock(names, here):
    for name, frame in zip(names, U.values, strict=True):
        image(here / f"{name}.png", frame)
    u = load(here, dx=1.5)
    check(u.assign_coords(t=u.t.copy(data=u.t - u.t[0])))


def test_a_clock_in_whole_seconds_leaves_even_frames_even(here):
    for number, frame in enumerate(U.values):
        image(here / f"{NIGHT[0] + pd.Timedelta(seconds=2.5 * number):%Y%m%d_%H%M%S}.png", frame)
    assert np.diff(load(here, dt=2.5).t) == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("form", "step"),
    [("%H%M%S", "20s"), ("%H%M", "20min"), ("%H-%M", "20min"), ("%M%S", "7s"), ("%d-%m-%Y", "3D")],
)
def test_an_even_clock_in_bare_digits_has_no_gaps(form, step, here):
    start = "2024-01-20 10:00:30" if form == "%M%S" else "2024-01-20 23:59"
    for moment, frame in zip(pd.date_range(start, periods=8, freq=step), U.values, strict=True):
        image(here / f"img_{moment:{form}}.png", frame)
    u = load(here, dt=2)
    assert np.array_equal(u, U) and np.allclose(np.diff(u.t), 2)


def test_a_date_and_a_counter_are_no_clock(here):
    for number, frame in enumerate(U.values):
        image(here / f"20240131_{number + 1:04}.png", frame)
    assert (load(here).t.units, load(here).t[-1]) == ("frame", 7)


def test_a_cameras_own_clock(here):
    for number, (moment, frame) in enumerate(zip(NIGHT, srgb(U.values / 65535), strict=True)):
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"{moment:%Y:%m:%d %H:%M:%S}"
        Image.fromarray(frame).save(f"DSC_{(9996 + number) % 10000:04}.jpg", exif=exif, quality=98)
    u = load(here)
    assert u.t.values.tolist() == SECONDS.tolist() and np.allclose(u, U.values / 65535, atol=0.03)


def test_numbers_that_are_no_counter_are_asked_about(here):
    for second, frame in zip(SECONDS**1.1, U.values, strict=True):
        image(here / f"a{second:.0f}.png", frame)
    with pytest.raises(InputError, match=r"uneven.*times="):
        load(here)
    check(load(here, times=SECONDS, dx=1.5), None)


@pytest.mark.parametrize(
    ("name", "message"),
    [("t{half}_c{odd}.png", "two ways"), ("z{number}.png", "z,y,x"), ("{number}00nm.png", "like times")],
)
def test_files_that_are_no_series_in_time(name, message, here):
    for number, frame in enumerate(U.values):
        image(here / name.format(number=number, half=number // 2, odd=number % 2), frame)
    with pytest.raises(InputError, match=message):
        load(here)


def _netcdf(name, frame):
    frame.expand_dims("t").assign_coords(t=("t", [float(frame.t)], {"units": "s"})).to_netcdf(f"{name}.nc")


def _dated(name, frame):  # Each file counts from its own date.
    frame.assign_coords(t=NIGHT[0] + pd.Timedelta(seconds=float(frame.t))).rename(t="time").to_netcdf(
        f"{name}.nc"
    )


def _hdf5(name, frame):
    with h5py.File(f"{name}.h5", "w") as file:
        file.update(u=frame.values, x=frame.x.values, y=frame.y.values)
        file.attrs.update(time=float(frame.t), time_unit="s", dt=1e-3)


def _npz(name, frame):
    np.savez(name, u=frame, x=frame.x, y=frame.y, time_s=frame.t)


def _ome(name, frame):
    stated = {"PhysicalSizeX": 1.5, "Plane": {"DeltaT": [float(frame.t)]}}
    tifffile.imwrite(f"{name}.ome.tif", frame.values, metadata=stated)


def _titled(name, frame):
    with open(f"{name}.csv", "w") as file:
        file.write(
            f"Exposure time = 4\nTime = {NIGHT[0] + pd.Timedelta(seconds=float(frame.t)):%H:%M:%S}\n\n"
        )
        frame.to_pandas().to_csv(file)


def _commented(name, frame):
    np.savetxt(f"{name}.dat", long_table(frame), header=f"t = {float(frame.t)} s\nx y u")


def _stamped(name, frame):
    long_table(frame).assign(time=NIGHT[0] + pd.Timedelta(seconds=float(frame.t))).to_csv(f"{name}.csv")


@pytest.mark.parametrize("write", [_netcdf, _dated, _hdf5, _npz, _ome, _titled, _commented, _stamped])
def test_each_file_has_its_time(write, here):
    for number, frame in enumerate(U):
        write(f"out_{number}", frame)
    check(load(here))


def test_files_that_each_hold_part_of_the_movie(here):
    for number, part in enumerate((U[5:], U[:5])):
        part.assign_coords(t=NIGHT[0] + pd.to_timedelta(part.t.values, "s")).to_netcdf(f"part{number}.nc")
    check(load(here))
    U.to_netcdf("part0.nc")
    U.to_netcdf("part1.nc")
    with pytest.raises(InputError, match="repeats"):
        load(here)
    assert load(here, dims="repeat,t,y,x").shape == (2, *U.shape)


def test_frames_split_from_an_imagej_stack(here):
    for number, frame in enumerate(U.values):
        stated = "ImageJ=1.53t\nimages=8\nframes=8\nfinterval=0.5\nunit=\\u00B5m\n"
        tifffile.imwrite(f"t{number}.tif", frame, description=stated, metadata=None, resolution=(2, 2))
    u = load(here)
    assert np.array_equal(u, U) and (u.t[1], u.t.units, u.x[1], u.x.units) == (0.5, "s", 0.5, "µm")


COLUMNS = {
    "midnight": {"time": NIGHT.strftime("%H:%M:%S")},
    "twelve hours": {"time": NIGHT.strftime("%I:%M:%S %p")},
    "date and clock": {"Date": NIGHT.strftime("%d.%m.%Y"), "Time": NIGHT.strftime("%H:%M:%S")},
    "zones": {
        "timestamp": [*NIGHT[:4].tz_localize("UTC"), *NIGHT[4:].tz_localize("UTC").tz_convert("Etc/GMT-2")]
    },
    "digits": {"date": NIGHT.strftime("%Y%m%d%H%M%S").astype(int)},
    "mixed units": {"time": SPANS},
    "minutes and seconds": {"time (mm:ss)": [f"{s // 60:02.0f}:{s % 60:02.0f}" for s in SECONDS]},
    "named for its unit": {"seconds": SECONDS},
}


@pytest.mark.parametrize("way", COLUMNS)
@pytest.mark.parametrize("name", ["u.csv", "u.xlsx"])
def test_a_column_of_times(way, name):
    if (way, name) == ("zones", "u.xlsx"):
        name = "u.tsv"  # A sheet cannot hold a zone.
    rows = long_table(U).merge(pd.DataFrame(COLUMNS[way]).assign(t=SECONDS)).drop(columns="t")
    rows.to_excel(name, index=False) if name == "u.xlsx" else rows.to_csv(name, index=False)
    check(load(name))


@pytest.mark.parametrize(
    "labels",
    [SPANS, [f"c @ {span}" for span in SPANS], [f"c_{s.replace(' ', '')}" for s in SPANS], NIGHT, NIGHT.time],
    ids=range(5),
)
def test_a_header_of_times(labels):
    long_table(U).pivot(index=["x", "y"], columns="t", values="u").set_axis(labels, axis=1).to_csv("u.csv")
    check(load("u.csv"))


def test_sheets_named_for_their_times():
    with pd.ExcelWriter("u.xlsx") as book:
        for span, frame in zip(SPANS, U, strict=True):
            frame.to_pandas().to_excel(book, sheet_name=span)
    check(load("u.xlsx"))


@pytest.mark.parametrize(
    ("name", "start", "per_second", "unit"),
    [("date", 45000, 1 / 86400, "d"), ("time", 738000, 1 / 86400, "d"), ("timestamp", 1.7e12, 1000, "ms")],
)
def test_a_number_that_may_be_a_date(name, start, per_second, unit):
    long_table(U).eval(f"{name} = {start} + t * {per_second!r}").drop(columns="t").to_csv(
        "u.csv", index=False
    )
    for options in ({}, {"time_unit": "s"}):
        with pytest.raises(InputError, match=f'may be .* time_unit="{unit}"'):
            load("u.csv", **options)
    assert np.allclose(np.diff(load("u.csv", time_unit=unit).t), np.diff(SECONDS) * per_second)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (sorted(NIGHT.strftime("%H:%M:%S")), "past midnight"),
        ([f"10:{m:02}" for m in range(8)], "hours and minutes"),
    ],
)
def test_clocks_that_read_two_ways(times, message):
    long_table(U).assign(t=np.repeat(times, 12 * 14)).to_csv("u.csv", index=False)
    with pytest.raises(InputError, match=message):
        load("u.csv")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(start=st.integers(0, 86399), steps=st.lists(st.integers(600, 3000), min_size=2, max_size=12))
def test_any_evening_reads_back(start, steps):
    seconds = np.cumsum([0, *steps])
    clock = pd.to_datetime(start + seconds, unit="s").strftime("%H:%M:%S")
    assert seconds_of(pd.Series(clock)).tolist() == seconds.tolist()


@pytest.mark.parametrize(
    "times",
    [
        NIGHT,
        NIGHT.tz_localize("UTC"),
        list(NIGHT.to_pydatetime()),
        NIGHT - NIGHT[0],
        list(NIGHT.astype(str)),
        [datetime.timedelta(seconds=s) for s in SECONDS],
    ],
    ids=range(6),
)
def test_dates_as_the_times_option(times):
    u = load(U.values, dims="t,y,x", times=times, time_unit="ms")
    assert (u.t.values.tolist(), u.t.units) == ((1000 * SECONDS).tolist(), "ms")


@pytest.mark.parametrize(
    ("calendar", "days"), [("360_day", 30), ("noleap", 28), ("all_leap", 29), ("julian", 29)]
)
def test_other_calendars(calendar, days):
    dated = U.assign_coords(
        t=xr.date_range("1900-02-01", periods=8, freq="MS", calendar=calendar, use_cftime=True)
    )
    dated.to_netcdf("u.nc")
    for source in ("u.nc", dated):
        assert load(source, time_unit="d").t[1].item() == pytest.approx(days, rel=1e-13)


@pytest.mark.parametrize("slow", [140, 120, 200, 50])
def test_a_video_whose_rate_changes(slow):
    ticks = np.cumsum([0] + [100] * 10 + [slow] * 13)
    frames = srgb(field().values / 65535)
    video("u.mp4", frames, stamps=ticks.tolist(), tags={"time_base": Fraction(1, 3000)})
    assert np.allclose(load("u.mp4", dt=2).t, ticks / 50)


def test_rounded_ticks_are_even_frames():
    frames = srgb(field().values / 65535)
    video("u.mkv", frames, stamps=list(range(24)), tags={"time_base": Fraction(1001, 30000)})
    assert load("u.mkv").t.values.tolist() == list(range(24))


@pytest.mark.parametrize("name", ["u.gif", "u.png"])
def test_an_animation_keeps_its_frames_times(name):
    first, *rest = map(Image.fromarray, srgb(U.values / 65535))
    first.save(name, save_all=True, append_images=rest, duration=[*(2 * np.diff(SECONDS)).tolist(), 5000])
    assert np.allclose(load(name, dt=15).t, SECONDS)
