"""Whether the data ask a fitted law for more, by the rule that `identify` searches with."""

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.candidate import Fitted
from pdeid.inference.catalogue import Catalogue, library_for
from pdeid.inference.estimation import Estimation, residual_of
from pdeid.inference.solution import Solution
from pdeid.inference.solving import solve


def objection(estimation: Estimation) -> tuple[float, str]:
    """The largest misfit of its equations, and what speaks against the law, if anything does."""
    misfits, sentences = [], []
    for name, target in zip(estimation.law.fields, estimation.targets, strict=True):
        fitted = _beside_library(target.fitted.solutions[0], target.fitted.span)
        misfits.append(max(fitted.misfit, own := min(estimation.constrained(target).misfit, 1)))
        catalogue, whose = fitted.catalogue, f" in the equation of {name}" * (len(estimation.targets) > 1)
        if key := _most_wanted(fitted):
            sentences.append(f"The data ask for more{whose}, such as {catalogue.groups[key].words}.")
        elif own > tolerances.MOST_MISFIT or not fitted.is_within(tolerances.MOST_MISFIT):
            sentences.append(f"The data ask for more{whose}: {where_it_misfits(fitted.solution)}.")
    spare = sum(len(target.fitted.whitening) for target in estimation.targets) - len(estimation.values)
    if estimation.distance > tolerances.PRICE + tolerances.PRICE_PER_COEFFICIENT * max(spare, 0):
        sentences.append(
            "The data ask for more freedom: terms that share a parameter need different values of it."
        )
    return max(misfits), " ".join(sentences)


def _most_wanted(fitted: Fitted) -> str | None:
    catalogue = fitted.catalogue
    added = {key: catalogue.closed(frozenset([key])) for key in fitted.wanted}
    gains = {key: gain - catalogue.price([key]) for key, gain in fitted.wanted.items()}
    for key in sorted((key for key in gains if gains[key] > 0), key=gains.__getitem__, reverse=True):
        if not fitted.could_be_a_solvers(key, np.sqrt(fitted.solution.signal_in(fitted.step(added[key])[0]))):
            return key
    return None


def where_it_misfits(solution: Solution) -> str:
    squares = residual_of(solution, solution.coefficients)[0] ** 2
    worst = squares[squares.fillna(0).argmax(...)]  # type: ignore[index]
    return "the misfit is largest near " + ", ".join(
        f"{axis} = {float(worst[axis]):.3g}" for axis in squares.dims
    )


def _beside_library(solution: Solution, span: np.ndarray) -> Fitted:
    own = solution.problem
    equations = [own.equation(column) for column in span.T]
    catalogue = Catalogue.of(own.forms, library_for(own.forms, own.name), equations, own.level, own.noise)
    catalogue = catalogue.on(problem := catalogue.problem.inflated(solution.inflation()))
    span, start = problem.matrix(equations), problem.vector(own.equation(solution.own))
    return Fitted(catalogue, span, solve(problem, span, start, max(tolerances.SOLVER_SHARES)))
