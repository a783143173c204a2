"""Replays and forecasts of fields from other solvers."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from pdeid import InputError, Model
from testbed.laws import LAWS, make_field, noisy
from tests.identification.movies import DRIFT, WAVE, heat, movie, snapshot, spot, wave
from tests.simulation.fitted import fitted

DRIFTING = "u_t = 0.01*lap(u) - 0.15*u_x + 0.1*u_y"


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if not law.chaotic])
def test_a_clean_field_is_replayed(name):
    field = make_field(name, 0)
    assert 0 < fitted(field.data, field.equation, field.parameters).replay().error < 0.02


@pytest.mark.parametrize("name", ["fisher", "porous_fronts", "cahn_hilliard", "kdv", "klein_gordon"])
def test_noise_in_the_start_does_not_wreck_it_and_a_wrong_law_shows(name):
    field = make_field(name, 0)
    data = noisy(field.data, 0.1, field.seed)
    assert 0.08 < fitted(data, field.equation, field.parameters).replay().error < 0.14
    wrong = {name: 2 * value for name, value in field.parameters.items()}
    assert fitted(data, field.equation, wrong).replay().error > 0.15


@pytest.mark.parametrize(
    ("u", "text"),
    [
        (DRIFT, DRIFTING),
        (movie(wave(c=4, d=2, bx=6), 80, duration=0.8), "u_tt + 2*u_t = 4*lap(u) - 6*u_x"),
        (DRIFT.where(np.hypot(DRIFT.x - 0.5, DRIFT.y - 0.5) < 0.45), DRIFTING),
        (DRIFT.where(np.random.default_rng(0).random(DRIFT.shape) > 0.15), DRIFTING),
        (DRIFT.isel(t=[0, 3, 4, 9, 15, 16, 22, 30, 41, 49], y=slice(None, None, -1)).T, DRIFTING),
        (DRIFT.isel(x=[*range(0, 14, 2), *range(14, 48)]) + 1e4, DRIFTING),
        (movie(spot(0.01, 0.15), 20, 300).chunk(x=70), "u_t = 0.01*lap(u) - 0.15*u_x"),
        (movie(spot(1e-5, 0.15)), "u_t = 1e-5*lap(u) - 0.15*u_x"),
        (snapshot(lambda x, y: np.exp(8 * x) + np.exp(5 * y + 3)), "lap(u) - 8*u_x - 5*u_y = 0"),
        (
            movie(lambda t, x, y: np.sin(5 * t) * np.exp(3 * x) * np.sin(3 * y) + 5 * t * x * y, 30),
            "lap(u) = 0",
        ),
        (movie(lambda t, x, y: np.sin(5 * t) * np.exp(x) * np.sin(3 * y), 9), "lap(u) = -8*u"),
        (movie(heat(0.1, [(1, 1, 1)])).isel(y=20, x=[2, 9, 20, 27, 36, 45]), "u_t = 0.2*u_xx"),
    ],
)
def test_layouts(u, text):
    replayed = fitted(u, text).replay()
    assert set(replayed.data.dims) == set(u.dims)
    assert 0 < replayed.error < 0.02
    assert replayed.replay.isnull().equals(replayed.data.isnull())
    np.testing.assert_allclose(replayed.difference, replayed.replay - replayed.data, atol=1e-9)


def test_a_tilted_mound_on_dry_ground():
    def barenblatt(t, x, y):
        x, y = 8 * x - 4, 8 * y - 4
        return np.maximum(0.3 / (t + 1) ** 0.5 - (x**2 + x * y + y**2) / (12 * (t + 1)), 0)

    text = "u_t = (dx(dx(u**2)) - dx(dy(u**2)) + dy(dy(u**2)))/64"
    assert fitted(movie(barenblatt, 30, 80, duration=4), text).replay().error < 0.02


def test_the_error_of_the_eight_is_about_the_noise():
    assert 0.09 < fitted(noisy(DRIFT, 0.1, 0), DRIFTING).replay().error < 0.11
    # A wave never forgets the noise in its starting velocity.
    assert 0.09 < fitted(noisy(WAVE, 0.1, 0), "u_tt = lap(u)").replay().error < 0.25


def test_coupled_fields_and_repeats():
    field = make_field("gray_scott", 0)
    model = fitted([field.data, field.data.isel(t=slice(9))], field.equation, field.parameters)
    assert model.replay(repeat=1).replay.sizes == {"field": 2, **field.data.isel(t=slice(9)).u.sizes}
    with pytest.raises(InputError, match="repeat must be at most 1"):
        model.replay(repeat=2)
    with pytest.raises(InputError, match="no data"):
        Model("u_t = u_xx").replay()


@pytest.mark.parametrize("name", ["fisher", "gray_scott", "porous_fronts"])
def test_a_forecast_meets_the_frames_that_were_held_back(name):
    field = make_field(name, 0)
    past, future = field.data.isel(t=slice(-20)), field.data.isel(t=slice(-20, None))
    found = fitted(past, field.equation, field.parameters).forecast(future.t)
    assert type(found) is type(future)
    errors = abs(found - future).max() / future.std()
    assert (errors.to_dataarray() if isinstance(errors, xr.Dataset) else errors).max() < 0.05


def test_a_forecast_finds_the_edges_and_speaks_in_dates():
    dates = pd.date_range("2026-01-01", periods=60, freq="s")
    u = WAVE.assign_coords(t=dates)
    model = fitted(noisy(u[:45], 0.01, 0), "u_tt = c*lap(u)", {"c": (1.5 / 59) ** 2})
    found = model.forecast(dates[50:])
    assert "held" in found.assumptions
    assert (found - u).std() < 0.05 * u.std()
    assert found.sizes["t"] == 10
    assert (model.forecast(dates[50:], edges="insulated") - u).std() > 0.2 * u.std()
    for t, cause in ((dates[:3], "from the last frame on"), ([1, 2], "Dates are mixed")):
        with pytest.raises(InputError, match=cause):
            model.forecast(t)


def test_a_complex_forecast_is_complex():
    t, x = (
        xr.DataArray(along, {name: along})
        for name, along in (("t", np.arange(20) / 20), ("x", np.arange(-15, 15, 0.2)))
    )
    u = np.exp(0.5j * t) / np.cosh(x)
    found = fitted(u, "u_t = 0.5j*u_xx + 1j*abs(u)**2*u").forecast(3)
    assert abs(found - np.exp(1.5j) / np.cosh(x)).max() < 1e-3
