"""`Model.simulate`, against closed-form solutions and py-pde."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import j0, jn_zeros

from pdeid import InputError, Model

pytestmark = pytest.mark.filterwarnings("error")
PI = np.pi


def axis(name, low, high, count, endpoint=True):
    points = np.linspace(low, high, count, endpoint=endpoint)
    return xr.DataArray(points, {name: points}, dims=name)


def error(found, truth):
    return float(abs(found - truth).max() / abs(truth).max())


x, y, z = axis("x", 0, PI, 33), axis("y", 0, PI, 25), axis("z", 0, PI, 13)
line, ring = axis("x", -30, 30, 301), axis("x", -20, 20, 256, False)
fine_x, fine_y = axis("x", 0, PI, 129), axis("y", 0, PI, 129)
uneven = xr.DataArray(points := PI * np.linspace(0, 1, 40) ** 1.3, {"x": points})


def soliton(t, x):
    return 3 / np.cosh((x + 3 - t) / 2) ** 2


# The text, its edges, a solution, the time that it runs and the error allowed.
SOLUTIONS = {
    "heat in 3D": (
        "u_t = 0.1*lap(u)",
        "insulated",
        lambda t: np.exp(-0.6 * t) * np.cos(x) * np.cos(2 * y) * np.cos(z),
        2,
        1e-9,
    ),
    "a source in 3D": (
        "u_t = lap(u) + 3*sin(x)*sin(y)*sin(z)",
        "held",
        lambda t: (1 - np.exp(-3 * t)) * np.sin(x) * np.sin(y) * np.sin(z),
        1,
        1e-4,
    ),
    "uneven points": ("u_t = u_xx", "held", lambda t: 300 + uneven + np.exp(-t) * np.sin(uneven), 1, 1e-6),
    "a plate": (
        "u_tt = -lap(lap(u))",
        "held",
        lambda t: np.cos(13 * t) * np.sin(3 * x) * np.sin(2 * y),
        3,
        1e-9,
    ),
    "a loaded plate": (
        "u_tt = -lap(lap(u)) + 4*sin(x)*sin(y)",
        "held",
        lambda t: (1 - np.cos(2 * t)) * np.sin(x) * np.sin(y),
        2,
        1e-4,
    ),
    "drift, by the kernels": (
        "u_t = lap(u) - u_x",
        "held",
        lambda t: np.exp(fine_x / 2 - 2.25 * t) * np.sin(fine_x) * np.sin(fine_y),
        1,
        5e-4,
    ),
    "a stiff source": (
        "u_t = lap(u) + 2*cos(x)*cos(y) - u",
        "insulated",
        lambda t: (2 + np.exp(-3 * t)) / 3 * np.cos(fine_x) * np.cos(fine_y),
        0.5,
        1e-4,
    ),
    "Fisher's front": (
        "u_t = u_xx + u*(1 - u)",
        "insulated",
        lambda t: (1 + np.exp(line / 6**0.5 - 5 * t / 6)) ** -2,
        8,
        1e-4,
    ),
    "Burgers' shock": (
        "u_t = 0.1*u_xx - u*u_x",
        "held",
        lambda t: (1 - np.tanh((line - t / 2) / 0.4)) / 2,
        20,
        3e-3,
    ),
    "a soliton on a ring": ("u_t = -u*u_x - u_xxx", "periodic", lambda t: soliton(t, ring), 6, 1e-4),
    "a soliton, insulated": ("u_t = -u*u_x - u_xxx", "insulated", lambda t: soliton(t, line), 6, 1e-4),
    "a soliton, held": ("u_t = -u*u_x - u_xxx", "held", lambda t: soliton(t, line), 6, 1e-4),
    "a complex soliton": (
        "1j*u_t = -u_xx/2 - abs(u)**2*u",
        "periodic",
        lambda t: np.exp(1j * ring) / np.cosh(ring - t),
        4,
        1e-4,
    ),
    "Barenblatt's mound": (
        "u_t = div(2*u*grad(u))",
        "insulated",
        lambda t: (9 * (t + 1) ** (-1 / 3) - line**2 / (12 * (t + 1))).clip(0),
        5,
        1e-2,
    ),
    "an end that repeats": ("u_t = -u_x", "periodic", lambda t: np.sin(2 * (x - t)), 5, 1e-9),
    "cells": (
        "u_t = u_xx",
        "insulated",
        lambda t: np.exp(-t) * np.cos(axis("x", PI / 20, PI - PI / 20, 10)),
        1,
        1e-9,
    ),
    "a clock": ("u_t = -2*t*u", "insulated", lambda t: np.exp(-(t**2)) * x, 2, 1e-5),
}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_closed_forms(name):
    text, edges, solution, duration, allowed = SOLUTIONS[name]
    t = axis("t", 0, duration, 9)
    truth = solution(t).transpose("t", ...)
    assert error(Model(text).simulate(truth.isel(t=0), t, edges), truth) < allowed


def test_a_starting_velocity_moves_a_kink():
    t, kink = axis("t", 0, 10, 6), lambda t: (line - 0.6 * t) / 0.8
    start, velocity = 4 * np.arctan(np.exp(kink(0))), -1.5 / np.cosh(kink(0))
    found = Model("u_tt = u_xx - sin(u)").simulate(start, t, velocity=velocity)
    assert error(found, 4 * np.arctan(np.exp(kink(t)))) < 1e-4


@given(st.floats(-6, 6), st.floats(-6, 6), st.floats(-9, 9))
@settings(max_examples=10)
def test_the_units_do_not_matter(length, time, height):
    L, T, U = 10**length, 10**time, 10**height
    model = Model("u_tt = c*u_xx - g*u**3", {"c": L**2 / T**2, "g": 1 / (T * U) ** 2})
    found = model.simulate((U * np.cos(x)).assign_coords(x=L * x.values), [0, 3 * T])
    plain = Model("u_tt = u_xx - u**3").simulate(np.cos(x), [0, 3])
    np.testing.assert_allclose(found / U, plain, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "size", "duration", "axes"),
    [
        ("u_t = -u*u_x - u_xx - u_xxxx", 32, 10, "x"),
        ("u_t = lap(u**3 - u - lap(u))", 20, 5, "xy"),
        ("u_t = -0.7*u - 2*lap(u) - lap(lap(u)) - u**3", 20, 5, "xy"),
    ],
)
def test_stiff_patterns_against_a_spectral_code(text, size, duration, axes):
    from scipy.integrate import solve_ivp

    X = [axis(name, 0, size, 64 if len(axes) == 1 else 40, False) for name in axes]
    start = sum(0.3 * np.cos(2 * PI * (2 * one + X[0]) / size + k) for k, one in enumerate(X))
    k = np.meshgrid(*[2 * PI * np.fft.fftfreq(len(one), size / len(one)) for one in X], indexing="ij")
    k2, F = sum(one**2 for one in k), np.fft.fftn

    def rate(_, u):
        u = u.reshape(start.shape)
        if len(axes) == 1:
            modes = -0.5j * k[0] * F(u**2) + (k2 - k2**2) * F(u)
        else:
            cubic = (
                -k2 * F(u**3) + k2 * F(u) if text.startswith("u_t = lap") else (2 * k2 - 0.7) * F(u) - F(u**3)
            )
            modes = cubic - k2**2 * F(u)
        return np.fft.ifftn(modes * (k2 < 30)).real.ravel()

    truth = solve_ivp(rate, (0, duration), start.values.ravel(), rtol=1e-7, atol=1e-9, t_eval=[duration]).y
    found = Model(text).simulate(start, [0, duration], "periodic")
    assert error(found[-1].values.ravel(), truth.ravel()) < 0.01


def test_coupled_fields_against_py_pde():
    import pde

    grid = pde.CartesianGrid([[0, 16]] * 2, 64)
    X, Y = (xr.DataArray(along, {name: along}) for name, along in zip("xy", grid.axes_coords, strict=True))
    seed = np.exp(-((X - 5) ** 2 + (Y - 3) ** 2) / 8)
    start = xr.Dataset({"u": 1 - seed / 2, "v": seed / 2})
    model = Model("u_t = 0.2*lap(u) - u*v**2 + 0.04*(1 - u); v_t = 0.1*lap(v) + u*v**2 - 0.1*v")
    state = pde.FieldCollection([pde.ScalarField(grid, one.values) for one in start.values()])
    truth = model.to_pde().solve(state, 20, dt=0.02, tracker=None, backend="numpy")
    assert error(model.simulate(start, [0, 20]).isel(t=-1).to_dataarray().values, truth.data) < 0.005


def test_a_field_that_follows_from_another():
    start, t = 0.5 * np.cos(axis("x", 0, 4 * PI, 41) / 2), [0, 3]
    both = Model("u_t = lap(m); m = u**3 - u - lap(u)").simulate(start, t)
    assert error(both.u, Model("u_t = lap(u**3 - u - lap(u))").simulate(start, t)) < 1e-6
    assert error(both.m[0], start**3 - 0.75 * start) < 1e-6


def test_a_known_input_that_changes():
    t = axis("t", 0, 2, 21)
    start = xr.Dataset({"dye": np.exp(-(line**2) / 4), "wind": 3 * t})
    found = Model("dye_t = -wind*dye_x").simulate(start, t)
    assert error(found.dye, np.exp(-((line - 1.5 * t**2) ** 2) / 4)) < 1e-4


@pytest.mark.parametrize("text", ["u_t = div(D(x)*grad(u))", "u_t = div(D*grad(u))"])
def test_two_materials_in_series_with_a_gap_in_their_map(text):
    rod = axis("x", 0, 1, 100)
    D = xr.where(rod < 0.5, 1.0, 100.0).where(rod > 0.2)
    settled = Model(text, {"D": D}).simulate(rod, [0, 5], "held")[-1]
    assert (
        error(settled, np.minimum(rod, 0.495 + rod / 100) / 0.505) < 0.012
    )  # The joint is known to half a step.


def test_a_curve_over_the_field_s_values():
    levels, start = axis("u", 0, 2, 30), 1 + np.cos(x) / 2
    found = Model("u_t = div(D(u)*grad(u)) + f(u)", {"D": levels, "f": -(levels**2)}).simulate(start, [0, 1])
    assert error(found, Model("u_t = lap(u**2)/2 - u**2").simulate(start, [0, 1])) < 1e-4


def test_holes():
    radius = np.hypot(axis("x", -1.05, 1.05, 85), axis("y", -1.05, 1.05, 85))
    k, model = jn_zeros(0, 1)[0], Model("u_t = lap(u)")
    start = j0(k * radius).where(radius < 1.025)
    held, insulated = (model.simulate(start, [0, 0.2], edges)[-1] for edges in ("held", "insulated"))
    assert held.isnull().equals(start.isnull().assign_coords(t=0.2))
    assert error(held, start * np.exp(-0.2 * k**2)) < 0.1
    assert float(insulated.mean()) == pytest.approx(float(start.mean()), rel=1e-9)
    assert insulated.std() < 0.1 * start.std()


def test_steady_laws():
    harmonic = np.exp(x) * np.sin(y)
    guess = harmonic.where((x % PI == 0) | (y % PI == 0), 0)
    assert error(Model("lap(u) = 0").simulate(guess, edges="held"), harmonic) < 2e-3
    found = Model("u_xx = 6*u**2").simulate(1 + x * ((1 + PI) ** -2 - 1) / PI, [0, 1], "held")
    assert found.dims == ("t", "x")
    assert error(found, (1 + x) ** -2) < 2e-3


def test_the_movie_is_labelled_as_the_start_is():
    start = (np.cos(x) * np.cos(y)).T.isel(y=slice(None, None, -1)).rename("heat").assign_attrs(units="K")
    dates = pd.date_range("2026-01-01", periods=3, freq="min")
    found = Model("T_t = lap(T)/120").simulate(start.assign_coords(t=dates[0]), dates[1:])
    assert (found.name, found.dims, found.units) == ("heat", ("t", "y", "x"), "K")
    assert found.y.equals(start.y)
    assert (found.t == dates[1:]).all()
    assert error(found[-1], start * np.exp(-2)) < 1e-9
    assert error(Model("u_t = lap(u)").simulate(start, 1)[0], start * np.exp(-2)) < 1e-9


def test_a_start_without_coordinates_counts_in_pixels():
    start = xr.DataArray(np.cos(np.arange(21) * PI / 20), dims="x")
    found = Model("u_t = D*u_xx", {"D": xr.ones_like(start)}).simulate(start, [0, 40])
    assert error(found[-1], start * np.exp(-(PI**2) / 10)) < 1e-5


def test_a_front_from_a_step_keeps_its_speed_and_its_sign():
    ground = axis("x", 0, 200, 401)
    found = Model("u_t = u_xx + u*(1 - u)").simulate(1.0 * (ground < 10), [0, 40, 80])
    # LSODA on three-point differences gives 79.03 with steps of 0.1, which add 0.03 of their own.
    assert float(found[2].sum() - found[1].sum()) / 2 == pytest.approx(79.0, abs=0.05)
    assert found.min() > -1e-6


@pytest.mark.parametrize(
    "rate",
    [
        "cos(u) - sin(3*t)*x",
        "exp(-u)*tanh(u - 1) - log(u)",
        "abs(u - 1) - u**5/9",
        "1/(1 + u**2) - u**-3/99",
        "sqrt(u) - u**(1 + t)",
    ],
)
def test_every_function_against_lsoda(rate):
    from scipy.integrate import solve_ivp
    from sympy import lambdify

    start, f = 1 + np.cos(x) / 2, lambdify(["t", "u", "x"], rate)
    truth = solve_ivp(f, (0, 1), start, "LSODA", args=[x.values], rtol=1e-9, atol=1e-9).y[:, -1]
    assert error(Model(f"u_t = {rate}").simulate(start, [0, 1])[-1], truth) < 1e-5


def test_a_late_start_loses_no_accuracy():
    model = Model("u_t = u_xx - u**3")
    early, late = (model.simulate(np.cos(x), [t, t + 1]).values for t in (0, 2.0**40))
    assert error(late, early) < 1e-9


def test_no_rounding_error_seeds_a_colony_far_from_its_front():
    start = 1.0 * (axis("y", 0, 200, 201) < 10) + 0 * axis("x", 0, 8, 9)
    found = Model("u_t = lap(u) + u*(1 - u)").simulate(start.T, [0, 50])[-1]
    assert found.sel(y=80).min() > 0.9
    assert abs(found.sel(y=slice(170, None))).max() < 1e-9


def test_a_small_budget_gives_up_the_finer_grid_and_then_the_run():
    model, start = Model("u_t = 0.02*u_xx - u*u_x"), np.sin(2 * axis("x", 0, PI, 64, False))
    fine = model.simulate(start, [0, 1], "periodic")
    assert 1e-4 < error(model.simulate(start, [0, 1], "periodic", budget=1e-3), fine) < 0.1
    with pytest.raises(InputError, match="budget"):
        model.simulate(start, [0, 1], "periodic", budget=1e-5)


def test_details_finer_than_the_grid_are_owned_up_to():
    with pytest.warns(UserWarning, match="too fine"):
        Model("u_t = -u*u_x").simulate(np.sin(2 * x), [0, 2], "periodic")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("u_t = u_xx + u**2", {"initial": 2 + 0 * x}, r"blows up at about t = 0\.5"),
        ("u_t = -u_xx", {}, "blows up"),
        ("u_t = -u_xx - u**3", {}, "blows up|too fine"),
        ("u_t = lap(u) + exp(u)", {"initial": 3 + fine_x * fine_y / 10}, "blows up"),
        ("u_tt = lap(u) - u**3", {"initial": x * y, "t": [0, 1e9]}, "budget"),
        ("u_t = D*u_xx", {}, "no value for D"),
        ("u_t = u_yy", {}, "no y axis"),
        ("u_t = u_xx", {"edges": "open"}, "insulated, held, periodic"),
        ("u_t = u_xx", {"t": [0, 2, 1]}, "rise"),
        ("u_t = u_xx", {"t": None}, "list of times"),
        ("u_t = u_xx", {"t": "soon"}, "list of times"),
        ("u_t = u_xx", {"t": np.arange(10**7)}, "fewer"),
        ("u_t = u_xx", {"initial": x.values}, "named axes"),
        ("u_t = u_xx", {"initial": x * np.nan}, "missing"),
        ("u_t = u_xx", {"initial": x + np.inf}, "infinities"),
        ("u_t = u_xx", {"velocity": x}, "second derivative"),
        ("u_tt = u_xx", {"velocity": line}, "same points"),
        ("u_t = v; v_t = u", {}, "no v"),
        ("u_xx = 1", {}, "held"),
        ("u_t = log(u)/u", {"initial": x}, "blows up"),
    ],
)
def test_refusals_name_the_cause(text, options, cause):
    with pytest.raises((InputError, UserWarning), match=cause):
        Model(text).simulate(**{"initial": np.cos(x) + x / 9, "t": [0, 1]} | options)


def test_a_value_that_divides_by_zero_is_refused():
    x = np.linspace(0, 1, 20)
    with pytest.raises(InputError, match="divides by zero"):
        Model("u_t = u_xx + u/K", {"K": 0}).simulate(xr.DataArray(x, {"x": x}), 0.1)
