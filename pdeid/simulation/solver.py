"""The one solver: second order in space and time, with a step that is always stable."""

import math

import numpy as np
from numpy.typing import DTypeLike

from pdeid.errors import InputError
from pdeid.simulation import kernels
from pdeid.simulation.problem import MAX_CELL_PECLET, Drive, Problem
from pdeid.simulation.steady import settle

# Node updates: about a minute.
MAX_WORK = 1e11
_NO_DRIVE = Drive(np.empty(0, int), np.empty(0), np.empty((0, 0)))


def solve(problem: Problem, times: np.ndarray, stride: int = 1, dtype: DTypeLike = np.float64) -> np.ndarray:
    """The movie (t, x, y) at ascending `times`, the first being the start, on every `stride`-th node."""
    if problem.cell_peclet > MAX_CELL_PECLET:
        raise InputError(
            f"Convection is too strong for this grid: the cell Péclet number is {problem.cell_peclet:.3g}, "
            f"and past {MAX_CELL_PECLET:g} the solution oscillates. Use a finer grid or a smaller |B|/c."
        )
    if not work(problem, times) <= MAX_WORK:
        raise InputError(
            f"This movie needs {work(problem, times):.0e} node updates, past the limit of {MAX_WORK:.0e}. "
            "Use a shorter time, or fewer frames or grid points."
        )
    e, d = problem.coefficients[:2]
    first = (problem.start if e or d or not problem.free.any() else settle(problem))[::stride, ::stride]
    movie = np.empty((times.size, *first.shape), dtype)
    if not (e or d) or times.size == 1:
        movie[:] = first
        return movie

    movie[0] = first
    node = np.arange(math.prod(n + 2 for n in problem.free.shape), dtype=np.uint64)
    node = node.reshape(problem.free.shape[0] + 2, -1)
    lattice, further = _lattice(problem, node), _stencil(problem)
    kept, frames = node[1:-1:stride, 1:-1:stride].ravel(), movie.reshape(times.size, -1)
    u, times = _with_ghosts(problem.start), times.astype(float)
    if e:
        tau = _leapfrog_step(problem, times)
        momentum, coast, first_gain = _damped_motion(e, d, tau)
        old = u.copy()
        if problem.velocity is not None:
            old -= coast * _with_ghosts(problem.velocity * problem.free)
        kernels.oscillate(
            lattice, further, u, old, momentum, (first_gain, tau * coast / e), tau, times, kept, frames
        )
    else:
        steps, stages = (count.astype(np.int64) for count in _legendre_steps(problem, times))
        kernels.diffuse(lattice, further, u, float(d), times, steps, stages, kept, frames)
    return movie


def work(problem: Problem, times: np.ndarray) -> float:
    """What `solve` will cost, in node updates."""
    e, d = problem.coefficients[:2]
    nodes = problem.free.size
    if not (e or d):
        return 25 * nodes**1.5  # A sparse factorisation, as measured against sweeps.
    if times.size == 1:
        return nodes
    if e:
        return nodes * (times[-1] - times[0]) / _leapfrog_step(problem, times)
    return nodes * float(np.dot(*_legendre_steps(problem, times)))


def _leapfrog_step(problem: Problem, times: np.ndarray) -> float:
    """The longest safe step that divides the usual gap between frames."""
    e, d = problem.coefficients[:2]
    stable = 0.9 * 2 * max(math.sqrt(e / problem.stiffness), d / problem.stiffness)
    gap = float(np.median(np.diff(times)))
    return gap / np.ceil(gap / stable)


def _damped_motion(e: float, d: float, tau: float) -> tuple[float, float, float]:
    """Over one step of e·u_tt + d·u_t = f: the share of velocity kept, and the move per velocity and per f.

    These are exact for a constant f, so the scheme holds however heavy the damping.
    """
    loss = d * tau / e
    if loss < 1e-6:
        return 1 - loss, tau * (1 - loss / 2), tau**2 / (2 * e)
    coast = -math.expm1(-loss) * e / d
    return math.exp(-loss), coast, (tau - coast) / d


def _legendre_steps(problem: Problem, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each gap between frames: how many steps, and how many stages in each."""
    _, d, _, bx, by = problem.coefficients
    gaps = np.diff(times)
    euler_steps = gaps * problem.stiffness / (2 * d)
    # Fine detail dies early, so a step may grow with the time since the start.
    pace = 0.4 * max(40, *problem.free.shape) / (times[1:] - times[0])
    pace = np.maximum(pace, (abs(bx) / problem.dx + abs(by) / problem.dy) / d)
    if problem.drive is not None:
        pace = np.maximum(pace, 1 / np.median(np.diff(problem.drive.knots)))
    steps = np.maximum(np.ceil(np.minimum(gaps * pace, euler_steps) - 1e-6), 1)
    stages = np.ceil((np.sqrt(9 + 16 * euler_steps / steps) - 1) / 2)
    # An odd count damps the stiffest mode; an even one would keep it.
    return steps, np.maximum(stages + 1 - stages % 2, 3)


def _with_ghosts(values: np.ndarray) -> np.ndarray:
    padded = np.zeros((values.shape[0] + 2, values.shape[1] + 2))
    padded[1:-1, 1:-1] = values
    return padded.ravel()


def _stencil(problem: Problem) -> kernels.Stencil | None:
    if (diagonals := problem.diagonals) is not None:
        return kernels.Stencil(problem.decay, np.array([*map(_with_ghosts, diagonals * problem.free)]))
    return kernels.Stencil(problem.decay, np.empty((4, 0))) if problem.decay else None


def _lattice(problem: Problem, node: np.ndarray) -> kernels.Lattice:
    free, inner = problem.free, node[1:-1, 1:-1]
    borders = (
        (node[0, 1:-1], inner[1], free[0]),
        (node[-1, 1:-1], inner[-2], free[-1]),
        (node[1:-1, 0], inner[:, 1], free[:, 0]),
        (node[1:-1, -1], inner[:, -2], free[:, -1]),
    )
    drive = problem.drive or _NO_DRIVE
    swept = inner[free] if free.any() else inner[0]
    return kernels.Lattice(
        width=node.shape[1],
        first=int(swept[0]),
        last=int(swept[-1]) + 1,
        free=_with_ghosts(free),
        weights=problem.weights,
        ghosts=np.concatenate([ghost[insulated] for ghost, _, insulated in borders]),
        mirrors=np.concatenate([mirror[insulated] for _, mirror, insulated in borders]),
        driven=inner.ravel()[drive.nodes],
        knots=np.array(drive.knots, float),
        values=np.array(drive.values, float, order="C"),
    )
