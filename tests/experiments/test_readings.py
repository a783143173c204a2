import holoviews as hv
import numpy as np
import pytest
import xarray as xr
from scipy.special import erf

import pdeid
from pdeid.equations import EQUATIONS
from pdeid.experiments.readings import (
    coefficient_readings,
    envelope_decay,
    front_speed,
    reading_errors,
    regression,
)
from pdeid.plots.readings import readings_plot
from testbed.reference import make_case

t, x, y = (
    xr.DataArray(values, {name: values})
    for name, values in zip("txy", (np.arange(500) * 1e-4, *[np.linspace(0, 1, 21)] * 2), strict=True)
)


@pytest.mark.parametrize("speed", [10, 17])
def test_the_speed_of_a_travelling_step(speed):
    assert front_speed(7 + erf((speed * t - x) / 0.02) + 0 * y) == pytest.approx(speed, rel=0.005)


@pytest.mark.parametrize("d", [0, 120, 250])
def test_the_decay_of_a_ripple_on_a_trend(d):
    ripple = np.exp(-d * t / 2) * np.sin(1200 * t) / np.sqrt(t + 1e-4)
    assert envelope_decay(1e-3 * ripple + t - 5 * t**2 + 0 * x + 0 * y) == pytest.approx(d, abs=5)


def test_a_still_movie_has_no_front_and_no_envelope():
    still = 0 * t + x * y
    assert np.isnan([front_speed(still), envelope_decay(still)]).all()


def test_regression_recovers_another_solvers_coefficients():
    case = make_case(8, 3)
    assert regression(case.u, EQUATIONS[8]) == pytest.approx(case.coefficients, rel=0.03)


@pytest.fixture(scope="module")
def readings():
    return coefficient_readings(pdeid.make_dataset(pdeid.Study(samples=2)))


def test_the_papers_readings_are_near_the_truth_on_its_own_study(readings):
    errors = reading_errors(readings)
    assert errors.sel(approach="front speed", coefficient="c") < 0.05
    assert errors.sel(approach="envelope decay", coefficient="d") < 0.05


def test_only_free_coefficients_are_read(readings):
    read = readings.truth.notnull().values[:8].tolist()
    assert read[1] == [True, False, True]  # Convection-diffusion: d is 1.
    assert read[2] == [False, False, False]  # Laplace: c is 1.
    assert read[7] == [True, True, True]
    assert readings.estimate.where(readings.truth.isnull()).isnull().all()


def test_the_plot_shows_the_methods_that_apply(readings):
    plot = readings_plot(readings, "d")
    assert "front speed" not in [layer.label for layer in plot]
    marks = next(layer for layer in plot if layer.label == "envelope decay")
    np.testing.assert_array_equal(marks["x"], readings.truth.sel(coefficient="d").dropna("sample"))
    hv.render(plot)


def test_movies_without_their_truth_are_refused():
    with pytest.raises(pdeid.InputError, match="make_dataset"):
        coefficient_readings(pdeid.make_dataset(pdeid.Study(samples=1)).drop_vars("c"))
