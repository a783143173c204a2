import numpy as np
import pytest
import xarray as xr
from hypothesis import given

import pdeid
from testbed.reference import noisy
from tests.identification.movies import ANY_VALUES, DRIFT, WAVE, movie, wave

pytestmark = pytest.mark.filterwarnings("error")
LAYERS = movie(lambda t, x, y: np.exp(8 * x) + np.exp(6 * y + 2), 20)


def balance(u):
    features = pdeid.extract_features(u, ["balance"])[0].to_series()
    return {name.removeprefix("balance_"): value for name, value in features.items()}


@pytest.mark.parametrize("noise", [0, 0.1])
def test_known_balances(noise):
    undamped, damped, drift, layers = (
        balance(noisy(u, noise)) for u in (WAVE, movie(wave(d=3), 60, duration=1.5), DRIFT, LAYERS)
    )
    assert (undamped["u_tt_share"], undamped["laplacian_share"]) == pytest.approx((0.5, 0.5), abs=0.01)
    assert damped["u_t_share"] > 0.1 > 0.01 > drift["u_tt_share"]
    assert drift["peclet"] == pytest.approx(18.03 / 22.03, abs=0.01)
    assert layers["peclet"] == pytest.approx(10 / 14, abs=0.01)
    assert layers["wide_peclet"] > 0.5  # Any tensor fits with some flow, but u_xy = 0 is no diffusion.
    assert layers["change"] < 0.2 < 0.9 < drift["change"]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_known_further_terms(noise):
    def spot(t, x, y):
        """c = 0.02 and k = 0.8, with three times as much diffusion along the diagonal as across it."""
        along, across = 0.01 + 4 * 0.03 * t, 0.01 + 4 * 0.01 * t
        exponent = (x + y - 1) ** 2 / 2 / along + (x - y) ** 2 / 2 / across + 0.8 * t
        return 5 + np.exp(-exponent) / np.sqrt(along * across)

    found, plain = balance(noisy(movie(spot), noise)), balance(noisy(DRIFT, noise))
    assert (found["wide_decay"], found["wide_anisotropy"]) == pytest.approx((40 / 56, 0.5 / 0.8), abs=0.02)
    assert max(plain["wide_decay"], plain["wide_anisotropy"], found["wide_peclet"]) < 0.02
    assert found["wide_misfit"] < 0.01 < 0.05 < found["misfit"]


def test_scale_and_offset_change_nothing():
    u = noisy(DRIFT, 0.1)
    assert balance(1e4 - 1e-3 * u) == pytest.approx(balance(u), abs=1e-3)


def test_a_wall_does_not_hide_the_chamber_that_moves():
    u = noisy(WAVE.where(WAVE.x < 0.25, 0), 0.1).where(abs(WAVE.x - 0.26) > 0.02)
    assert balance(u)["u_tt_share"] > 0.4


@given(ANY_VALUES)
def test_features_are_finite_for_any_field(values):
    values[0, 0, 0] = 1
    features = np.array(list(balance(xr.DataArray(values, dims=("t", "x", "y"))).values()))
    assert ((features >= 0) & (features <= 1)).all()


@pytest.mark.parametrize("study", [pdeid.Study(samples=8, noise=0.1), pdeid.Study.varied(samples=8)])
def test_they_transfer_to_an_unseen_equation(study):
    features = pdeid.extract_features(pdeid.make_dataset(study), ["balance"])
    assert pdeid.leave_one_out(features).accuracy > 0.95
