"""What a law is: its text, its units, and a function that draws and solves one case of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from testbed.laws.solvers.grid import Grid


class Solution(NamedTuple):
    grid: Grid
    parameters: SimpleNamespace
    variables: dict[str, np.ndarray]


@dataclass(frozen=True)
class Law:
    solve: Callable[[np.random.Generator], Solution]
    equation: str
    # The units of length, time and amplitude → that of each parameter, and of any variable with its own.
    units: Callable[[float, float, float], dict[str, float]]
    in_library: bool = True  # Whether `identify` searches its terms with no option.
    chaotic: bool = False
    inputs: tuple[str, ...] = ()
    # A recording is resolved if finite differences leave no more than this share of the largest term.
    most_residual: float = 0.01


def law(equation, units, **facts):
    """Makes a Law of the function that solves it."""
    return partial(Law, equation=equation, units=units, **facts)


def about(rng, **typical):
    """Parameters within a factor of 4/3 of these."""
    return SimpleNamespace(**{name: value * (4 / 3) ** rng.uniform(-1, 1) for name, value in typical.items()})
