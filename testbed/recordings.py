"""Blobs and sparse recordings with their truth, from closed forms and from plain differences."""

import numpy as np
import xarray as xr
from scipy.integrate import solve_ivp
from scipy.special import erfc

POINTS, FRAMES = 64, 60
PIXELS = np.arange(float(POINTS))
K = np.hypot(*np.meshgrid(*[2 * np.pi * np.fft.fftfreq(POINTS)] * 2))
T = np.arange(float(FRAMES))[:, None, None]
# The text, c, and each Fourier mode's courses: from a start and, if that is unknown, from a velocity.
BLOBS = {
    "diffuse": ("u_t = c*lap(u)", 0.4, lambda c: [np.exp(-c * K**2 * T)]),
    "ripple from rest": ("u_tt = c*lap(u)", 0.4, lambda c: [np.cos(c**0.5 * K * T)]),
    "ripple": (
        "u_tt = c*lap(u)",
        0.4,
        lambda c: [np.cos(c**0.5 * K * T), T * np.sinc(c**0.5 * K * T / np.pi)],
    ),
}


def blobs(kind, rng):
    """A periodic movie, and the Fourier amplitudes of its start."""
    _, c, courses = BLOBS[kind]

    def some(height):
        places, widths = rng.uniform(14, 50, (4, 2)), rng.uniform(2.5, 5, 4)
        squares = (PIXELS[:, None, None] - places[:, 0]) ** 2 + (PIXELS[:, None] - places[:, 1]) ** 2
        return np.fft.fft2(
            np.exp(-squares / (2 * widths**2)) @ (height * rng.uniform(0.5, 1, 4)), norm="ortho"
        )

    amplitudes = [some(height) for height, _ in zip((1, 0.03), courses(c), strict=False)]
    values = np.fft.ifft2(sum(map(np.multiply, amplitudes, courses(c))), norm="ortho").real
    return xr.DataArray(values, {"t": T.ravel(), "x": PIXELS, "y": PIXELS}), amplitudes


def noisy(u, share, rng):
    return u + share * float(u.std()) * rng.standard_normal(u.shape)


def _sensors(rng):
    return np.linspace(0.02, 0.27, 6) + rng.uniform(-0.012, 0.012, 6)


def heated_rod(rng, loss=0.0):
    """Six thermometers along a long rod, whose end is brought to 80 °C. `loss` is to the air, in 1/s."""
    D, t, x = rng.uniform(0.6, 1.2) * 1e-4, np.arange(1.0, 600, 3)[:, None], _sensors(rng)
    depth, late = x / np.sqrt(4 * D * t), np.sqrt(loss * t)
    rise = sum(np.exp(sign * x * np.sqrt(loss / D)) * erfc(depth + sign * late) for sign in (-1, 1)) / 2
    return xr.DataArray(20 + 60 * rise, {"t": t.ravel(), "x": x}), "u_t = D*u_xx", {"D": D}


def angstrom_rod(rng):
    """Ångström's method: the end's temperature swings, with a third harmonic, and the rod loses heat."""
    D, k, t, x = rng.uniform(0.6, 1.2) * 1e-4, 2e-3, np.arange(1500.0)[:, None], _sensors(rng)
    waves = ((0, 30), (2 * np.pi / 300, 10), (6 * np.pi / 300, 3))
    u = 20 + sum(size * np.exp(1j * w * t - np.sqrt((k + 1j * w) / D) * x).real for w, size in waves)
    return xr.DataArray(u, {"t": t.ravel(), "x": x}), "u_t = D*u_xx - k*(u - u0)", {"D": D, "k": k, "u0": 20}


def plucked_string(rng):
    """Eight pickups."""
    c, t, x = rng.uniform(0.8, 1.3), np.linspace(0, 4, 120)[:, None], np.linspace(0.1, 0.9, 8)
    u = sum(np.sin(n * np.pi * x) * np.cos(n * np.pi * c * t + rng.uniform(0, 6)) / n for n in (1, 2, 3))
    return xr.DataArray(u, {"t": t.ravel(), "x": x}), "u_tt = c*u_xx", {"c": c**2}


def cooling_fin(rng):
    """Ten thermometers, and no time."""
    m, x = rng.uniform(6, 12), np.linspace(0, 0.3, 10)
    return (
        xr.DataArray(20 + 60 * np.cosh(m * (0.3 - x)) / np.cosh(0.3 * m), {"x": x}),
        "u_xx = a*(u - 20)",
        {"a": m**2},
    )


def scratch(rng, drift=0.0):
    """Cells that close a gap: 38 columns at five times. `drift` is in µm/h."""
    D, r, K, x = rng.uniform(300, 900), rng.uniform(0.04, 0.06), 1.7e-3, np.arange(5.0, 1900, 10)
    start = (
        5e-4 * (1 - 0.5 * (np.tanh((x - 700) / 60) - np.tanh((x - 1200) / 60))) * (1 + 0.1 * np.sin(x / 170))
    )

    def rate(_, u):
        wide = np.pad(u, 2, "symmetric")
        spread = np.convolve(wide, [-1, 16, -30, 16, -1], "valid") / 1200
        return D * spread - drift * np.convolve(wide, [-1, 8, 0, -8, 1], "valid") / 120 + r * u * (1 - u / K)

    t = np.arange(0.0, 49, 12)
    u = solve_ivp(rate, (0, 48), start, t_eval=t, rtol=1e-7, atol=1e-12).y.T
    return (
        xr.DataArray(u[:, 2::5], {"t": t, "x": x[2::5]}),
        "u_t = D*u_xx + r*u*(1 - u/K)",
        {"D": D, "r": r, "K": K},
    )


SPARSE = (heated_rod, angstrom_rod, plucked_string, cooling_fin, scratch)
