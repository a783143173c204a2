"""Movies with known maps: Fourier derivatives on a periodic box, stepped by SciPy, and seen through a window.

The box is wider than the window, so no field obeys any condition at the edges that are seen.
"""

import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy import fft
from scipy.integrate import solve_ivp

# Look at the report seeds only to report.
SEEDS = {"tuning": 1, "report": 2}
RIM = 8


class Case(NamedTuple):
    u: xr.DataArray
    equation: str
    truth: dict


class Box:
    """With `points` in the window along each axis, one unit apart, and `refine` nodes to each."""

    def __init__(self, points=64, axes="xy", refine=1):
        self.axes, self.points, self.refine, self.margin = axes, points, refine, points // 8
        self.shape = [(points + 2 * self.margin) * refine] * len(axes)
        self.at = np.meshgrid(*[np.arange(n) / refine - self.margin for n in self.shape], indexing="ij")
        waves = [fft.fftfreq(n) for n in self.shape[:-1]] + [fft.rfftfreq(self.shape[-1])]
        self.k = np.meshgrid(*[2 * np.pi * refine * own for own in waves], indexing="ij")
        self.k2 = sum(k**2 for k in self.k)

    def filtered(self, u, factor):
        return fft.irfftn(factor * fft.rfftn(u), self.shape)

    def grad(self, u):
        return [self.filtered(u, 1j * k) for k in self.k]

    def lap(self, u):
        return self.filtered(u, -self.k2)

    def spread(self, c, u):
        """∇·(c∇u)"""
        return sum(self.filtered(c * slope, 1j * k) for k, slope in zip(self.k, self.grad(u), strict=True))

    def pattern(self, rng, length):
        u = self.filtered(rng.normal(size=self.shape), np.exp(-self.k2 * length**2 / 2) * (self.k2 > 0))
        return u / u.std()

    def distance(self, centre):
        return np.sqrt(sum((x - middle) ** 2 for x, middle in zip(self.at, centre, strict=True)))

    def blob(self, centre, width):
        return np.exp(-((self.distance(centre) / width) ** 2) / 2)

    def somewhere(self, rng):
        return self.points * rng.uniform(0.38, 0.62, len(self.axes))

    def seen(self, values, t=None):
        window = slice(self.margin * self.refine, -self.margin * self.refine, self.refine)
        coords = {"t": t} if t is not None else {}
        coords |= {axis: np.arange(self.points) * 1.0 for axis in self.axes}
        return xr.DataArray(values[..., *[window] * len(self.axes)], coords)

    def run(self, rate, start, duration, frames=120, order=1):
        """The movie of u_t = rate(u, t) or, from rest, of u_tt = rate(u, t)."""

        def slope(t, state):
            state = state.reshape(order, *self.shape)
            return np.ravel([*state[1:], rate(state[0], t)])

        t = np.linspace(0, duration, frames)
        state = np.ravel([start, 0 * start][:order])
        states = solve_ivp(slope, (0, duration), state, t_eval=t, rtol=1e-6, atol=1e-7).y
        return self.seen(states.T.reshape(frames, order, *self.shape)[:, 0], t)


def heat(rng, box=None, frames=120):
    """A random pattern that spreads around a smooth inclusion."""
    box = box or Box()
    d = 1 + rng.choice([-0.4, 0.6]) * box.blob(box.somewhere(rng), box.points * rng.uniform(0.1, 0.14))
    u = box.run(lambda u, _: box.spread(d, u), box.pattern(rng, 3), 15, frames)
    return Case(u, f"u_t = div(D({','.join(box.axes)})*grad(u))", {"D": box.seen(d)})


def wave(rng):
    box = Box()
    c = 1 + rng.choice([-0.4, 0.6]) * box.blob(box.somewhere(rng), rng.uniform(6.5, 9))
    u = box.run(lambda u, _: box.spread(c, u), box.pattern(rng, 4), 90, order=2)
    return Case(u, "u_tt = div(c(x,y)*grad(u))", {"c": box.seen(c)})


def stiff_inclusion(rng):
    """A disc an eighth of the field wide and twice as stiff, with an edge under a pixel wide."""
    box = Box(refine=2)
    c = 1 + 1 / (1 + np.exp((box.distance(box.somewhere(rng)) - 4) / 0.3))
    u = box.run(lambda u, _: box.spread(c, u), box.pattern(rng, 4), 90, order=2)
    return Case(u, "u_tt = div(c(x,y)*grad(u))", {"c": box.seen(c)})


def _carried(box, bx, by, start):
    def rate(u, _):
        ux, uy = box.grad(u)
        return 0.1 * box.lap(u) - bx * ux - by * uy

    u = box.run(rate, start, 60)
    return Case(
        u, "u_t = c*lap(u) - bx(x,y)*u_x - by(x,y)*u_y", {"bx": box.seen(bx), "by": box.seen(by), "c": 0.1}
    )


def shear(rng):
    """A blob of dye in a shear flow."""
    box = Box()
    bx = 0.45 + 0.25 * np.sin(2 * np.pi * (box.at[1] - rng.uniform(26, 38)) / 80)
    return _carried(box, bx, 0 * bx, box.blob((rng.uniform(12, 18), rng.uniform(28, 36)), 5))


def vortex(rng):
    """A blob of dye beside the eye of a vortex."""
    box = Box()
    centre, angle = rng.uniform(29, 35, 2), rng.uniform(0, 2 * np.pi)
    along_x, along_y = box.grad(20 * box.blob(centre, 13))
    start = box.blob(centre + 13 * np.array([np.cos(angle), np.sin(angle)]), 5)
    return _carried(box, -along_y, along_x, start)


def uniform(rng):
    box = Box()
    start, t = box.pattern(rng, 3), np.linspace(0, 15, 120)
    u = box.seen(np.array([box.filtered(start, np.exp(-box.k2 * one)) for one in t]), t)
    return Case(u, "u_t = div(D(x,y)*grad(u))", {"D": box.seen(1 + 0 * start)})


def recovery(rng, mobile=0.9, fading=0.0):
    """After a spot was bleached. The level before was 1, and imaging bleaches at the rate `fading`."""
    box = Box(96)
    start, t = (
        np.exp(-rng.uniform(1.2, 2) * box.blob(rng.uniform(44, 52, 2), rng.uniform(6, 8))),
        np.arange(100) * 1.5,
    )
    moving = np.array([box.filtered(start, np.exp(-box.k2 * one)) for one in t])
    u = box.seen((mobile * moving + (1 - mobile) * start) * np.exp(-fading * t)[:, None, None], t)
    return Case(u, "u_t = c*lap(u) + s(x,y)", {"c": 1.0, "s": box.seen(-(1 - mobile) * box.lap(start))})


@cache
def case(kind, index=0, seeds="tuning", **options):
    return kind(np.random.default_rng([SEEDS[seeds], zlib.crc32(kind.__name__.encode()), index]), **options)


def noisy(u, share, seed=0):
    return u + share * float(u.std()) * np.random.default_rng(seed).normal(size=u.shape)


def photons(u, count, seed=0):
    return u.copy(data=np.random.default_rng(seed).poisson(count * u.values.clip(0)) * 1.0)


def judged_region(one):
    """Inside the rim and, for a flow, where the dye passed at a fifth of its first strength."""
    inner = xr.zeros_like(one.u[0], bool).drop_vars("t")
    inner[(slice(RIM, -RIM),) * inner.ndim] = True
    return inner & (one.u.max("t") > 0.2 * one.u.max()) if "bx" in one.truth else inner


def scores(model, one):
    """Over that region: the relative root mean square error, and the shares in the band and measured."""
    maps, region = [name for name, value in one.truth.items() if np.ndim(value)], judged_region(one)

    def over(arrays):
        return np.array([own.transpose(*region.dims).values[region.values] for own in arrays])

    truth, found = (over(own[name] for name in maps) for own in (one.truth, model.parameters))
    low, high = (over(model.intervals[name][end] for name in maps) for end in (0, 1))
    shown = ~np.isnan(found)
    error = np.sqrt(np.sum((found - truth)[shown] ** 2) / np.sum(truth[shown] ** 2))
    return error, ((low <= truth) & (truth <= high))[shown].mean(), shown.mean()
