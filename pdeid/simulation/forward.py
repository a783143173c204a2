"""A system run forward from a start between plain edges, by the quickest method that is accurate for it."""

import math
import warnings
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from pdeid.equations.modes import HELD, INSULATED, Modes, courses, linear_terms
from pdeid.errors import InputError
from pdeid.simulation.eight import coefficients_of
from pdeid.simulation.grid import Grid, even_nodes
from pdeid.simulation.lines import Lines, degenerate
from pdeid.simulation.problem import Problem
from pdeid.simulation.solver import solve, work
from pdeid.simulation.splines import nearest_filled, resampled
from pdeid.simulation.stepping import MOST_SECONDS, OverBudget, blow_up
from pdeid.simulation.system import System

TOLERANCE = 1e-6
MOST_VALUES = 2**28
LEAST_NODES = 200
UPDATES_A_SECOND = 1e9  # of a node, by the kernels
# Ripples at the grid's own scale, as a share of the field's range: too many to be accurate, and to be of use.
RESOLVED, UNRESOLVED = 1e-3, 0.03
Points = dict[str, np.ndarray]


def forward(
    system: System,
    start: np.ndarray,
    points: Points,
    times: np.ndarray,
    edges: str,
    factors: tuple[int, ...] = (2, 4, 8),
    budget: float = MOST_SECONDS,
) -> dict[str, np.ndarray]:
    """Each field's movie at `times`, the first being that of `start` (variable, *space), where NaN is a hole.

    If the field grows details that the grid cannot hold, it is run again on ones finer by `factors`,
    while each fits in a quarter of the `budget`, which is in seconds.
    """
    if len(times) * start.size > MOST_VALUES:
        raise InputError(
            f"This movie would have more than {MOST_VALUES:,} values. Ask for fewer times or points."
        )
    holes = np.isnan(start).any(axis=0)
    if holes.all():
        raise InputError("Every value of the start is missing.")
    start = nearest_filled(start, holes)
    with np.errstate(all="ignore"):
        run = partial(_run, system, start, holes, points, times, edges)
        movies, ripples, spent = run(1, budget)
        with suppress(OverBudget):
            for coarser, factor in pairwise((1, *factors[: 4 - len(points)])):
                size = len(times) * start.size * factor ** len(points)
                dearer = (factor / coarser) ** (len(points) + 1)
                if ripples <= RESOLVED or size > MOST_VALUES / 4 or spent * dearer > budget / 4:
                    break
                movies, ripples, spent = run(factor, budget / 4)
    if factors and ripples > UNRESOLVED:
        warnings.warn(
            "The field grows details too fine for its grid, so it is not accurate. Use more points.",
            stacklevel=4,
        )
    return {name: np.where(holes, np.nan, movie) for name, movie in movies.items()}


def _run(
    system: System,
    start: np.ndarray,
    holes: np.ndarray,
    points: Points,
    times: np.ndarray,
    edges: str,
    factor: int,
    budget: float,
) -> tuple[dict[str, np.ndarray], float, float]:
    """The movies, the ripples that grew in them, and the seconds that they took."""
    # Beside a held edge the differences are of second order only, which more nodes make up for on a line.
    finer = factor * (math.ceil(LEAST_NODES / holes.size) if edges == HELD and len(points) == 1 else 1)
    nodes = {axis: even_nodes(along, finer, edges) for axis, along in points.items()}
    inside = resampled(holes.astype(float), points.values(), nodes.values(), 1) < 0.5
    smooth = max(_ripples(one[None], ~holes)[0] for one in start) < RESOLVED
    state = resampled(start, points.values(), nodes.values(), 5 if smooth else None).reshape(len(start), -1)
    # A wide stencil makes a steady field's factorisation far dearer.
    reach = 4 if len(nodes) == 1 else 3 if not system.steady else 2 if system.order > 2 else 1
    reach = 1 if degenerate(system, nodes, state, times[0]) else reach
    grid = Grid(nodes, inside, edges, reach)
    free = grid.deeper_than(1) if edges == HELD else inside
    if not free.any():
        raise InputError("Every point lies on an edge or beside a hole, so there is nothing to simulate.")

    framed = state.reshape(-1, *inside.shape)
    shortcuts = (_in_modes, partial(_by_kernels, budget=budget))
    for shortcut in shortcuts if len(times) > 1 and not system.steady else ():
        if (movie := shortcut(system, grid, free, framed, times - times[0])) is not None:
            if not (sizes := np.abs(movie).reshape(len(times), -1).max(axis=1) < 1e100).all():
                raise blow_up(times[np.argmin(sizes)])
            movies, spent = {system.law.fields[0]: movie}, 0.0
            break
    else:
        movies, spent = _by_lines(Lines(system, grid, free, state, times[0]), state, free, times, budget)

    ripples = np.max([_ripples(movie, inside) for movie in movies.values()], axis=0)
    sizes = np.max([np.abs(movie).reshape(len(movie), -1).max(axis=1) for movie in movies.values()], axis=0)
    if (wild := (ripples > 0.2) & (sizes > 10 * sizes[0]) & (sizes[0] > 0)).any():
        raise blow_up(times[np.argmax(wild)])
    # What was in the start, such as a jump, is no better known on a finer grid.
    grown = float(ripples.max()) if ripples.max() > 1.5 * ripples[0] or (factor > 1 and reach > 1) else 0.0
    movies = {name: resampled(movie, nodes.values(), points.values()) for name, movie in movies.items()}
    return movies, grown, spent


def _by_lines(
    lines: Lines, state: np.ndarray, free: np.ndarray, times: np.ndarray, budget: float
) -> tuple[dict[str, np.ndarray], float]:
    system, states, spent = lines.system, state[None], 0.0
    if system.steady:
        states = lines.settled(np.repeat(state[None], len(times), axis=0), times)
    elif len(times) > 1:
        moving = np.array([name in system.law.fields for name in system.rates])[:, None] | free.ravel()
        # A held edge has no velocity.
        states, spent = lines.run(state * moving, times, TOLERANCE, budget)
    return lines.movies(states, times), spent


def _in_modes(
    system: System, grid: Grid, free: np.ndarray, state: np.ndarray, t: np.ndarray
) -> np.ndarray | None:
    terms, modes = linear_terms(system.law), Modes(grid.edges, grid.steps)
    if terms is None or not grid.inside.all() or not modes.suit(terms):
        return None
    level = state[0][~free].mean() if grid.edges == HELD and "" not in terms else 0.0
    if np.abs(state[0][~free] - level).max(initial=0) > 1e-7 * np.ptp(state[0]):
        return None
    inner: Any = (slice(1, -1) if grid.edges == HELD else slice(None),) * free.ndim
    amplitudes = modes.amplitudes(np.array([state[0][inner] - level, *(one[inner] for one in state[1:])]))
    sizes, k = {axes: one.number for axes, one in terms.items()}, modes.wavenumbers(amplitudes.shape[1:])
    movie = np.repeat(state[:1], len(t), axis=0)
    for part in np.array_split(np.arange(1, len(t)), min(len(t) - 1, math.ceil(movie.size / 2**20))):
        evolved = sum(map(np.multiply, amplitudes, courses(sizes, k, t[part])))
        movie[(part, *inner)] = level + modes.values(np.asarray(evolved))
    return movie


def _by_kernels(
    system: System, grid: Grid, free: np.ndarray, state: np.ndarray, t: np.ndarray, budget: float
) -> np.ndarray | None:
    """They are of second order, so they serve where the grid is so fine that this is enough."""
    coefficients = coefficients_of(system.law)
    if coefficients is None or not (grid.edges == HELD or (grid.edges == INSULATED and free.all())):
        return None
    second, fourth = (sum(np.abs(np.diff(state, n, axis)).sum() for axis in (1, 2)) for n in (2, 4))
    problem = Problem(coefficients, grid.steps["x"], grid.steps["y"], state[0], free, *state[1:])
    if not (fourth < 0.01 * second and problem.cell_peclet < 0.5):
        return None
    if work(problem, t) > budget * UPDATES_A_SECOND:
        raise OverBudget
    return solve(problem, t)


def _ripples(movie: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """In each frame, the height of the grid's shortest wave as a share of the movie's range up to then."""
    inner = movie if inside.all() else np.where(inside, movie, np.nan)
    heights = [
        np.fmax.reduce(np.abs(np.diff(inner, 6, axis)).reshape(len(movie), -1), axis=1, initial=0) / 2**6
        for axis in range(1, movie.ndim)
    ]
    flat = movie.reshape(len(movie), -1)
    ranges = np.maximum.accumulate(np.ptp(flat, axis=1) + 1e-3 * np.abs(flat).max(axis=1))
    return np.nan_to_num(np.max(heights, axis=0) / ranges)
