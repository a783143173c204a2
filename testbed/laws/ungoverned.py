"""Fields that no law of `identify`'s library governs. Each function gives a grid and a movie."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from testbed.laws.catalogue import LAWS
from testbed.laws.law import about
from testbed.laws.solvers.grid import draw_grid
from testbed.laws.solvers.spectral import Box


def one_channel(rng):
    """One of two coupled fields."""
    name = rng.choice(["gray_scott", "fitzhugh_nagumo", "lambda_omega"])
    grid, _, variables = LAWS[name].solve(rng)
    return grid, variables["u"]


def slice_of_3d(rng):
    """A plane through a blob that drifts and diffuses, also across the plane."""
    grid, _, variables = LAWS["drift_3d"].solve(rng)
    plane = replace(grid, points=grid.points[:2], pixel=grid.pixel[:2])
    return plane, variables["u"][..., rng.integers(grid.points[2])]


def fractional_diffusion(rng):
    """u_t = −(−∇²)^(α/2) u, with α far from 2, and from 1, where u_tt = −∇²u holds."""
    box = Box(rng, draw_grid(rng, rng.choice([1, 2]), pixel=1, duration=80), refinement=1)
    rate = box.k2 ** (rng.uniform(1.3, 1.5) / 2)
    start = box.pattern(rng, 0.12) + box.pattern(rng, 0.6)
    return box.grid, box.exactly(lambda t: np.exp(-rate * t), start)


def delayed_growth(rng):
    """Hutchinson's equation with diffusion: growth is checked by the density of a while ago."""
    box, p = Box(rng, draw_grid(rng, 1, pixel=0.5, duration=20), refinement=1), about(rng, D=1, delay=1.5)
    steps = 20
    h = box.grid.t[1] / steps
    spreading, lag = np.exp(-p.D * box.k2 * h), round(p.delay / h)
    history = [0.02 + box.pattern(rng, 0.4) ** 2] * lag
    for _ in range(steps * len(box.grid.t)):
        history.append(box.values(spreading * box.modes(history[-1] * np.exp(h * (1 - history[-lag])))))
    return box.grid, np.array(history[lag::steps])[:, *box.recorded]


def nonlocal_competition(rng):
    """Fisher's equation, with crowding felt evenly over a wide neighbourhood."""
    box, p = Box(rng, draw_grid(rng, 1, pixel=0.5, duration=15)), about(rng, D=0.5, reach=9)
    window = np.sinc(box.k[0] * p.reach / np.pi)

    def crowding(modes, _):
        return -box.modes(box.values(modes) * box.values(window * modes))

    return box.grid, box.evolve(1 - p.D * box.k2, crowding, 0.02 + box.pattern(rng, 0.5) ** 2, step=0.05)


def moving_source(rng):
    """A plate heated by a torch that goes round."""
    box, p = (
        Box(rng, draw_grid(rng, 2, pixel=1, duration=60), refinement=1),
        about(rng, D=1, turn=0.1, width=3),
    )
    torch, phase = 20 * np.exp(-box.k2 * p.width**2 / 2), rng.uniform(0, 2 * np.pi)

    def heating(_, t):
        x, y = box.grid.lengths * (0.5 + 0.25 * np.sin(p.turn * t + phase + np.array([0, np.pi / 2])))
        return torch * np.exp(-1j * (box.k[0] * x + box.k[1] * y))

    return box.grid, box.evolve(-p.D * box.k2, heating, box.pattern(rng, 0.3), step=0.5)


def random_forcing(rng):
    """Diffusion under a smooth random source that changes as fast as the field does."""
    box, p = Box(rng, draw_grid(rng, 2, pixel=1, duration=40), refinement=1), about(rng, D=1)
    sources = np.array([box.modes(box.pattern(rng, 0.3)) for _ in range(12)])
    frequencies, phases = rng.uniform(0, 0.5, 12), rng.uniform(0, 2 * np.pi, 12)

    def forcing(_, t):
        return 0.02 * np.tensordot(np.cos(frequencies * t + phases), sources, 1)

    return box.grid, box.evolve(-p.D * box.k2, forcing, box.pattern(rng, 0.3), step=0.5)


def smooth_noise(rng):
    """Random in time as in space."""
    grid = draw_grid(rng, rng.choice([1, 2]), pixel=1, duration=1)
    white = rng.normal(size=(len(grid.t), *grid.points))
    return grid, gaussian_filter(white, rng.uniform(3, 7, white.ndim))


UNGOVERNED = {
    kind.__name__: kind
    for kind in (
        one_channel,
        slice_of_3d,
        fractional_diffusion,
        delayed_growth,
        nonlocal_competition,
        moving_source,
        random_forcing,
        smooth_noise,
    )
}
