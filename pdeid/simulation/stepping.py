"""Integrating a large system of ordinary equations with the solver that suits it, within a budget."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import RK45, Radau

from pdeid.errors import InputError
from pdeid.simulation.chebyshev import Chebyshev, Rate, fastest

# Work counts multiplications, a billion to a second or so.
MOST_WORK = 1e11
_CALL = 1e5  # what Python adds to each evaluation


class OverBudget(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This simulation would take more than a few minutes, which is past its budget. "
            "Use a shorter time or a coarser grid, and check the units of the parameters."
        )


def blow_up(when: float) -> InputError:
    return InputError(
        f"The simulation blows up at about t = {when:.4g}. Check the signs and the sizes of the parameters, "
        "or stop before then."
    )


def integrated(
    rate: Rate,
    jacobian: Callable[[float, np.ndarray], Any] | None,
    start: np.ndarray,
    times: np.ndarray,
    tolerance: float,
    cost: float,
    budget: float,
) -> np.ndarray:
    """The state at each of `times`, the first being that of `start`, which is of order one.

    jacobian: a sparse one, if it is cheap to factorise. cost: the work of one evaluation of `rate`.
    """
    span = times[-1] - times[0]
    radius, real = fastest(rate, times[0], start)
    stable = (3 if real else 1.5) / radius if radius > 0 else np.inf
    # A long step could pass over a brief source.
    options = {"rtol": tolerance, "atol": tolerance / 100, "max_step": span / max(20, len(times) / 2)}
    problem = (lambda t, y: rate(times[0] + t, y), 0.0, start, span)
    cost += _CALL
    if jacobian and span / stable > 2000 + 4 * len(times):
        solver = Radau(*problem, jac=lambda t, y: jacobian(times[0] + t, y), **options)
        cost *= 4
    elif real and not jacobian and span / stable > 600 + len(times):
        solver = Chebyshev(*problem, 10 * tolerance, tolerance, options["max_step"])
    elif 6 * cost * span / stable > budget:
        raise OverBudget
    else:
        solver = RK45(*problem, **options | {"max_step": min(options["max_step"], stable)})

    states, due = [start], times - times[0]
    while solver.status == "running":
        solver.step()
        if solver.status == "failed" or not np.abs(solver.y).max() < 1e100:
            raise blow_up(times[0] + solver.t)
        if (reached := np.searchsorted(due, solver.t, "right")) > len(states):
            states += map(solver.dense_output(), due[len(states) : reached])
        # A tenth of the budget is for a start that is harder than the rest.
        if solver.nfev * cost > budget * (0.1 + solver.t / span):
            raise OverBudget if np.abs(solver.y).max() < 1e4 else blow_up(times[0] + solver.t)
    return np.array(states)
