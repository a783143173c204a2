"""Closed-form solutions and plain finite-difference codes, on the unit square."""

import numpy as np
import xarray as xr
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter

MODES = ((1, 1, 1), (2, 1, 0.7), (1, 3, -0.5), (3, 2, 0.4), (4, 4, 0.2))


def movie(formula, frames=50, points=48, duration=1.0, times=None):
    t = np.linspace(0, duration, frames) if times is None else np.array(times, float)
    x = np.linspace(0, 1, points)
    values = formula(t[:, None, None], x[:, None], x) + np.zeros((len(t), points, points))
    return xr.DataArray(values, {"t": t, "x": x, "y": x})


def snapshot(formula, points=48):
    return movie(lambda t, x, y: formula(x, y), 1, points).squeeze("t", drop=True)


def spot(c, bx=0, by=0, width=0.08, x0=0.45):
    def formula(t, x, y):
        spread = width**2 + 2 * c * t
        return np.exp(-((x - x0 - bx * t) ** 2 + (y - 0.5 - by * t) ** 2) / (2 * spread)) * width**2 / spread

    return formula


def layers(x, y):
    """Of ∇²u = 8u_x + 5u_y. Any three of them would also solve an anisotropic ∇²u = k·u."""
    return (
        np.exp(8 * x) + np.exp(5 * y + 3) + np.exp(8 * x + 5 * y - 5) + 999 * np.exp(2.5 * y - 0.717 * x - 2)
    )


def _modes(course, modes):
    return lambda t, x, y: sum(
        height * course(t, np.pi * m, np.pi * n) * np.sin(m * np.pi * x) * np.sin(n * np.pi * y)
        for m, n, height in modes
    )


def heat(c, modes=MODES, reaction=0, c_y=None):
    return _modes(lambda t, p, q: np.exp(-(c * p**2 + (c_y or c) * q**2 + reaction) * t), modes)


def wave(c=1, d=0, bx=0, modes=MODES, mass=0):
    def course(t, p, q):
        frequency = np.emath.sqrt(c * (p**2 + q**2) + mass + bx**2 / (4 * c) - d**2 / 4)
        return np.exp(-d * t / 2) * np.cos(frequency * t).real

    return lambda t, x, y: np.exp(bx * x / (2 * c)) * _modes(course, modes)(t, x, y)


POINTS = 48
X, Y = np.arange(POINTS)[:, None] / POINTS, np.arange(POINTS) / POINTS


def laplacian(u):
    return (sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u) * POINTS**2


def slope(u, axis):
    return (np.roll(u, -1, axis) - np.roll(u, 1, axis)) * POINTS / 2


def stepped(force, dt, scheme="forward Euler", frames=60, steps=1):
    """u_t = force(u), or u_tt = force(u) for a scheme with "wave" in its name, with periodic edges."""
    u = gaussian_filter(np.random.default_rng(0).standard_normal((POINTS, POINTS)), 3.5, mode="wrap")
    u, v, kept = u / np.abs(u).max(), np.zeros(u.shape), []
    rates = np.fft.fft2(force(np.eye(1, u.size).reshape(u.shape)))
    for step in range(frames * steps):
        kept += [u] * (step % steps == 0)
        if scheme == "forward Euler":
            u = u + dt * force(u)
        elif scheme == "backward Euler":
            u = np.fft.ifft2(np.fft.fft2(u) / (1 - dt * rates)).real
        elif scheme == "leapfrog wave":
            v = v + dt * force(u)
            u = u + dt * v
        elif scheme == "forward Euler wave":
            u, v = u + dt * v, v + dt * force(u)
        else:
            new = np.fft.ifft2(np.fft.fft2(u + dt * v) / (1 - dt**2 * rates)).real
            u, v = new, (new - u) / dt
    return xr.DataArray(np.array(kept), {"t": np.arange(frames) * steps * dt, "x": Y, "y": Y})


ANY_VALUES = arrays(
    np.float32,
    st.tuples(st.integers(1, 12), st.integers(5, 20), st.integers(5, 20)),
    elements=st.floats(-1e6, 1e6, width=32) | st.just(np.nan),
)
DRIFT = movie(spot(0.01, 0.15, -0.1))
DRIFT_TRUTH = {"e": 0, "d": 1, "c": 0.01, "bx": 0.15, "by": -0.1}
WAVE = movie(wave(), 60, duration=1.5)
