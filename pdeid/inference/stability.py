"""Whether an equation could be solved: forwards in time or, if it is steady, from its edges."""

from functools import cache
from itertools import product

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.problem import Problem


def is_well_posed(problem: Problem, coefficients: np.ndarray) -> bool:
    """Petrovsky's condition: short waves stay bounded, or the operator is elliptic, in every direction.

    Nonlinear terms count with their slopes at the field's mean; if it is steady, across its usual range.
    """
    space, equation = problem.forms[0].movie.space, problem.equation(coefficients)
    order = max(term.axes.count("t") for term in equation)
    if order != 1 and max((len(term.axes) for term in equation if "t" not in term.axes), default=0) % 2:
        return False
    symbols: dict[tuple[int, int], np.ndarray] = {}
    for term, coefficient in equation.items():
        powers = tuple(term.axes.count(axis) for axis in space)
        slopes = problem.slopes_of(term.function)[slice(1) if order else slice(1, None)]
        if sum(powers) % 2 == 0 and slopes.any():
            key = term.axes.count("t"), sum(powers)
            symbols[key] = symbols.get(key, 0) + np.outer(coefficient * slopes, _symbol(powers))
    sign = np.sign(symbols.get((order, 0) if order else (0, 2), np.ones(1)).mean())
    highest = {
        in_time: symbols[in_time, in_space] * sign for in_time, in_space in sorted(symbols) if in_space
    }
    least = (tolerances.LEAST_STEADY_SYMBOL, 0.0, tolerances.LEAST_WAVE_SYMBOL)[order]
    return all(symbol.min() > least * np.abs(symbol).max() for symbol in highest.values())


@cache
def _symbol(powers: tuple[int, ...]) -> np.ndarray:
    """Of a derivative of even order, for unit waves in many directions."""
    ways = np.array([way for way in product(range(-3, 4), repeat=len(powers)) if any(way)], float)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return (-1) ** (sum(powers) // 2) * (ways**powers).prod(axis=1)
