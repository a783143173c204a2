import json
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from pdeid import InputError, identify, identify_each
from tests.identification.movies import (
    ANY_VALUES,
    DRIFT,
    DRIFT_TRUTH,
    WAVE,
    heat,
    movie,
    snapshot,
    spot,
    wave,
)

pytestmark = pytest.mark.filterwarnings("error")
RANDOM = np.random.default_rng(0).random(DRIFT.shape)
LARGE = movie(spot(0.01, 0.15, -0.1), 40, 256).astype(np.float32)
FORMS = {
    "other order": lambda u: u.transpose("y", "t", "x"),
    "time last in memory": lambda u: u.transpose("y", "x", "t").copy(data=u.values.T.copy()),
    "descending": lambda u: u.isel(t=slice(None, None, -1), y=slice(None, None, -1)),
    "shuffled frames": lambda u: u.isel(t=np.random.default_rng(0).permutation(u.sizes["t"])),
    "huge": lambda u: u.astype(float) * 1e200,
    "tiny": lambda u: u.astype(float) * 1e-200,
    "large in float32": lambda u: (u * 1e30).astype(np.float32),
    "offset": lambda u: 1e6 - u.astype(float),
    "counts": lambda u: (u * 60_000).round().astype(">u2"),
    "half precision": lambda u: u.astype(np.float16),
    "lazy": lambda u: u.chunk(t=7),
    "lazy in space": lambda u: u.chunk(x=37),
    "unequal steps": lambda u: u.isel(y=slice(None, None, 2)),
    "rounded coordinates": lambda u: u.assign_coords(x=u.x.round(5), y=u.y.astype(np.float32)),
    "an idle axis": lambda u: u.expand_dims("channel"),
    "disc": lambda u: u.where(np.hypot(u.x - 0.5, u.y - 0.5) < 0.45),
    "hole": lambda u: u.where(np.hypot(u.x - 0.6, u.y - 0.6) > 0.08),
    "hole painted in": lambda u: (u + 1).where(np.hypot(u.x - 0.6, u.y - 0.6) > 0.08, 0),
    "dead column": lambda u: u.where(u.x != u.x[u.sizes["x"] // 2]),
    "blank frames": lambda u: u.where(np.arange(u.sizes["t"])[:, None, None] % 7 != 0),
    "dropped frames": lambda u: u.isel(t=np.flatnonzero(RANDOM[: u.sizes["t"], 0, 0] > 0.3)),
}


@pytest.mark.parametrize("u", [DRIFT, LARGE], ids=["small", "streamed"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(form, u):
    given = FORMS[form](u)
    before = given.copy(deep=True)
    assert identify(given).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)
    xr.testing.assert_identical(given, before)


@pytest.mark.parametrize("alive", [RANDOM[0] > 0.02, RANDOM[0] > 0.2, RANDOM > 0.1])
def test_dead_pixels(alive):
    assert identify(DRIFT.where(alive)).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)


@pytest.mark.parametrize(
    "times",
    [
        np.linspace(0, 1, 5),
        [0, 0.07, 0.12, 0.3, 0.6, 1.2],
        np.geomspace(0.01, 2, 15),
        np.sort(RANDOM[:40, 0, 0]),
    ],
)
def test_few_or_uneven_frames(times):
    assert identify(movie(spot(0.01, 0.15, -0.1), times=times)).coefficients == pytest.approx(
        DRIFT_TRUTH, rel=0.01
    )


def test_a_lattice_of_obstacles():
    u = LARGE.where(np.hypot(LARGE.x % 0.25 - 0.125, LARGE.y % 0.25 - 0.125) > 0.04)
    assert identify(u).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)


def test_five_frames_of_a_wave():
    assert identify(movie(wave(d=3), 5, duration=0.15)).equation == 7


def test_smallest_grid_and_stretched_grid():
    assert identify(movie(heat(0.02), points=16)).coefficients["c"] == pytest.approx(0.02, rel=0.01)
    stretched = LARGE.isel(x=np.unique((255 * np.linspace(0, 1, 60) ** 1.4).astype(int)))
    assert identify(stretched).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)


@given(st.floats(-9, 9), st.floats(-9, 9), st.floats(-100, 100))
def test_coefficients_follow_the_units(time, length, origin):
    time, length = 10**time, 10**length
    u = DRIFT.assign_coords(t=(DRIFT.t + origin) * time, x=(DRIFT.x + origin) * length, y=DRIFT.y * length)
    expected = {
        "e": 0,
        "d": 1,
        "c": 0.01 * length**2 / time,
        "bx": 0.15 * length / time,
        "by": -0.1 * length / time,
    }
    assert identify(u).coefficients == pytest.approx(expected, rel=0.001, abs=0)


@pytest.mark.parametrize(
    "t",
    [
        pd.date_range("2024-03-01", periods=50, freq="2min"),
        pd.date_range("2024-03-01", periods=50, freq="2min", tz="Europe/Paris"),
        xr.date_range("2024-02-30 23:00", periods=50, freq="2min", calendar="360_day", use_cftime=True),
        pd.timedelta_range(0, periods=50, freq="2min"),
    ],
)
def test_dates_give_coefficients_per_second(t):
    found = identify(
        DRIFT.assign_coords(t=t, x=DRIFT.x.assign_attrs(units="mm"), y=DRIFT.y.assign_attrs(units="mm"))
    )
    assert found.coefficients["c"] == pytest.approx(0.01 / (49 * 120), rel=0.001)
    assert (found.units["c"], found.units["bx"], found.units["decay_time"]) == ("mm²/s", "mm/s", "s")


def test_two_spellings_are_one_unit():
    u = DRIFT.assign_coords(x=DRIFT.x.assign_attrs(units="m"), y=DRIFT.y.assign_attrs(units="meters"))
    assert identify(u.assign_coords(t=u.t.assign_attrs(units="seconds"))).units["c"] == "m²/s"


def test_assumptions_are_stated():
    bare = xr.DataArray(WAVE.values, dims=WAVE.dims, attrs={"assumptions": "Decoded from sRGB."})
    found = identify(bare)
    assert found.assumptions[0] == "Decoded from sRGB."
    assert "pixels" in " ".join(found.assumptions)
    assert found.units["wave_speed"] == "px/frame"
    assert "steady" in identify(snapshot(lambda x, y: x * y)).assumptions[0]


def test_a_lazy_field_is_never_whole_in_memory():
    t, x = da.linspace(0, 1, 400, chunks=5, dtype="f4"), np.linspace(0, 1, 384, dtype="f4")
    values = t[:, None, None].map_blocks(
        lambda t: spot(0.01, 0.15, -0.1)(t, x[:, None], x).astype("f4"), chunks=(5, 384, 384), dtype="f4"
    )
    u = xr.DataArray(values, {"t": t.compute(), "x": x, "y": x})
    tracemalloc.start()
    found = identify(u)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)
    assert peak < u.nbytes / 2


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (DRIFT.isel(x=slice(4)), "at least 5"),
        (DRIFT.where(RANDOM > 1e-4, np.inf), "infinities"),
        (LARGE.where((LARGE.t != LARGE.t[17]) | (LARGE.x > 0), -np.inf), "infinities"),
        (DRIFT.assign_coords(t=DRIFT.t.round(1)), "repeated"),
        (DRIFT.assign_coords(x=DRIFT.x.where(DRIFT.x > 0)), "missing"),
        (DRIFT.assign_coords(t=list(map(str, range(50)))), "numbers"),
        (DRIFT.rename(t="time"), "Rename"),
        (DRIFT.isel(t=slice(0)), "no frames"),
        (DRIFT * np.nan, "missing"),
        (DRIFT.astype(str), "numbers"),
        (DRIFT.values, "named axes"),
        ([DRIFT, DRIFT.isel(y=0)], "repeats differ"),
        (DRIFT.assign_coords(x=DRIFT.x.assign_attrs(units="m"), y=DRIFT.y.assign_attrs(units="mm")), "units"),
    ],
)
def test_bad_input(bad, message):
    with pytest.raises(InputError, match=message):
        identify(bad)


@given(ANY_VALUES)
def test_any_finite_array_gets_a_verdict(values):
    values[0, 0, 0] = 1
    found = identify(xr.DataArray(values, dims=("t", "x", "y")))
    assert found.status != "identified"
    json.dumps(found.to_dict(), allow_nan=False)


def test_identify_each_labels_its_samples():
    u = xr.concat([DRIFT, DRIFT * 0], pd.Index(["dye", "blank"], name="sample"))
    found = identify_each(u.to_dataset(name="u"))
    assert found.status.values.tolist() == ["identified", "undetermined"]
    assert found.equation.values.tolist() == [2, 0]
    dye = found.sel(sample="dye")
    assert dye.c_low < 0.01 < dye.c_high
    assert np.isnan(found.c.sel(sample="blank"))
