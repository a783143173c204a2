import numpy as np
import pytest
import xarray as xr
from scipy.ndimage import gaussian_filter

from pdeid import identify
from testbed.reference import CAMERAS, noisy, saturated
from tests.identification.movies import DRIFT, DRIFT_TRUTH, WAVE, movie

STEADY = movie(lambda t, x, y: np.exp(3 * x) * np.sin(3 * y), 30)


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_camera_seldom_hides_the_answer_and_never_makes_it_wrong(camera):
    found = {number: identify(CAMERAS[camera](u, 0)) for number, u in {2: DRIFT, 3: STEADY, 5: WAVE}.items()}
    missed = [verdict for number, verdict in found.items() if verdict.equation != number]
    assert all(verdict.status == "undetermined" for verdict in missed), missed
    # The worst camera in docs/accuracy.md hides one answer in three.
    assert len(missed) <= 1, missed


def test_correlated_noise_is_no_rival_and_widens_the_interval():
    white, grainy = (identify(noisy(DRIFT, 0.1, correlation=width)) for width in (0, 1.5))
    assert grainy.equation == 2
    assert np.ptp(grainy.intervals["c"]) > 2 * np.ptp(white.intervals["c"])


@pytest.mark.parametrize("seed", range(4))
def test_correlated_noise_is_no_shaking_stage(seed):
    small = DRIFT.coarsen(x=DRIFT.sizes["x"] // 32, y=DRIFT.sizes["y"] // 32, boundary="trim").mean()
    found = identify(noisy(small, 0.5, seed, correlation=1.5))
    assert 2 in [one.equation for one in found.candidates]
    assert not [note for note in found.assumptions if "put down to" in note]


def test_a_fixed_pattern_does_no_harm():
    pattern = 0.2 * float(DRIFT.std()) * np.random.default_rng(0).standard_normal(DRIFT.shape[1:])
    assert identify(DRIFT + pattern).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.01)


def test_saturated_patches_are_left_out():
    found = identify(saturated(DRIFT, 0.01))
    assert found.coefficients == pytest.approx(DRIFT_TRUTH, rel=0.02)
    assert "clipped" in found.assumptions[0]


def test_shot_noise():
    counts = DRIFT.copy(data=np.random.default_rng(0).poisson(200 * DRIFT.values + 2))
    assert identify(counts).coefficients == pytest.approx(DRIFT_TRUTH, rel=0.05)


@pytest.mark.parametrize(("gamma", "tolerance"), [(1, 0.03), (1.2, 0.15)])
def test_photobleaching_recovery_in_six_megapixel_frames(gamma, tolerance):
    times, c, rng = [0, 86, 140, 260, 410, 640], 6.0, np.random.default_rng(0)
    y, x = np.mgrid[-130:120, -120:140]
    bleached = (np.hypot(x, y) < 25) * 0.7
    frames = [
        np.kron(1 - gaussian_filter(bleached, np.sqrt(2 * c * (t + 20)) / 4), np.ones((4, 4))) for t in times
    ]
    grain = rng.standard_normal(frames[0].shape)
    values = np.array(frames) ** gamma + 0.03 * (grain + rng.standard_normal((6, *grain.shape)))
    found = identify(xr.DataArray(values, {"t": times}, ("t", "y", "x")))
    assert found.equation == 1
    assert found.coefficients["c"] == pytest.approx(c, rel=tolerance)
