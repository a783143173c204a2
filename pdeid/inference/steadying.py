"""An equation and an instrument's smooth errors, fitted in turns.

Their columns hold to first order only. So the frames are corrected by what a fit found, and fitted again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.examination import weak_form
from pdeid.inference.instrument_errors import in_time
from pdeid.inference.solution import Solution
from pdeid.preparation.movie import Movie
from pdeid.preparation.unsteadiness import FEWEST_FRAMES, OFFSET, with_any_offset, without_wanders
from pdeid.weak_form.system import WeakForm

FEWEST_POINTS = 16
SWELL = 0.2
Result = TypeVar("Result")
SLIGHT = (0.003, 0.03)  # Errors below these shares of the largest term need no second turn, and no third.


def in_turns(
    forms: list[WeakForm],
    orders: tuple[int, int],
    fitted: Callable[[list[WeakForm]], Result],
    solutions: Callable[[Result], Sequence[Solution]],
) -> Result:
    """What `fitted` makes of the forms, once they are steadied. It has `solutions`, one for each field."""
    result = fitted(forms)
    for place, before in enumerate(solutions(result)):
        if (left := _left_to_an_offset(before)) or _is_a_derivative(before):
            name = before.problem.name
            drifting = [replace(form, movie=with_any_offset(form.movie, name)) for form in forms]
            after = solutions(other := fitted(drifting))[place]
            shorter = _is_a_derivative(before) and after.rank < before.rank
            if after.misfit < np.sqrt(left) / before.largest / 4 + shorter * (before.misfit + SLIGHT[0]):
                forms, result = drifting, other
    for slight in SLIGHT:
        if not (unsteady := [one for one in solutions(result) if _size_of_errors(one) > slight]):
            break
        movies = [form.movie for form in forms]
        for solution in unsteady:
            movies = _corrected(movies, solution)
        result = fitted(forms := [weak_form(movie, orders) for movie in movies])
    return result


def _size_of_errors(solution: Solution) -> float:
    problem = solution.problem
    if not any(form.movie.wanders.get(problem.name) for form in problem.forms):
        return 0.0
    column = problem.errors @ (solution.errors * problem.instrumental) @ problem.columns
    return float(np.sqrt(solution.weights @ column**2)) / solution.largest


def _corrected(movies: list[Movie], solution: Solution) -> list[Movie]:
    """By the errors of whichever term in time shows them best."""
    problem = solution.problem
    places = [problem.place[term] for term in in_time(problem.name, problem.own_terms)]
    counts = [sum(one.courses.shape[1] for one in movie.wanders.get(problem.name, ())) for movie in movies]
    errors = solution.errors[-len(places) * sum(counts) :].reshape(len(places), -1)
    best = np.argmax(np.abs(solution.own * solution.sizes)[places] * errors.any(axis=1))
    each = np.split(-errors[best] / solution.own[places[best]], np.cumsum(counts)[:-1])
    return [without_wanders(movie, problem.name, own) for movie, own in zip(movies, each, strict=True)]


def _is_a_derivative(solution: Solution) -> bool:
    """Whether it is a law of first order differentiated in time, which turns a drift into a steady source."""
    terms = solution.problem.equation(solution.own)
    source = any(not term.function.varies for term in terms)
    return source and all("t" in term.axes for term in terms if term.function.varies)


def _swells(movie: Movie, name: str) -> bool:
    """Whether the level of whole frames bends in time by a good share of all that changes."""
    level, t = movie.values[name][:, movie.valid].mean(axis=1), movie.points["t"]
    bend = level - np.polynomial.Polynomial.fit(t, level, 1)(t)
    return bool(bend.var() > SWELL**2 * movie.coarse.var(axis=0).mean())


def _left_to_an_offset(solution: Solution) -> float:
    """The misfit that no steady source explains, if an offset that drifts smoothly explains much of it."""
    problem = solution.problem
    wanders = (one for form in problem.forms for one in form.movie.wanders.get(problem.name, ()))
    # With few frames, or a few sensors, a free offset would explain any misfit.
    movie = problem.forms[0].movie
    sparse = movie.frames < FEWEST_FRAMES or movie.valid.sum() <= FEWEST_POINTS
    if not solution.excess or sparse or any(w.pattern == OFFSET for w in wanders):
        return 0.0
    # Where no equation comes close, its residual says nothing of the cause.
    if solution.misfit > tolerances.CLOSE_MISFIT and _swells(movie, problem.name):
        return solution.excess
    residuals = np.split(solution.coefficients @ problem.columns, problem.cuts)
    free, steady = 0.0, 0.0
    for block, residual, own in zip(
        problem.blocks, residuals, np.split(solution.weights, problem.cuts), strict=True
    ):
        basis, weights = block.form.basis, block.on_grid(own, whole=True)
        uniform = basis.in_space(np.ones((1, *block.form.movie.valid.shape)), "")[0]
        along, sizes = (
            (weights * block.on_grid(residual, whole=True)) @ uniform,
            weights @ uniform**2 + 1e-300,
        )
        constant = basis.time[0].sum(axis=1)
        free += np.sum(along**2 / sizes) - problem.noise * len(along)
        steady += (along @ constant) ** 2 / (sizes @ constant**2)
    left = solution.excess - steady
    return left * (free - steady > max(0.2 * left, 2 * tolerances.PRICE * problem.noise) and left > 0)
