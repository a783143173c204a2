"""Three time schemes for mass·(e·u_tt + d·u_t) + stiffness·u = force(u), with some nodes held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

ORDERS = {"backward Euler": 1, "Crank-Nicolson": 2, "Runge-Kutta": 4}


@dataclass(frozen=True)
class System:
    e: float
    d: float
    mass: csr_array
    stiffness: csr_array
    free: np.ndarray
    held: Callable[[float], np.ndarray]  # Time → the values of the nodes that are not free.
    force: Callable[[np.ndarray], np.ndarray]


def solver_on_free(matrix, free):
    """A function that gives the nodal values from the right-hand side and the values of the held nodes."""
    rows = matrix[free]
    factors = splu(rows[:, free].tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.01)
    coupling = rows[:, ~free]

    def solve(right, held):
        u = np.empty(len(free))
        u[free], u[~free] = factors.solve(right[free] - coupling @ held), held
        return u

    return solve


def settle(system):
    """The steady state of a linear system."""
    force = system.force(np.zeros(len(system.free)))
    return solver_on_free(system.stiffness, system.free)(force, system.held(0))


def march(system, start, scheme, dt):
    """The nodal values after each step, from rest."""
    if scheme == "Runge-Kutta":
        return _runge_kutta(system, start, dt)
    return _theta_method(system, start, dt, theta=1 if scheme == "backward Euler" else 0.5)


def stable_step(system):
    """A step within Runge-Kutta's limit, from Gershgorin's bound. The mass must be diagonal."""
    fastest = (abs(system.stiffness).sum(axis=1) / system.mass.diagonal())[system.free].max()
    return 2 / np.sqrt(fastest) if system.e else 2 / fastest


def _theta_method(system, u, dt, theta):
    inertia = system.e / (theta * dt)
    solve = solver_on_free(system.mass * (inertia + system.d) / dt + theta * system.stiffness, system.free)
    t, velocity, change = 0.0, np.zeros_like(u), np.zeros_like(u)
    while True:
        t += dt
        ahead = u if theta == 1 else u + change / 2  # The force is explicit, at the scheme's own order.
        right = system.force(ahead) - system.stiffness @ u
        if inertia:
            right += inertia * (system.mass @ velocity)
        change = solve(right, system.held(t) - u[~system.free])
        velocity = (change / dt - (1 - theta) * velocity) / theta
        u = u + change
        yield u


def _runge_kutta(system, u, dt):
    held, per_mass = np.flatnonzero(~system.free), 1 / system.mass.diagonal()

    def rate(t, state):
        state[0, held] = system.held(t)
        push = (system.force(state[0]) - system.stiffness @ state[0]) * per_mass
        return np.array([state[1], push - system.d * state[1]]) if system.e else push[None]

    t, state = 0.0, np.array([u, 0 * u] if system.e else [u])
    while True:
        k1 = rate(t, state)
        k2 = rate(t + dt / 2, state + dt / 2 * k1)
        k3 = rate(t + dt / 2, state + dt / 2 * k2)
        k4 = rate(t + dt, state + dt * k3)
        t, state = t + dt, state + dt / 6 * (k1 + 2 * (k2 + k3) + k4)
        yield state[0]
