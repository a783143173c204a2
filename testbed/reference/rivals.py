"""Terms outside the eight equations. Each is added to a system at a strength near 1 for a full share."""

from dataclasses import replace

import numpy as np
from scipy.sparse import diags_array


def _linear(system, extra):
    return replace(system, stiffness=system.stiffness + extra)


def _along(problem, x, y):
    return np.cos(problem.rival_angle) * x + np.sin(problem.rival_angle) * y


def decay(system, space, problem):
    return _linear(system, problem.strength * problem.wavenumber**2 * space.mass)


def logistic(system, space, problem):
    rate = problem.strength * problem.wavenumber**2
    return replace(system, force=lambda u: space.mass @ (rate * (1 - u**2) / 2))


def cubic(system, space, problem):
    rate = 2 * problem.strength * problem.wavenumber**2
    return replace(system, force=lambda u: space.mass @ (-rate * u * u * u))


def uniform_source(system, space, problem):
    source = space.mass @ np.full(len(space.x), problem.strength * problem.wavenumber**2 / 4)
    return replace(system, force=lambda u: source)


def local_source(system, space, problem):
    spot = np.exp(-((space.x - 0.35) ** 2 + (space.y - 0.4 * problem.height) ** 2) / 0.2**2)
    source = space.mass @ (problem.strength * problem.wavenumber**2 * spot)
    return replace(system, force=lambda u: source)


def burgers(system, space, problem):
    flux = 1.5 * problem.strength * problem.wavenumber * _along(problem, space.dx, space.dy)
    return replace(system, force=lambda u: -(flux @ u**2))


def nonlinear_diffusion(system, space, problem):
    """The diffusivity is 1 + slope·u, with u within ±1."""
    spread = min(0.4 + problem.strength / 2, 0.9) / 2 * space.laplace
    return replace(system, force=lambda u: spread @ u**2)


def anisotropy(system, space, problem):
    turn = 2 * problem.rival_angle
    uneven = np.cos(turn) * (space.dxx - space.dyy) + 2 * np.sin(turn) * space.dxy
    return _linear(system, -min(problem.strength, 0.8) * uneven)


def fourth_order(system, space, problem):
    """With hinged edges, and for a unit mass matrix."""
    biharmonic = space.laplace @ diags_array(space.free * 1.0) @ space.laplace
    return _linear(system, problem.strength / problem.wavenumber**2 * biharmonic)


def varying_c(system, space, problem):
    place = _along(problem, space.x - 0.5, space.y - problem.height / 2)
    c = np.exp(problem.strength * np.sin(4 * place))
    return replace(system, mass=space.mass @ diags_array(1 / c))


def varying_b(system, space, problem):
    """A swirl about the middle."""
    swirl = space.dy @ diags_array(space.x - 0.5) - space.dx @ diags_array(space.y - problem.height / 2)
    return _linear(system, 4 * problem.strength * problem.wavenumber * swirl)


def time_reversed(system, space, problem):
    """Solved forwards and played backwards, which turns the sign of d."""
    return system


# Name → how it is added, and the equations that it is added to.
RIVALS = {
    "linear reaction": (decay, (1, 2, 3, 5, 7)),
    "logistic reaction": (logistic, (1, 2)),
    "cubic reaction": (cubic, (1, 5, 7)),
    "uniform source": (uniform_source, (1, 2, 3, 4, 5)),
    "local source": (local_source, (1, 2, 3, 7)),
    "nonlinear convection": (burgers, (1, 2)),
    "nonlinear diffusion": (nonlinear_diffusion, (1, 2)),
    "anisotropic diffusion": (anisotropy, (1, 2, 3, 5, 7)),
    "fourth order": (fourth_order, (1, 5, 7)),
    "varying c": (varying_c, (1, 5, 7)),
    "varying B": (varying_b, (1, 2, 3)),
    "opposite signs": (time_reversed, (1, 2, 7, 8)),
}
