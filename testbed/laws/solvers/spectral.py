"""A periodic box on NumPy's FFT, of which the recording may see only a part."""

import numpy as np
from scipy.fft import next_fast_len

from testbed.laws.solvers.grid import pattern


class Box:
    def __init__(self, rng, grid, refinement=2, real=True):
        cropped = rng.random() < 0.7
        points = np.array([next_fast_len(int(1.15 * n), True) if cropped else n for n in grid.points])
        self.grid, self.real, self.lengths = grid, real, points * grid.pixel
        self.shape, self.dims = tuple(points * refinement), tuple(range(-len(points), 0))
        self.recorded = tuple(slice(0, n * refinement, refinement) for n in grid.points)
        cells = list(zip(self.shape, grid.pixel / refinement, strict=True))
        self.axes = [np.arange(n) * h for n, h in cells]
        cycles = [np.fft.fftfreq(n, h) for n, h in cells]
        if real:
            cycles[-1] = np.fft.rfftfreq(*cells[-1])
        self.k = np.ix_(*(2 * np.pi * along for along in cycles))
        self.k2 = sum(k**2 for k in self.k)

    def pattern(self, rng, wavenumber):
        return pattern(rng, self.axes, self.lengths, "periodic", wavenumber)

    def modes(self, u):
        return (np.fft.rfftn if self.real else np.fft.fftn)(u, axes=self.dims)

    def values(self, modes):
        return (np.fft.irfftn if self.real else np.fft.ifftn)(modes, self.shape, self.dims)

    def record(self, modes):
        return self.values(modes)[..., *self.recorded]

    def exactly(self, factor, start):
        """The movie of a linear law, under which each mode is multiplied by `factor(t)`."""
        modes = self.modes(start)
        return np.array([self.record(factor(t) * modes) for t in self.grid.t])

    def evolve(self, linear, nonlinear, start, step, lead_in=0):
        """The movie of û_t = linear·û + nonlinear(û, t), from `lead_in` frames after the start.

        Coupled fields are stacked on the first axis of `linear`, `start` and the result.
        """
        interval = self.grid.t[1]
        steps = int(np.ceil(interval / step))
        advance = etdrk4(linear, nonlinear, interval / steps)
        modes, frames = self.modes(start), []
        for frame in range(-lead_in, len(self.grid.t)):
            frames.append(self.record(modes))
            for n in range(steps):
                modes = advance(modes, (frame + n / steps) * interval)
        return np.stack(frames[lead_in:], axis=-len(self.shape) - 1)


def etdrk4(linear, nonlinear, h):
    """One step of Cox and Matthews' scheme. Its weights are means on a circle, to avoid cancellation."""
    z = h * linear[..., None] + np.exp(2j * np.pi * (np.arange(16) + 0.5) / 16)
    exp, half, whole = np.exp(z), np.exp(h * linear / 2), np.exp(h * linear)
    q, first, middle, last = (
        h * weight.mean(-1)
        for weight in (
            (np.exp(z / 2) - 1) / z,
            (-4 - z + exp * (4 - 3 * z + z**2)) / z**3,
            (4 + 2 * z + exp * (2 * z - 4)) / z**3,
            (-4 - 3 * z - z**2 + exp * (4 - z)) / z**3,
        )
    )

    def advance(u, t):
        at_u = nonlinear(u, t)
        a = half * u + q * at_u
        at_a = nonlinear(a, t + h / 2)
        at_b = nonlinear(half * u + q * at_a, t + h / 2)
        at_c = nonlinear(half * a + q * (2 * at_b - at_u), t + h)
        return whole * u + first * at_u + middle * (at_a + at_b) + last * at_c

    return advance
