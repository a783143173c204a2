"""One sample of a study: its coefficients and its movie."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numba import njit

from pdeid.equations import COEFFICIENTS, FURTHER, Coefficients, Equation, equations_from
from pdeid.equations.further import factors_of
from pdeid.simulation import setups
from pdeid.simulation.problem import Problem
from pdeid.simulation.solver import solve
from pdeid.simulation.study import Range, Study

_COEFFICIENTS, _SETUP, _NOISE = range(3)
# A further term's coefficients over c, from a draw from its range and a random angle.
_RELATIVE_SIZES: dict[str, Callable[[float, float], Iterable[float]]] = {
    "decay": lambda rate, angle: [rate],
    "anisotropy": lambda ratio, angle: [
        (ratio - 1) / (ratio + 1) * turn(angle) for turn in (math.cos, math.sin)
    ],
}


def equation_of(study: Study, sample: int) -> Equation:
    """The equations take turns, so that a smaller study is the beginning of a larger one."""
    turns = _turns(study.further)
    return turns[sample % len(turns)]


def coefficients_of(study: Study, sample: int) -> dict[str, float]:
    """The paper's five, and those of the study's further terms."""
    equation = equation_of(study, sample)
    shares = iter(_places_in_ranges(study.seed, sample))

    def drawn(ends: Range) -> float:
        return ends[0] + next(shares) * (ends[1] - ends[0])

    spread = study.stiffness if equation.u_tt else study.diffusivity
    ranges = ((1, 1) if equation.steady else spread, study.damping, study.peclet, study.direction)
    c, damping, peclet, direction = map(drawn, ranges)
    relative: dict[str, float] = {}
    for term in study.further:
        sizes = _RELATIVE_SIZES[term](drawn(getattr(study, term)), drawn((0, 2 * math.pi)))
        relative |= {
            name: size * (term in equation.further)
            for name, size in zip(FURTHER[term].columns, sizes, strict=True)
        }

    # The Péclet number and the direction are those of C⁻¹B, which sets how steep the field gets.
    speed, x, y = c * peclet * equation.convection, math.cos(direction), math.sin(direction)
    axx, axy = relative.get("axx", 0), relative.get("axy", 0)
    coefficients = {
        "e": equation.u_tt,
        "d": (damping if equation.u_tt else 1) * equation.u_t,
        "c": c,
        "bx": speed * (x + axx * x + axy * y),
        "by": speed * (y + axy * x - axx * y),
    } | {name: c * size for name, size in relative.items()}
    return {name: value + 0.0 for name, value in coefficients.items()}  # Adding zero turns −0 into 0.


def movies_of(study: Study, samples: np.ndarray) -> np.ndarray:
    """The movies (sample, t, x, y), each scaled to [0, 1]."""
    movies = np.empty((len(samples), study.frames, study.points, study.points), np.float32)
    for movie, sample in zip(movies, samples.tolist(), strict=True):
        _fill(movie, study, sample)
    return movies


def problem_of(study: Study, sample: int) -> tuple[Problem, np.ndarray]:
    """What the solver is given for a sample, and which of its nodes lie inside the outline."""
    set_up = setups.paper if study.setup == "paper" else setups.varied
    values = coefficients_of(study, sample)
    papers = Coefficients(*(values[name] for name in COEFFICIENTS))
    problem, inside = set_up(study, papers, _random(study, sample, _SETUP))
    return replace(problem, further=factors_of(equation_of(study, sample).further, values)), inside


def _fill(movie: np.ndarray, study: Study, sample: int) -> None:
    (problem, inside), equation = problem_of(study, sample), equation_of(study, sample)
    stride = (study.solver_points - 1) // (study.points - 1)
    frames = 1 if equation.steady and not study.noise else study.frames
    u = solve(problem, study.coords["t"][:frames], stride)
    shown = inside[::stride, ::stride]
    if study.noise:
        _random(study, sample, _NOISE).standard_normal(dtype=np.float32, out=movie)
        u += np.float32(study.noise * (u if shown.all() else u[:, shown]).std()) * movie
    _scale(u.reshape(frames, -1), shown.ravel(), movie[:frames].reshape(frames, -1))
    movie[frames:] = movie[0]


@njit(nogil=True, cache=True)
def _scale(u: np.ndarray, shown: np.ndarray, out: np.ndarray) -> None:
    lows, highs = u[0].copy(), u[0].copy()
    for frame in range(len(u)):
        for i in range(shown.size):
            lows[i], highs[i] = min(lows[i], u[frame, i]), max(highs[i], u[frame, i])
    low, high = lows[shown].min(), highs[shown].max()
    gain = np.where(shown, 1 / (high - low) if high > low else 0.0, np.nan)
    for frame in range(len(u)):
        for i in range(shown.size):
            out[frame, i] = (u[frame, i] - low) * gain[i]


@cache
def _turns(further: tuple[str, ...]) -> list[Equation]:
    return list(equations_from(further).values())


@lru_cache(maxsize=2**15)  # Seeding is the main cost of labelling a study, and a moved range keeps its draws.
def _places_in_ranges(seed: int, sample: int) -> list[float]:
    return np.random.default_rng([seed, sample, _COEFFICIENTS]).random(4 + 2 * len(FURTHER)).tolist()


def _random(study: Study, sample: int, purpose: int) -> np.random.Generator:
    """A stream of the sample's own, so that neither chunks nor threads nor other ranges can change it."""
    return np.random.default_rng([study.seed, sample, purpose])
