import json

import numpy as np
import pytest

from pdeid import InputError, identify
from pdeid.equations.paper_form import equation_latex, equation_text
from testbed.reference import noisy
from tests.identification.movies import DRIFT, MODES, WAVE, heat, layers, movie, snapshot, spot, wave

DAMPED = movie(wave(c=4, d=2, bx=6), 80, duration=0.8)


def test_derived_figures_and_units():
    u = DAMPED.assign_coords(
        {axis: DAMPED[axis].assign_attrs(units=unit) for axis, unit in zip("txy", "smm", strict=True)}
    )
    found = identify(u)
    assert found.derived == pytest.approx({"wave_speed": 2, "decay_time": 1, "peclet": 1.5}, rel=0.002)
    assert found.units == {
        "e": "",
        "d": "1/s",
        "c": "m²/s²",
        "bx": "m/s²",
        "by": "m/s²",
        "wave_speed": "m/s",
        "decay_time": "s",
        "peclet": "",
    }
    assert identify(DAMPED).units["c"] is None


def test_decay_time_of_diffusion_is_that_of_the_slowest_mode():
    assert identify(movie(heat(0.02))).derived["decay_time"] == pytest.approx(
        1 / (0.04 * np.pi**2), rel=0.002
    )


def test_evidence_and_the_bound_on_an_absent_term():
    found = identify(noisy(WAVE, 0.1))
    assert [evidence.present for evidence in found.evidence.values()] == [True, False, False]
    assert found.evidence["u_tt"].share == pytest.approx(0.5, abs=0.01)
    low, high = found.intervals["d"]
    assert found.coefficients["d"] == 0
    assert -0.1 < low <= 0 <= high < 0.1
    assert low < high


def test_an_equation_is_written_with_its_numbers():
    coefficients = {"e": 1, "d": 0, "c": 2.5e-7, "bx": -3, "by": 0}
    assert equation_text(coefficients) == "u_tt − 2.5e-07 ∇²u − 3 u_x = 0"
    assert equation_latex(coefficients) == r"u_{tt} - 2.5\times 10^{-7}\,\nabla^2 u - 3\,u_x = 0"


def test_it_shows_as_text_html_and_json():
    found = identify(DRIFT.assign_attrs(assumptions="<b>$5"))
    assert found.text == "u_t − 0.01 ∇²u + 0.15 u_x − 0.1 u_y = 0"
    assert str(found).startswith("u_t = 0.01*lap(u) - 0.15*u_x + 0.1*u_y\nIdentified: equation 2")
    assert "Misfit" in str(found)
    assert found.model.latex in found._repr_html_()
    assert "&lt;b&gt;" in found._repr_html_()
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["equation"] == 2


@pytest.mark.parametrize(
    "u",
    [
        DRIFT,
        DAMPED,
        DRIFT.where(np.hypot(DRIFT.x - 0.5, DRIFT.y - 0.5) < 0.45),
        DRIFT.isel(t=[0, 3, 4, 9, 15, 16, 22, 30, 41, 49], y=slice(None, None, -1)).transpose("y", "x", "t"),
        movie(spot(0.01, 0.15), 20, 300),
        snapshot(layers),
        movie(lambda t, x, y: np.sin(5 * t) * np.exp(3 * x) * np.sin(3 * y) + 5 * t * x * y, 30),
    ],
)
def test_the_replay_follows_the_data(u):
    replayed = identify(u).replay()
    assert set(replayed.data.dims) == set(u.dims)
    assert 0 < replayed.error < 0.02
    np.testing.assert_allclose(replayed.difference, replayed.replay - replayed.data, atol=1e-9)


def test_the_replay_s_error_is_about_the_noise():
    assert 0.09 < identify(noisy(DRIFT, 0.1)).replay().error < 0.12


def test_no_replay_without_an_equation():
    with pytest.raises(InputError, match="no equation"):
        identify(movie(heat(0.1, MODES[:1]))).replay()
