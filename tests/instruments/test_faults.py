"""Faults that passed for something else, on closed forms. No cause may be named that is not there."""

import numpy as np
import pytest
import xarray as xr
from scipy.special import erfc

import pdeid
from pdeid.preparation.faults import mended
from testbed.instruments import effects

T, X = np.arange(120.0)[:, None], np.arange(12) * 20.0
HEAT = "T_t = D*T_xx"


def rod(values=None, loss=0.0):
    """Twelve thermocouples on a rod with D = 100."""
    if values is None:
        values = 900 / (900 + 200 * T) ** 0.5 * np.exp(-((X - 80) ** 2) / (1800 + 400 * T) - loss * T)
    noise = 0.05 * np.random.default_rng(0).normal(size=values.shape)
    return xr.DataArray(22 + values + noise, {"t": T[:, 0], "x": X}, name="T")


def spot(points=48, frames=50):
    """With D = 1."""
    t, x = np.linspace(0, 25, frames), np.linspace(-20, 20, points)
    width = 9 + 2 * t[:, None, None]
    return xr.DataArray(9 / width * np.exp(-(x**2 + x[:, None] ** 2) / 2 / width), {"t": t, "y": x, "x": x})


def said(result):
    return " ".join([result.reason, *result.assumptions])


def test_a_line_shows_no_flow_along_an_axis_that_it_lacks():
    assert [name for name, *_ in pdeid.identify(rod()).rows] == ["e", "d", "c", "bx", "decay time"]


@pytest.mark.parametrize(("one", "other"), [(5, 6), (1, 2), (2, 9)])
def test_swapped_leads_are_named_and_exchanged(one, other):
    u = rod()
    u[:, [one, other]] = u.values[:, [other, one]]
    found = pdeid.identify(u)
    assert found.coefficients["c"] == pytest.approx(100, rel=0.01)
    assert f"x = {X[one]:g} and {X[other]:g}" in said(found)


@pytest.mark.parametrize("reading", [85.0, 22 + np.sin(T[:, 0] / 9)])
def test_a_stuck_or_loose_sensor_is_named_and_left_out(reading):
    u = rod()
    u[:, 4] = reading
    model = pdeid.fit(u, HEAT)
    assert model.holds and model.parameters["D"] == pytest.approx(100, rel=0.01)
    assert "sensor at x = 80" in said(model)


@pytest.mark.parametrize(
    "values",
    [
        50 * erfc(np.abs(X - 100) / np.sqrt(400 * T + 1e-9)),  # held hot at one sensor
        50 * np.exp(-((X - 100) ** 2) / (1 + 400 * T)) / np.sqrt(1 + 400 * T),  # hot at first, at one sensor
        np.sin(np.pi * X / 100) * np.cos(T / 5),  # with nodes at sensors
    ],
)
def test_a_kink_a_sharp_start_and_a_node_are_no_faults(values):
    assert mended(rod(values).to_dataset())[1] == []


@pytest.mark.parametrize("gain", [0, 0.01])
def test_the_true_law_holds_for_sensors_with_small_errors_of_calibration(gain):
    offsets, gains = np.random.default_rng(1).normal(size=(2, 12))
    model = pdeid.fit(rod() * (1 + gain * gains) + 0.3 * offsets, HEAT)
    assert model.holds and "offset" in said(model)
    assert model.parameters["D"] == pytest.approx(100, rel=0.01)


def test_offsets_do_not_hide_a_loss():
    assert not pdeid.fit(rod(loss=0.003) + 0.3 * np.random.default_rng(1).normal(size=12), HEAT).holds


def test_a_loggers_glitches_do_not_reach_the_simulation():
    u = rod()
    u[40, 5], u[70, 1], u[119, 11] = 85, -127, 0
    model = pdeid.fit(u, HEAT)
    assert model.holds and model.parameters["D"] == pytest.approx(100, rel=0.01)
    assert "3 of the values" in said(model)


@pytest.mark.parametrize("points", [48, 256])  # The second is averaged down first.
def test_cosmic_rays_are_no_flash(points):
    u, random = spot(points), np.random.default_rng(1)
    counts = effects.cosmic_rays(20, 3000)(100 + random.poisson(200 * u), random).astype("u2")
    found = pdeid.identify(u.copy(data=counts))
    assert found.coefficients["c"] == pytest.approx(1, rel=0.03)
    assert "spikes" in said(found) and "flash" not in said(found)


def test_a_lag_that_the_noise_does_not_show_is_no_response_and_does_not_hold():
    u, random = spot(), np.random.default_rng(2)
    u = u.copy(data=effects.lag(0.85)(u.values, random) + 0.002 * random.normal(size=u.shape))
    model = pdeid.fit(u, "u_t = D*lap(u)")
    assert model.misfit > 0.1 and not model.holds
    assert "change of scale" not in said(model) + said(pdeid.identify(u))


@pytest.mark.parametrize("rate", [400, 500, 600])
def test_a_string_that_is_filmed_too_slowly_is_no_fault_of_the_stage(rate):
    t, x, n = np.arange(100) / rate, np.linspace(0, 0.65, 60), np.arange(1, 30)[:, None, None]
    modes = np.sin(n * np.pi * x / 0.65) * np.cos(n * np.pi * 100 / 0.65 * t[:, None])
    values = np.sum(np.sin(0.3 * np.pi * n) / n**2 * modes, axis=0)
    values += 0.01 * np.random.default_rng(1).normal(size=values.shape)
    found = pdeid.identify(xr.DataArray(values, {"t": t, "x": x}))
    assert found.model is None or found.derived["wave_speed"] == pytest.approx(100, rel=0.01)
    assert "too far apart" in said(found) and "put down to" not in said(found)
