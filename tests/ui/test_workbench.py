"""The Your data tab past its verdict: typed equations, views, any kind of field, and the downloads."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid import examples
from pdeid.ui.your_data import fitting
from pdeid.ui.your_data.downloads import maker
from pdeid.ui.your_data.state import YourDataState
from tests.ui import recordings
from tests.ui.test_your_data import upload

NEWTON = "T_t = a*lap(T) - (T - T0)/tau"
# Each parameter inside a function is tried at many sizes.
SLOW = "u_t = " + " + ".join(f"a{k}*sin(b{k}*u + {k}*x)" for k in range(18))


def run(state):
    names = {}
    exec(state.python(), names)
    return names


def made(state, kind):
    return maker(state, kind)(lambda _: None)


def titles(state):
    return [movie["title"] for movie in state.wait().movies]


@pytest.fixture
def cooling():
    state = YourDataState(example="cooling.nc").wait()
    yield state
    state.close()


def test_a_typed_equation_is_fitted_ranked_and_left_again(cooling):
    found = cooling.found
    assert found.model.derived["ambient_level"] == pytest.approx(21, rel=0.01)
    for text in ("T_t = a*lap(T)", NEWTON):
        cooling.write(text)
        cooling.wait()
    assert cooling.model.parameters == pytest.approx({"a": 4, "T0": 21, "tau": 50}, rel=0.01)
    assert run(cooling)["model"].parameters == cooling.model.parameters
    assert [(one.equation, one.standing) for one in cooling.ranking] == [
        (found.model.equation, "found"),
        (NEWTON, "holds"),
        ("T_t = a*lap(T)", "does not hold"),
    ]
    cooling.write(found.model.equation)
    assert (cooling.wait().equation, cooling.model, cooling.found) == ("", found.model, found)


def test_the_equation_follows_new_options_stays_with_its_file_and_travels_in_a_link():
    board = pdeid.dashboard("your_data", link="example=cooling.nc")
    state = board.your_data
    state.equation = NEWTON
    state.wait().dt = 1.0
    assert state.wait().model.parameters["tau"] == pytest.approx(100, rel=0.01)
    again = pdeid.dashboard("your_data", link=board.link).your_data.wait()
    assert again.model.parameters == state.model.parameters
    state.example = "dye.tif"
    assert state.wait().model is state.found.model
    state.example = "cooling.nc"
    assert state.wait().model.equation == NEWTON


def test_a_mistake_is_pointed_at_and_the_old_fit_is_not_current(cooling):
    cooling.equation = "T_t = a*lap(T) + __import__('os')"
    with pytest.raises(pdeid.InputError, match=r"no meaning in an equation\.\n.*\n {30}\^$"):
        cooling.wait()
    assert cooling.fit_job.stale and cooling.view_job.stale
    cooling.equation = ""
    assert not (cooling.wait().fit_job.stale or cooling.view_job.stale)


def test_one_of_several_that_fit_can_be_picked_and_replayed():
    state = YourDataState(example="one_mode.npz").wait()
    assert state.model is None and not any(chip.on for chip in state.chips["u"])
    state.write(next(one.equation for one in state.ranking if one.equation == "u_t = r1*u"))
    assert state.wait().model.parameters["r1"] == pytest.approx(-2 * np.pi**2, rel=0.01)
    assert state.replay.error < 0.01


def test_the_downloads_hold_the_fit_the_residual_and_the_forecast(cooling, tmp_path):
    cooling.param.update(equation=NEWTON, view="forecast", ahead=30.0, edges="insulated")
    assert titles(cooling) == ["Last frame", "Forecast"] and cooling.movies[1]["times"][-1] == 69.5
    names = run(cooling)
    (tmp_path / "all.nc").write_bytes(made(cooling, "NetCDF"))
    stored = xr.load_dataset(tmp_path / "all.nc")
    np.testing.assert_allclose(stored["forecast"], names["forecast"], rtol=1e-6)
    np.testing.assert_allclose(stored["residual"], names["model"].residual)
    np.testing.assert_allclose(stored["replay"], names["replay"]["replay"])
    assert stored["t_forecast"][-1] == 69.5 and stored["t_forecast"].units == "s"

    plain = json.loads(made(cooling, "JSON"))
    assert plain["parameters"] == cooling.model.parameters and plain["search"]["status"] == "outside"
    method = made(cooling, "Method").decode()
    for part in (
        "80 frames at Δt = 0.5 s",
        "80 × 60 points",
        "T_t = a·∇²T − (T − T0)/tau was specified",
        f"T0 = {cooling.model.shown.rows[-1][1]} (",
    ):
        assert part in method
    assert "selected" not in method and plain["method"] == method.strip()
    page = made(cooling, "Report").decode()
    for part in ("Your equation holds", "The search", "best first", "<h3>Forecast", "<h3>Method", "residual"):
        assert part in page
    assert "forecast" in " ".join(ElementTree.fromstring(made(cooling, "SVG")).itertext())


def test_the_hidden_defect_is_mapped_within_its_band(tmp_path):
    state = YourDataState(example="defect.nc").wait()
    assert titles(state) == ["c (mm²/s)", "c: ± at 95%"]
    (tmp_path / "all.nc").write_bytes(made(state, "NetCDF"))
    stored = xr.load_dataset(tmp_path / "all.nc")
    truth = 1 - 0.5 * np.exp(-((stored.x - 39) ** 2 + (stored.y - 32) ** 2) / 8**2)
    assert stored["map_c"].sel(x=39, y=32) == pytest.approx(0.5, abs=0.02)
    assert ((stored["map_c_low"] < truth) & (truth < stored["map_c_high"])).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("kymograph.tif", "u_t = 0.6*lap(u) - 0.4*u_x - 0.01*u"),
        ("pattern.nc", "u_t = 0.5*lap(u) + 2 - 4.5*u + u**2*v; v_t = 4*lap(v) + 3.5*u - u**2*v"),
    ],
)
def test_an_example_gives_the_law_that_made_it(name, truth):
    found = pdeid.identify(pdeid.load(examples.path(name), **examples.EXAMPLES[name].options))
    laws = (pdeid.Model(text).law.residuals for text in (str(found.model), truth))
    for own, true in zip(*(law.values() for law in laws), strict=True):
        assert dict(own.parts) == pytest.approx(dict(true.parts), rel=0.02)


def test_a_volume_is_cut_where_the_slider_says(tmp_path):
    state = YourDataState(example="own")
    state.use(recordings.volume(tmp_path))
    assert state.wait().model.parameters["c"] == pytest.approx(1, rel=0.02)
    assert [(one["x"]["name"], one["y"]["name"]) for one in state.preview.movies] == [
        *map(tuple, ("xy", "xz", "yz"))
    ]
    state.depth = 0.25
    assert state.wait().movies[0]["limits"][1] == pytest.approx(float(state.u.isel(z=5).max()))
    assert f"z = {float(state.u.z[5]):.3g} mm" in state.caption


@pytest.mark.parametrize("write", [recordings.volume, recordings.packet, recordings.profile])
def test_each_kind_has_its_views_and_its_files(write, tmp_path):
    state = YourDataState(example="own")
    state.use(write(tmp_path))
    for view in ("residual", "replay") if write is recordings.profile else ("residual", "forecast", "replay"):
        state.view = view
        assert any(view in title.lower() for title in titles(state)), state.caption
    (tmp_path / "all.nc").write_bytes(made(state, "NetCDF"))
    assert xr.load_dataset(tmp_path / "all.nc").error < 0.05


def test_movies_dropped_together_or_added_are_repeats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {path.name: path.read_bytes() for path in recordings.repeats(tmp_path)}
    state = YourDataState(example="own")
    upload(state, files)
    pooled = state.wait().found
    assert pooled == run(state)["found"] == pdeid.identify([pdeid.load(name) for name in files])
    state.param.update(repeat=2, view="residual")
    assert state.wait().movies[0]["x"]["count"] == 61 and state.replay.sizes["t"] == 35

    upload(state, {"left.nc": files["left.nc"]})
    alone = state.wait().found
    folder = upload(state, {"right.nc": files["right.nc"]}, role="repeats")
    assert state.wait().found == run(state)["found"] == pooled != alone
    state.pool()
    assert state.wait().found == alone and not folder.exists()
    state.use("left.nc")
    state.pool("right.nc")
    assert state.wait().found == pooled
    state.close()


def test_a_server_stops_slow_work_and_fits_the_next_equation(cooling, monkeypatch):
    cooling.subject = replace(cooling.subject, served=True)
    with monkeypatch.context() as hurried:
        hurried.setattr(fitting, "SECONDS", 0.3)
        cooling.write(SLOW)
        assert "more than the 0.3 seconds" in cooling.settle().problem
    cooling.write(NEWTON)
    assert cooling.wait().model.holds


def test_an_example_is_searched_once_for_all_unless_it_is_read_differently(cooling):
    other = YourDataState(example="cooling.nc").wait()
    assert other.found is cooling.found
    other.dt = 1.0
    assert other.wait().found.model.parameters != cooling.found.model.parameters


def test_a_new_equation_ends_the_thread_of_a_slow_one(cooling):
    cooling.equation = SLOW
    thread = cooling.fit_job._thread
    thread.join(0.3)
    assert thread.is_alive()
    cooling.equation = NEWTON
    thread.join(10)
    assert not thread.is_alive() and cooling.wait().model.holds
