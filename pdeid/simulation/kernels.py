"""The time-stepping loops, on a flat grid that has a ring of ghost nodes."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy import uint64


class Lattice(NamedTuple):
    width: int  # nodes in a row, ghosts included
    first: int  # the free nodes lie in first:last
    last: int
    free: np.ndarray  # 1.0 or 0.0: a factor keeps the sweep free of branches
    weights: tuple[float, float, float, float]
    ghosts: np.ndarray
    mirrors: np.ndarray  # the node that each ghost copies
    driven: np.ndarray
    knots: np.ndarray
    values: np.ndarray


class Stencil(NamedTuple):
    """What further terms add to a lattice's weights."""

    decay: float
    diagonals: np.ndarray  # (neighbour, node): zero at held nodes; empty without u_xy


@njit(nogil=True, cache=True, fastmath={"contract"}, inline="always")
def _sweep(lattice: Lattice, u: np.ndarray, old: np.ndarray, momentum: float, gain: float) -> None:
    """old ← u + momentum·(u − old) + gain·(c∇²u − B·∇u)."""
    for k in range(lattice.ghosts.size):
        u[lattice.ghosts[k]] = u[lattice.mirrors[k]]
    west, east, south, north = lattice.weights
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    row, one, free = uint64(lattice.width), uint64(1), lattice.free
    for i in range(uint64(lattice.first), uint64(lattice.last)):
        here = u[i]
        along_x = west * (u[i - row] - here) + east * (u[i + row] - here)
        along_y = south * (u[i - one] - here) + north * (u[i + one] - here)
        old[i] = here + momentum * (here - old[i]) + gain * free[i] * (along_x + along_y)


@njit(nogil=True, cache=True, fastmath={"contract"})
def _add_further(lattice: Lattice, further: Stencil, u: np.ndarray, out: np.ndarray, gain: float) -> None:
    """out ← out − gain·(the further terms). Where they are None, Numba compiles the call away."""
    row, one, free = uint64(lattice.width), uint64(1), lattice.free
    decay, diagonals = further
    if decay:
        for i in range(uint64(lattice.first), uint64(lattice.last)):
            out[i] -= gain * decay * free[i] * u[i]
    if diagonals.size:
        sw, nw, se, ne = diagonals[0], diagonals[1], diagonals[2], diagonals[3]
        for i in range(uint64(lattice.first), uint64(lattice.last)):
            here = u[i]
            to_west = sw[i] * (u[i - row - one] - here) + nw[i] * (u[i - row + one] - here)
            to_east = se[i] * (u[i + row - one] - here) + ne[i] * (u[i + row + one] - here)
            out[i] += gain * (to_west + to_east)


@njit(nogil=True, cache=True)
def _driven_at(knots: np.ndarray, values: np.ndarray, t: float, out: np.ndarray) -> None:
    k = min(max(int(np.searchsorted(knots, t)), 1), knots.size - 1)
    share = (t - knots[k - 1]) / (knots[k] - knots[k - 1])
    for node in range(out.size):
        out[node] = values[k - 1, node] + share * (values[k, node] - values[k - 1, node])


@njit(nogil=True, cache=True)
def diffuse(
    lattice: Lattice,
    further: Stencil | None,
    u: np.ndarray,
    d: float,
    times: np.ndarray,
    steps: np.ndarray,
    stages: np.ndarray,
    kept: np.ndarray,
    movie: np.ndarray,
) -> None:
    """d·u_t = c∇²u − B·∇u by second-order Runge-Kutta-Legendre steps.

    A step of s stages covers (s² + s − 2)/4 of Euler's longest stable steps.
    """
    old, before = u.copy(), u.copy()
    driven = lattice.driven
    target = np.empty(driven.size)
    for frame in range(1, times.size):
        count, s = steps[frame - 1], stages[frame - 1]
        tau = (times[frame] - times[frame - 1]) / count
        reach = 4 / (s * s + s - 2)
        blend = 2 / (reach * s * (s + 1))
        for step in range(count):
            if driven.size:
                _driven_at(lattice.knots, lattice.values, times[frame - 1] + (step + 1) * tau, target)
            for j in range(1, s + 1):
                gain = (2 * j - 1) / j * reach * tau / d
                _sweep(lattice, u, old, (j - 1) / j, gain)
                if further is not None:
                    _add_further(lattice, further, u, old, gain)
                u, old = old, u
                ahead = reach * j * (j + 1) / 2
                for k in range(driven.size):
                    u[driven[k]] = before[driven[k]] + ahead * (target[k] - before[driven[k]])
            for i in range(u.size):
                u[i] = before[i] = before[i] + blend * (u[i] - before[i])
        for k in range(kept.size):
            movie[frame, k] = u[kept[k]]


@njit(nogil=True, cache=True)
def oscillate(
    lattice: Lattice,
    further: Stencil | None,
    u: np.ndarray,
    old: np.ndarray,
    momentum: float,
    gains: tuple[float, float],
    tau: float,
    times: np.ndarray,
    kept: np.ndarray,
    movie: np.ndarray,
) -> None:
    """Leapfrog steps of length tau, the first with its own gain. Frames between steps are interpolated."""
    driven = lattice.driven
    target = np.empty(driven.size)
    step = 0
    for frame in range(1, times.size):
        due = (times[frame] - times[0]) / tau
        while step == 0 or step < due - 1e-6:
            gain = gains[1] if step else gains[0]
            _sweep(lattice, u, old, momentum if step else 1.0, gain)
            if further is not None:
                _add_further(lattice, further, u, old, gain)
            u, old = old, u
            step += 1
            if driven.size:
                _driven_at(lattice.knots, lattice.values, times[0] + step * tau, target)
                for k in range(driven.size):
                    u[driven[k]] = target[k]
        overshoot = step - due
        for k in range(kept.size):
            movie[frame, k] = u[kept[k]]
        if overshoot > 1e-6:
            for k in range(kept.size):
                movie[frame, k] += overshoot * (old[kept[k]] - u[kept[k]])
