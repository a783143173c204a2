import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdeid.preparation.gaps import filled
from pdeid.preparation.noise import probes
from pdeid.weak_form.basis import Basis
from pdeid.weak_form.bumps import bumps, even_knots, graded_knots
from pdeid.weak_form.modes import colouring, space_modes, time_modes
from pdeid.weak_form.rows import long_wave_variance

T, X = np.linspace(0, 1, 30), np.linspace(0, 1, 24)
DISC = np.hypot(X[:, None] - 0.5, X - 0.5) < 0.52


def basis(correlation=(), valid=DISC):
    space = space_modes((X, X), valid, (12, 12), correlation)
    return Basis(time_modes(T, even_knots(len(T), 4)), space, dict.fromkeys("txy", 1.0))


@given(st.integers(20, 200), st.integers(1, 12), st.floats(0, 0.8))
def test_bumps_integrate_derivatives_on_uneven_points(points, count, jitter):
    x = (np.arange(points) + jitter * np.random.default_rng(0).random(points)) / points
    weights = bumps(x, even_knots(points, count))
    for order in (1, 2):
        expected = weights[0] @ (3**order * np.sin(3 * x + order * np.pi / 2))
        assert np.abs(weights[order] @ np.sin(3 * x) - expected).max() < 1e-3 * np.abs(expected).max()


def test_graded_knots_stay_a_point_apart():
    knots = graded_knots(1 / np.arange(1, 100) ** 2, 12)
    assert (knots[0], knots[-1]) == pytest.approx((0, 99))
    assert 0.9 < np.diff(knots).min() < np.diff(knots).max() / 5


def test_columns_balance_for_a_solution_and_ignore_what_is_masked():
    u = np.exp(-T[:, None, None] + 2 * X[:, None]) * np.sin(3 * X)
    columns = basis().integrals(np.where(DISC, u, 1e6), ["tt", "t", "xx", "yy", "x"])
    left = np.tensordot([1, 2, -1, -1, -2], columns, axes=1)  # 1 − 2 − 4 + 9 − 4 = 0
    assert np.linalg.norm(left) < 1e-3 * np.linalg.norm(columns[2])


@pytest.mark.parametrize("valid", [DISC, np.ones_like(DISC)], ids=["disc", "square"])
@pytest.mark.parametrize("lags", [(), (0.6, 0.15)])
def test_the_predicted_noise_is_that_of_simulated_noise(lags, valid):
    colour = colouring(lags, len(X))
    noise = 2 * colour @ np.random.default_rng(0).standard_normal((300, len(T), len(X), len(X))) @ colour
    tested = basis((lags, lags), valid)
    derivatives = ["", "t", "tt", "x", "yy", "txx", "xxyy", "xxxxxx"]
    measured = tested.integrals(noise, derivatives).var(axis=0) / tested.noise(derivatives).of_each()
    assert measured.mean(axis=(1, 2)) == pytest.approx(4, rel=0.05)
    flicker = np.einsum("pt,ntxy->npxy", probes(T), noise)
    assert long_wave_variance(tested, flicker).mean() == pytest.approx(4, rel=0.05)


def test_gaps_are_bridged_exactly_for_cubics_and_holes_stay():
    u = (X[:, None] ** 3 + X[:, None] * X**2)[None]
    gappy = u.copy()
    gappy[0, 4, 4] = gappy[0, 10] = gappy[0, 15:20, 15:20] = np.nan
    careful, bold = filled(gappy, (X, X)), filled(gappy, (X, X), boldly=True)
    assert careful[0, 4, 4] == pytest.approx(u[0, 4, 4])
    assert np.isnan(careful[0, 10]).all()
    assert bold[0, 10] == pytest.approx(u[0, 10])
    assert np.isnan(bold).sum() == 25
