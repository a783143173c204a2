"""Fields with known laws, from closed forms and a spectral solver of their own. Lengths are in pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xarray as xr

SIDE = 72
Y, X = np.mgrid[:SIDE, :SIDE].astype(float)
KY, KX = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(SIDE)] * 2, indexing="ij")
K2 = KX**2 + KY**2


@dataclass(frozen=True)
class Scene:
    """`values` (t, y, x) run from 0 to about 1. `parameters` are the true ones of `equation`."""

    t: np.ndarray
    values: np.ndarray
    equation: str
    parameters: dict[str, float]
    found: dict[str, float]  # by the names that `identify` gives them

    def labelled(self, values):
        axes = dict(zip("yx"[3 - values.ndim :], map(np.arange, values.shape[1:]), strict=True))
        return xr.DataArray(values, {"t": self.t, **axes}, ("t", *axes), name="u")


def spots(random, count=3, widths=(3, 5)):
    places, sizes = random.uniform(0.33 * SIDE, 0.67 * SIDE, (count, 2)), random.uniform(*widths, count)
    start = sum(
        np.exp(-((X - a) ** 2 + (Y - b) ** 2) / 2 / s**2) for (a, b), s in zip(places, sizes, strict=True)
    )
    return start / start.max()


def evolved(start, t, factor: Callable):
    """Each Fourier mode times `factor(t)`."""
    return np.fft.ifft2(np.fft.fft2(start) * factor(t[:, None, None])).real


def heat(random, count=3):
    t, c = np.arange(60.0), random.uniform(0.2, 0.4)
    return Scene(
        t,
        evolved(spots(random, count), t, lambda t: np.exp(-c * K2 * t)),
        "u_t = c*lap(u)",
        {"c": c},
        {"c": c},
    )


def one_spot(random):
    return heat(random, 1)


def drift(random):
    t, c, (bx, by) = np.arange(60.0), random.uniform(0.2, 0.4), random.uniform(0.1, 0.2, 2)
    values = evolved(spots(random), t, lambda t: np.exp(-(c * K2 + 1j * (bx * KX + by * KY)) * t))
    numbers = {"c": c, "bx": bx, "by": by}
    return Scene(t, values, "u_t = c*lap(u) - bx*u_x - by*u_y", numbers, numbers)


def cooling(random):
    t, c, k = np.arange(60.0), random.uniform(0.2, 0.4), random.uniform(0.01, 0.02)
    values = evolved(spots(random), t, lambda t: np.exp(-(c * K2 + k) * t))
    return Scene(t, values, "u_t = c*lap(u) - k*u + s", {"c": c, "k": k}, {"c": c, "r1": -k})


def wave(random):
    t, c = np.arange(80.0), random.uniform(0.3, 0.6)
    values = evolved(spots(random), t, lambda t: np.cos(np.sqrt(c * K2) * t))
    return Scene(t, (values - values.min()) / np.ptp(values), "u_tt = c*lap(u)", {"c": c}, {"c": c})


def fisher(random):
    c, r = random.uniform(0.3, 0.5), random.uniform(0.06, 0.1)
    u, frames, step = 0.5 * spots(random), [], 0.25

    def grown(u):
        return u / (u + (1 - u) * np.exp(-r * step / 2))

    for n in range(240):
        frames += [u] * (n % 4 == 0)
        u = grown(np.fft.ifft2(np.fft.fft2(grown(u)) * np.exp(-c * K2 * step)).real)
    return Scene(
        np.arange(60.0),
        np.array(frames),
        "u_t = c*lap(u) + r*u - q*u**2 + s",
        {"c": c, "r": r, "q": r},
        {"c": c, "r1": r, "r2": -r},
    )


def porous(random):
    """Barenblatt's drop, which is exactly zero beyond its front."""
    t, m, (a, b) = np.arange(60.0), random.uniform(0.5, 1), random.uniform(33, 39, 2)
    age = (1 + m * t / 5)[:, None, None]
    values = (age**-0.5 - ((X - a) ** 2 + (Y - b) ** 2) / 80 / age).clip(0)
    return Scene(t, values, "u_t = m*lap(u**2)", {"m": m}, {"m2": m})


def recovery(random, before=5, fading=0.0, immobile=0.0):
    """A Gaussian bleach after some frames. Imaging bleaches too, by `fading` over the whole record."""
    t, c = np.arange(before + 80.0), random.uniform(1, 2)
    start = np.exp(-1.5 * np.exp(-((X - 36) ** 2 + (Y - 36) ** 2) / 100))
    after = (1 - immobile) * evolved(start, t[:80], lambda t: np.exp(-c * K2 * t)) + immobile * start
    k = -np.log(1 - fading) / t[-1]
    values = np.concatenate([np.ones((before, SIDE, SIDE)), after]) * np.exp(-k * t)[:, None, None]
    equation = "u_t = c*lap(u)" + " - k*u" * bool(k) + (" + s(x,y)" if immobile else " + s" * bool(k))
    return Scene(
        t, values, equation, {"c": c} | ({"k": k} if k else {}), {"c": c} | ({"r1": -k} if k else {})
    )


def pulse(random, dimensions=1, frames=3000):
    """A few cycles that cross the field at some time in a record of 250 periods."""
    t, speed, arrival = np.arange(float(frames)), random.uniform(0.8, 1.2), random.uniform(0.3, 0.8) * frames
    places = [np.arange(128.0), 170 - np.arange(128.0)]
    if dimensions == 2:
        places = [(X * np.cos(a) + Y * np.sin(a))[:48, :48] for a in (0.3, 1.4, 2.6)]
    lags = (np.subtract.outer(t - arrival, place / speed) for place in places)
    values = sum(np.exp(-(lag**2) / 2 / 12**2) * np.cos(2 * np.pi * lag / 12) for lag in lags)
    return Scene(t, values, "u_tt = c*lap(u)", {"c": speed**2}, {"c": speed**2})
