"""A problem's movie, and an estimate of the solver's error in it."""

from itertools import islice

import numpy as np

from testbed.reference.finite_elements import finite_elements
from testbed.reference.finite_volumes import finite_volumes
from testbed.reference.rivals import RIVALS
from testbed.reference.schemes import ORDERS, System, march, settle, solver_on_free, stable_step

LIBRARIES = {"scikit-fem": finite_elements, "py-pde": finite_volumes}


def discretise(problem, coarse=False):
    return LIBRARIES[problem.library](problem, coarse)


def solve(problem, space, finer_in_time=1):
    """The movie (t, x, y); a steady one has a single frame."""
    rng = np.random.default_rng(problem.pattern_seed)
    system = System(
        e=problem.e,
        d=problem.d,
        mass=space.mass,
        stiffness=problem.bx * space.dx + problem.by * space.dy - space.laplace,
        free=space.free,
        held=_edge_values(problem, rng, space.x[~space.free], space.y[~space.free]),
        force=np.zeros_like,
    )
    if problem.rival:
        system = RIVALS[problem.rival][0](system, space, problem)
    if problem.scheme == "steady":
        return space.sample(settle(system)[None])

    interval = problem.duration / (problem.frames - 1)
    steps = problem.substeps
    if problem.scheme == "Runge-Kutta":
        steps = max(steps // 2, int(np.ceil(interval / stable_step(system))))
    steps *= finer_in_time
    start = _start(problem, rng, space, system.held(0))
    states = march(system, start, problem.scheme, interval / steps)
    return space.sample(np.array([start, *islice(states, steps - 1, steps * (problem.frames - 1), steps)]))


def solver_error(problem, movie, coarse_space, coarse):
    """Richardson's estimate, in space plus in time, as a share of the movie's standard deviation."""
    error = np.sqrt(np.nanmean((movie - coarse) ** 2)) / (2**problem.order - 1)
    if problem.scheme != "steady":
        finer = solve(problem, coarse_space, finer_in_time=2)
        error += np.sqrt(np.nanmean((finer - coarse) ** 2)) / (1 - 2.0 ** -ORDERS[problem.scheme])
    return float(error / np.nanstd(movie))


def _ripples(rng, wavenumber, x, y, count=12):
    """A sum of plane waves, mostly within ±1."""
    k = wavenumber * rng.uniform(0.3, 1.6, (count, 1))
    heading, phase = rng.uniform(0, 2 * np.pi, (2, count, 1))
    return np.tanh(np.sin(k * (x * np.cos(heading) + y * np.sin(heading)) + phase).sum(0) / count) * 2.2


def _blobs(problem, rng, x, y):
    count = rng.integers(2, 7)
    x0, y0 = rng.uniform(0.15, 0.85, (2, count, 1))
    width = rng.uniform(0.8, 2, (count, 1)) / problem.wavenumber
    heights = rng.uniform(0.6, 1.3, (count, 1)) * rng.choice([1, 1, -1], (count, 1))
    return np.tanh(
        (heights * np.exp(-((x - x0) ** 2 + (y - y0 * problem.height) ** 2) / width**2 / 2)).sum(0)
    )


def _start(problem, rng, space, held):
    if problem.start == "blobs":
        u = _blobs(problem, rng, space.x, space.y)
    else:
        u = _ripples(rng, problem.wavenumber, space.x, space.y) * (problem.start == "ripples")
    # A little diffusion makes the start agree with the edges, whatever their shape and kind.
    smooth = solver_on_free(space.mass - 0.06 / problem.wavenumber**2 * space.laplace, space.free)
    for _ in range(4):
        u = smooth(space.mass @ u, held)
    return u


def _edge_values(problem, rng, x, y):
    k = problem.wavenumber
    if problem.scheme == "steady":
        values = _ripples(rng, k, x, y)
        return lambda t: values
    level = rng.choice([0, 0.5]) * (problem.start != "flat") * _ripples(rng, k / 3, x, y)
    patterns = problem.driven * 0.6 * np.array([_ripples(rng, k / 2, x, y) for _ in range(3)])
    rates = rng.uniform(0.5, 1.4, 3) * (k if problem.e else 6 / problem.duration)
    return lambda t: level + (1 - np.exp(-((rates[0] * t / 2) ** 2))) * np.sin(rates * t) @ patterns
