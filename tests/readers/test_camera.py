"""The dark offset, the lamp and its flicker."""

import numpy as np
import pytest

from pdeid import InputError, load
from testbed.saving import folder, image, srgb

Y, X = np.mgrid[:60, :80]
TRUTH = np.array(
    [1 - 0.6 * 40 / w * np.exp(-((X - 50) ** 2 + (Y - 35) ** 2) / w) for w in 40 + 4.0 * np.arange(20)]
)
LAMP = 1000 * np.exp(-((X - 40) ** 2 + (Y - 30) ** 2) / 60**2)
GAIN = np.exp(-np.arange(20) / 50)[:, None, None]
OPTIONS = {"dims": "t,y,x", "level": "0:25,0:20"}


def error(u):
    return float(abs((u / u[:, :20, :25].mean()).values - TRUTH).mean(axis=(1, 2)).max())


def test_dark_as_a_number_or_an_image(here):
    pattern = 100 + 5.0 * (X % 3)
    for dark, given in (
        (100, 100),
        (100, "100"),
        (pattern, pattern),
        (pattern, np.stack([pattern - 1, pattern + 1])),
    ):
        u = load(dark + TRUTH * LAMP * GAIN, dark=given, reference=dark + LAMP, **OPTIONS)
        assert error(u) < 1e-5


def test_a_dark_frame_may_lie_among_the_frames(here):
    folder(here / "f", np.rint(100 + 30 * TRUTH * LAMP).astype("u2"), "{}.png", image)
    image(here / "f/0.png", np.full(X.shape, 100, "u2"))
    assert np.allclose(load("f", dark="f/0.png"), 30 * TRUTH * LAMP, atol=0.51)


def test_a_dark_number_is_a_stored_value(here):
    counts = srgb(TRUTH[0] / 2 + 0.02)
    image("u.png", counts)
    assert np.allclose(
        load("u.png", gamma="sRGB", dark=float(srgb(np.array(0.02)))), TRUTH[0] / 2, atol=0.004
    )


@pytest.mark.parametrize("dark", [0, 100, 2000])
def test_level_finds_the_dark_offset_from_an_uneven_lamp(dark):
    frames = dark + np.random.default_rng(0).poisson(10 * TRUTH * LAMP * GAIN) / 10
    u = load(frames, reference=dark + LAMP, **OPTIONS)
    known = load(frames, reference=dark + LAMP, dark=dark, **OPTIONS)
    assert float(abs(u / u.mean() - known / known.mean()).max()) < 0.02


@pytest.mark.parametrize("noisy", [False, True])
def test_level_asks_where_nothing_tells_the_dark_offset(noisy):
    frames = 100 + (np.random.default_rng(0).poisson if noisy else np.asarray)(200 * TRUTH * GAIN)
    with pytest.raises(InputError, match="dark="):
        load(frames, **OPTIONS)
    assert error(load(frames, dark=100, **OPTIONS)) < (0.07 if noisy else 1e-5)


def test_a_steady_lamp_needs_no_dark():
    assert np.allclose(load(100 + 200 * TRUTH, **OPTIONS), 100 + 200 * TRUTH, rtol=1e-4)
