"""What instruments do. Each effect is a function of a scene's values (t, *space) and a random generator."""

import numpy as np
from scipy.signal import lfilter

from testbed.instruments.scenes import KX, KY


def photons(count, dark=0.0, gain=1.0):
    """`count` is at a value of 1."""
    return lambda u, random: dark + gain * random.poisson(count * u.clip(0))


def noise(share):
    return lambda u, random: u + share * u.std() * random.normal(size=u.shape)


def jitter(pixels):
    def shaken(u, random):
        dx, dy = pixels * random.normal(size=(2, len(u), 1, 1))
        return np.fft.ifft2(np.fft.fft2(u) * np.exp(-1j * (KX * dx + KY * dy))).real

    return shaken


def flicker(share):
    return lambda u, random: u * (1 + share * random.normal(size=(len(u), 1, 1)))


def random_walk(size):
    """An offset that has gone about this far by the end."""
    return lambda u, random: u + size * np.cumsum(random.normal(size=(len(u), 1, 1)), axis=0) / len(u) ** 0.5


def swell(size):
    """An offset that rises and falls smoothly, once or twice."""

    def offset(u, random):
        phases = np.linspace(0, random.uniform(4, 12), len(u)) + random.uniform(0, 2 * np.pi)
        return u + size * np.sin(phases)[:, None, None]

    return offset


def gamma(power, background=0.1):
    return lambda u, random: (background + u.clip(0)) ** power


def soft_saturation(level):
    return lambda u, random: np.tanh(u / level)


def clipped_at_zero(u, random):
    return u.clip(0)


def cosmic_rays(count, height, length=1):
    """Tracks of this many points, each in one frame."""

    def struck(u, random):
        u = u.copy()
        for start in random.integers(u.size - length, size=count):
            u.flat[start : start + length] += height
        return u

    return struck


def lag(share):
    """Each frame keeps this share of the last."""
    return lambda u, random: u[0] + lfilter([1 - share], [1, -share], u - u[0], axis=0)
