"""`fit` on closed-form solutions, and on fields from other solvers."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import pdeid
from pdeid import InputError
from pdeid.inference.solving import spectrum
from testbed.laws import LAWS, make_field, noisy
from tests.identification.movies import DRIFT, MODES, WAVE, heat, movie, snapshot, spot

pytestmark = pytest.mark.filterwarnings("error")
FISHER = "u_t = D*lap(u) + r*u*(1 - u/K)"


def line(formula, x, t):
    return xr.DataArray(formula(t[:, None], x), {"t": t, "x": x})


def front(D=0.3, r=2.0, K=5.0, points=160, frames=80):
    """Ablowitz and Zeppetella's exact front of Fisher's equation."""
    return line(
        lambda t, x: K / (1 + np.exp(np.sqrt(r / 6 / D) * x - 5 * r * t / 6)) ** 2,
        np.linspace(-6, 12, points),
        np.linspace(0, 4, frames),
    )


def holds_the_truth(model, truth):
    return [low <= truth[name] <= high for name, (low, high) in model.intervals.items() if name in truth]


@pytest.mark.parametrize("name", LAWS)
def test_every_law_from_another_solver(name):
    field = make_field(name, 0)
    model = pdeid.fit(field.data, field.equation)
    assert model.parameters == pytest.approx(field.parameters, rel=2e-3)
    assert model.holds, model.reason


def test_noise_leaves_small_errors_honest_intervals_and_a_missing_term_plain():
    fields = [make_field(name, 0) for name in LAWS if name != "saturating_uptake"]
    errors, held, holds, shortened = [], [], [], []
    for field in fields:
        data = noisy(field.data, 0.1, field.seed)
        model = pdeid.fit(data, field.equation)
        errors.append(max(abs(model.parameters[name] / true - 1) for name, true in field.parameters.items()))
        held += holds_the_truth(model, field.parameters)
        holds.append(model.holds)
        shortened += [pdeid.fit(data, text).holds for text in field.shortened[:1]]
    assert np.median(errors) < 0.006
    assert np.mean(held) > 0.85
    assert sum(holds) >= len(fields) - 2
    assert sum(shortened) <= 1 < len(shortened)


@pytest.mark.parametrize(("name", "parameter"), [("allen_cahn", "g"), ("sine_gordon", "g"), ("kpz", "lam")])
def test_noise_does_not_bias_a_nonlinear_term(name, parameter):
    """Left alone, noise of 50% would shift each by several per cent."""
    field = make_field(name, 0)
    models = [pdeid.fit(noisy(field.data, 0.5, seed), field.equation) for seed in range(12)]
    ratios = np.array([model.parameters[parameter] for model in models]) / field.parameters[parameter]
    assert abs(ratios.mean() - 1) < max(3 * ratios.std() / np.sqrt(len(ratios)), 0.005)


def test_averaging_a_large_field_down_does_not_bias_a_nonlinear_term():
    fine = front(points=6000, frames=300)
    model = pdeid.fit(noisy(fine, 0.3, 0).chunk(t=50), FISHER)
    assert all(holds_the_truth(model, {"D": 0.3, "r": 2, "K": 5}))
    assert model.parameters["K"] == pytest.approx(5, rel=0.005)


@given(st.floats(-6, 6), st.floats(-6, 6), st.floats(-6, 6), st.floats(-100, 100))
@settings(max_examples=10)
def test_parameters_follow_the_units_and_the_offset(time, length, height, offset):
    time, length, height = 10**time, 10**length, 10**height
    u = movie(heat(0.02, reaction=1.5), 30, 32)
    u = (height * (u + offset)).assign_coords(t=u.t * time, x=u.x * length, y=u.y * length)
    found = pdeid.fit(u, "T_t = D*lap(T) - (T - ambient)/tau").parameters
    assert (found["D"], found["tau"]) == pytest.approx((0.02 * length**2 / time, time / 1.5), rel=1e-3)
    assert found["ambient"] == pytest.approx(height * offset, abs=1e-3 * height)


def test_dates_masks_uneven_time_and_units():
    u = DRIFT.isel(t=[0, 3, 4, 9, 15, 16, 22, 30, 41, 49]).where(
        np.hypot(DRIFT.x - 0.5, DRIFT.y - 0.5) < 0.45
    )
    u = u.assign_coords(t=pd.Timestamp("2024-03-01") + pd.to_timedelta(u.t.values * 100, "s"))
    u = u.assign_coords({axis: u[axis].assign_attrs(units="mm") for axis in "xy"})
    model = pdeid.fit(u, 2)
    assert model.parameters == pytest.approx({"c": 1e-4, "bx": 0.0015, "by": -0.001}, rel=0.01)
    assert model.units == {"c": "mm²/s", "bx": "mm/s", "by": "mm/s"}


def test_four_repeats_halve_an_interval():
    field = make_field("burgers_1d", 0)
    repeats = [noisy(field.data, 0.2, seed) for seed in range(4)]
    one, four, stacked = (
        pdeid.fit(data, field.equation) for data in (repeats[0], repeats, xr.concat(repeats, "repeat"))
    )
    assert np.ptp(four.intervals["nu"]) / np.ptp(one.intervals["nu"]) == pytest.approx(0.5, abs=0.1)
    assert stacked.parameters == four.parameters
    assert four.residual.sizes["repeat"] == 4


def test_repeats_may_differ_in_their_grids_and_their_noise():
    other = movie(spot(0.01, 0.15, -0.1, width=0.12), 30, 40)
    model = pdeid.fit([noisy(DRIFT, 1, 0), noisy(other, 0.01, 1)], 2)
    assert model.parameters == pytest.approx({"c": 0.01, "bx": 0.15, "by": -0.1}, rel=0.003)


@pytest.mark.parametrize(
    ("equation", "open_", "combination", "value"),
    [
        ("u_t = D1*lap(u) + D2*lap(u) - k*u", {"D1", "D2"}, "D1 + D2", 0.02),
        ("rho*u_t = kappa*lap(u) - k*rho*u", {"rho", "kappa"}, "rho/kappa", 50),
        ("u_t = a*b*lap(u) - k*u", {"a", "b"}, "a*b", 0.02),
    ],
)
def test_parameters_that_cannot_be_told_apart_are_named(equation, open_, combination, value):
    model = pdeid.fit(noisy(movie(heat(0.02, reaction=1.5)), 0.02, 0), equation)
    assert {name for name in model.parameters if np.isinf(model.intervals[name]).all()} == open_
    assert combination in model.reason
    assert model.derived[combination] == pytest.approx(value, rel=0.01)
    assert 1.45 < model.intervals["k"][0] < model.intervals["k"][1] < 1.55
    json.dumps(model.to_dict(), allow_nan=False)


def test_an_open_parameter_is_named_however_small_it_is():
    u = noisy(movie(heat(0.02)), 0.02, 0)
    model = pdeid.fit(u.assign_coords(t=u.t * 1e7), "C*u_t = k*lap(u)")
    assert np.isinf([model.intervals["C"], model.intervals["k"]]).all()
    assert model.derived["C/k"] == pytest.approx(5e8, rel=0.01)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_one_mode_fixes_only_its_rate(noise):
    model = pdeid.fit(noisy(movie(heat(0.1, MODES[:1])), noise, 0), "u_t = D*lap(u) - k*u")
    assert "cannot tell D and k apart" in model.reason
    assert 2 * np.pi**2 * model.parameters["D"] + model.parameters["k"] == pytest.approx(
        0.2 * np.pi**2, rel=0.01
    )


def test_a_shared_parameter_that_the_data_refuse():
    pair = xr.Dataset({"u": movie(heat(0.02)), "v": movie(heat(0.03))})
    apart = pdeid.fit(pair, "u_t = a*lap(u); v_t = b*lap(v)")
    shared = pdeid.fit(pair, "u_t = a*lap(u)\nv_t = a*lap(v)")
    assert (apart.holds, shared.holds) == (True, False)
    assert 0.0199 < shared.parameters["a"] < 0.0301


def test_an_equation_that_does_not_hold_still_gives_its_numbers_and_what_is_missing():
    model = pdeid.fit(noisy(DRIFT, 0.05, 0), "u_t = D*lap(u)")
    assert not model.holds
    assert "B·∇u" in model.reason
    assert model.parameters["D"] > 0
    assert model.misfit > 0.1


def test_an_equation_with_no_parameters_is_only_tested():
    assert pdeid.fit(WAVE, "u_tt = lap(u)").holds
    assert not pdeid.fit(WAVE, "u_tt = 1.1*lap(u)").holds
    assert pdeid.fit(snapshot(lambda x, y: x * y), 3).holds


def test_parameters_inside_functions():
    barenblatt = line(
        lambda t, x: np.sqrt((1 / np.sqrt(t) - x**2 / (12 * t)).clip(0)),
        np.linspace(-8, 8, 400),
        np.linspace(1, 6, 60),
    )
    assert pdeid.fit(barenblatt, "u_t = D*lap(u**m)").parameters == pytest.approx({"D": 1, "m": 3}, rel=0.01)
    driven = movie(lambda t, x, y: heat(0.02)(t, x, y) + 0.1 * np.sin(31 * t))
    found = pdeid.fit(noisy(driven, 0.05, 0), "u_t = D*lap(u) + A*cos(w*t)").parameters
    assert found == pytest.approx({"D": 0.02, "A": 3.1, "w": 31}, rel=0.02)


def test_a_complex_field_is_one_equation_or_two():
    field = make_field("nls", 0)
    pair = "p_t = -a*q_xx - g*(p**2 + q**2)*q; q_t = a*p_xx + g*(p**2 + q**2)*p"
    for text in (pair, "i*psi_t + a*psi_xx + g*abs(psi)^2*psi = 0"):
        assert pdeid.fit(field.data, text).parameters == pytest.approx(field.parameters, rel=1e-3)


def test_a_field_may_have_the_name_of_a_parameter():
    assert pdeid.fit(WAVE.rename("c"), "u_tt = c*lap(u)").parameters == pytest.approx({"c": 1}, rel=1e-3)


def test_the_residual_shows_where_the_equation_misfits():
    def heated(t, x, y):
        return heat(0.02)(t, x, y) + 0.3 * t * np.exp(-((x - 0.7) ** 2 + (y - 0.3) ** 2) / 0.01)

    residual = pdeid.fit(movie(heated), 1).residual
    worst = (residual**2).mean("t").argmax(...)
    assert (float(residual.x[worst["x"]]), float(residual.y[worst["y"]])) == pytest.approx(
        (0.7, 0.3), abs=0.05
    )


def test_a_model_survives_pickling_and_reads_back():
    model = pickle.loads(pickle.dumps(pdeid.fit(front(), FISHER)))
    assert pdeid.fit(front(), str(model)).holds


@pytest.mark.parametrize(
    ("data", "equation", "message"),
    [
        (DRIFT, 9, "1–8"),
        (DRIFT, None, "1–8"),
        (DRIFT, "u_t = D*u_zz", "no z axis"),
        (DRIFT.isel(t=0), "u_t = D*lap(u)", "no t axis"),
        (DRIFT, "u_t = 1j*lap(u)", "complex"),
        (DRIFT, "u_t = lap(u); v_t = lap(v)", "the data hold"),
        (xr.Dataset({"a": DRIFT, "b": DRIFT}), "u_t = D*lap(u)", "a, b"),
        (DRIFT * 0, 1, "constant"),
        ([], 1, "no repeats"),
        ([DRIFT, DRIFT.isel(t=[0])], 1, "snapshots"),
    ],
)
def test_bad_input(data, equation, message):
    with pytest.raises(InputError, match=message):
        pdeid.fit(data, equation)


def test_a_second_fit_sees_values_and_coordinates_that_changed_in_place():
    u = movie(heat(0.05)).copy()
    assert pdeid.fit(u, 1).parameters["c"] == pytest.approx(0.05, rel=1e-3)
    u[:] = movie(heat(0.02))
    assert pdeid.fit(u, 1).parameters["c"] == pytest.approx(0.02, rel=1e-3)
    u["t"] = 2 * u.t
    assert pdeid.fit(u, 1).parameters["c"] == pytest.approx(0.01, rel=1e-3)
    assert pdeid.fit(u[:, ::-1], "u_t = D*lap(u) - k*u").parameters["D"] == pytest.approx(0.01, rel=1e-3)


def test_a_map_over_space_beside_one_over_time():
    t, x = np.ogrid[0:1:60j, 0:1:80j]
    u = np.exp(-((x - 0.3 - 0.2 * t**2) ** 2) / (0.04 * (t + 0.2))) / np.sqrt(t + 0.2)
    model = pdeid.fit(xr.DataArray(u, {"t": t[:, 0], "x": x[0]}), "u_t = a(x)*u_xx - b(t)*u_x")
    assert float(model.parameters["a"].sel(x=0.35, method="nearest")) == pytest.approx(0.01, rel=0.03)
    assert float(model.parameters["b"].sel(t=0.5, method="nearest")) == pytest.approx(0.2, rel=0.03)


def test_an_eigenproblem_that_lapack_gives_up_on_is_tried_again(monkeypatch):
    eigh, failures = np.linalg.eigh, [np.linalg.LinAlgError()]

    def fails_once(*arguments):
        if failures:
            raise failures.pop()
        return eigh(*arguments)

    monkeypatch.setattr(np.linalg, "eigh", fails_once)
    gains, _ = spectrum(np.diag([1.0, 4.0]), np.eye(2))
    assert not failures
    assert gains == pytest.approx([1, 0.25])
