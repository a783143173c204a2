"""A law on a line, solved so that the movie is a smooth function of its parameters, its start and its edges.

Chebyshev points in space and fixed Radau IIA steps in time, whose own matrices give the exact derivatives.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from pdeid.equations.expression import Expression, Symbol
from pdeid.equations.terms import terms_of
from pdeid.simulation.sampled import Sampled
from pdeid.simulation.splines import basis
from pdeid.simulation.system import System

# The stages' places within a step, and the weights that integrate a parabola through them up to each.
STAGES = np.array([(4 - 6**0.5) / 10, (4 + 6**0.5) / 10, 1])
WEIGHTS = (STAGES[:, None] ** [1, 2, 3] / [1, 2, 3]) @ np.linalg.inv(STAGES[:, None] ** [0, 1, 2])

# A variable of the state, and what is added to its rate.
Forcing = tuple[str, Expression]


class Exhausted(Exception):
    """The budget is spent."""


@dataclass
class Budget:
    """Counted in estimated seconds of a core, and not by the clock, so that a result never varies."""

    left: float

    def spend(self, multiplications: float) -> None:
        self.left -= 1e-4 + multiplications / 2e10
        if self.left < 0:
            raise Exhausted


class Collocation:
    """The movie at the times `t` and the points `x`, between edges at the outer points.

    Its `sides` are values at evenly spread sites: `counts[0]` for each variable's start, then for each field
    and edge `counts[1]` − 1 over time, since the first is the start's. `fineness` scales both resolutions.
    """

    def __init__(
        self,
        system: System,
        t: np.ndarray,
        x: np.ndarray,
        counts: tuple[int, int],
        fineness: float,
        budget: Budget,
    ) -> None:
        self.system, self.names = system, list(system.rates)
        self.budget = budget
        self.fields = [name for name in self.names if name in system.law.fields]
        size = round((0.7 + 0.45 * fineness) * counts[0]) + 6
        unit = chebyshev.chebpts2(size)
        self.nodes = x[0] + (unit + 1) * np.ptp(x) / 2
        series = np.linalg.inv(chebyshev.chebvander(unit, size - 1))
        slope = chebyshev.chebvander(unit, size - 2) @ chebyshev.chebder(series) * 2 / np.ptp(x)
        self.matrix = cache(lambda axes: np.linalg.matrix_power(slope, len(axes)))
        self.reading = chebyshev.chebvander(2 * (x - x[0]) / np.ptp(x) - 1, size - 1) @ series
        self.start_at_nodes, self.start_at_points = map(basis(x, counts[0]), (self.nodes, x))
        self.known = system.known_on({system.law.space: self.nodes})

        parts = (
            np.ceil(np.diff(t) / np.ptp(t) * 12 * fineness * (not system.steady) - 1e-6).clip(1).astype(int)
        )
        self.frames = np.cumsum(parts) - 1
        times = np.interp(np.arange(parts.sum() + 1), [0, *(self.frames + 1)], t)
        self.steps = np.diff(times)
        self.times = times[:-1, None] + self.steps[:, None] * STAGES
        self.courses = [basis(t, counts[1])(self.times, order) for order in (0, 1)]
        self.starts = np.arange(len(self.names) * counts[0]).reshape(len(self.names), -1)
        later = self.starts.size + np.arange(len(self.fields) * 2 * (counts[1] - 1)).reshape(
            len(self.fields), 2, -1
        )
        self.size = self.starts.size + later.size
        own = [self.names.index(name) for name in self.fields]
        edges = np.concatenate([self.starts[own][:, [0, -1], None], later], axis=2)
        # For each variable, the places in `sides` of its edges, and which derivative of them it is.
        self.edges = [
            (edges[self.fields.index(name)], 0)
            if name in self.fields
            else (edges[self.fields.index(name[:-2])], 1)
            for name in self.names
        ]
        self.own, self.one = own, np.eye(size)
        functions = (term.function for rate in system.rates.values() for term in terms_of(rate))
        self.linear = all(isinstance(one.atom, Symbol) or not one.names("field") for one in functions)

    def movie(
        self,
        values: Mapping[str, float],
        sides: np.ndarray,
        forcings: Sequence[Sequence[Forcing]] | None = None,
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """(field, t, x) and, along one more axis, its derivatives by the `sides` and by each forcing.

        None if it is ill-posed or runs away. Without `forcings` there are no derivatives.
        """
        count, size = len(self.names), len(self.nodes)
        state = sides[self.starts] @ self.start_at_nodes.T
        if not self._diffuses_forwards(self._sampled(values, self.times[0, :1], state[None])):
            return None
        columns = 0 if forcings is None else self.size + len(forcings)
        movie = np.zeros((len(self.own), len(self.frames) + 1, len(self.reading)))
        slopes, tangent = np.zeros((*movie.shape, columns)), np.zeros((count, size, columns))
        movie[:, 0] = sides[self.starts[self.own]] @ self.start_at_points.T
        for k in range(count if columns else 0):
            tangent[k][:, self.starts[k]] = self.start_at_nodes
            if k in self.own:
                slopes[self.own.index(k), 0][:, self.starts[k]] = self.start_at_points

        inverse, frame, mass = None, 0, float(not self.system.steady)
        for n, h in enumerate(self.steps):
            inverse = inverse if abs(h / self.steps[n - 1] - 1) < 1e-9 else None
            edges = np.array(
                [sides[places] @ self.courses[order][n].T for places, order in self.edges]
            ).transpose(2, 0, 1)
            stages = np.repeat(state[None], 3, axis=0)
            for attempt in range(12):
                self.budget.spend(state.size**2 * (columns + 30))
                sampled = self._sampled(values, self.times[n], stages)
                if inverse is None or attempt in (3, 5, 7):
                    inverse = self._inverse(sampled, h, mass)
                excess = mass * (stages - state) - self._integrals(sampled, self.system.rates.items(), h)
                excess[..., [0, -1]] = stages[..., [0, -1]] - edges
                change = (inverse @ excess.ravel()).reshape(stages.shape)
                stages = stages - change
                if (
                    self.linear
                    or (np.abs(change) <= 1e-7 * np.abs(stages).max(axis=(0, 2), keepdims=True)).all()
                ):
                    break
            else:
                return None
            state = stages[-1]
            if forcings is not None:
                sampled = self._sampled(values, self.times[n], stages)
                inverse = inverse if self.linear else self._inverse(sampled, h, mass)
                last = inverse[-state.size :].reshape(state.size, *stages.shape)
                inner = last[..., 1:-1]
                moved = (
                    mass * inner.sum(axis=1).reshape(state.size, -1) @ tangent[:, 1:-1].reshape(-1, columns)
                )
                for k, (places, order) in enumerate(self.edges):
                    for side, end in enumerate((0, -1)):
                        moved[:, places[side]] += last[:, :, k, end] @ self.courses[order][n]
                pushes = np.array([self._integrals(sampled, one, h)[..., 1:-1].ravel() for one in forcings])
                moved[:, self.size :] += inner.reshape(state.size, -1) @ pushes.T
                tangent = moved.reshape(tangent.shape)
            if n == self.frames[frame]:
                frame += 1
                movie[:, frame], slopes[:, frame] = (
                    state[self.own] @ self.reading.T,
                    self.reading @ tangent[self.own],
                )
        return (movie, slopes) if np.isfinite(movie).all() else None

    def _sampled(self, values: Mapping[str, float], times: np.ndarray, stages: np.ndarray) -> Sampled:
        state = dict(zip(self.names, stages.swapaxes(0, 1), strict=True))
        places = {"t": times[:, None], self.system.law.space: self.nodes}
        return Sampled({**values, **places, **self.known(times), **state}, self.matrix, self.one)

    def _integrals(self, sampled: Sampled, rates: Iterable[Forcing], h: float) -> np.ndarray:
        """Of these variables' rates, from the step's start to each stage."""
        values = np.zeros((3, len(self.names), len(self.nodes)))
        for name, rate in rates:
            values[:, self.names.index(name)] = sampled(rate)
        return (h * WEIGHTS @ values.reshape(3, -1)).reshape(values.shape)

    def _inverse(self, sampled: Sampled, h: float, mass: float) -> np.ndarray:
        count, size = len(self.names), len(self.nodes)
        matrix = np.zeros((3, count, size, 3, count, size))
        for row, rate in enumerate(self.system.rates.values()):
            for column, name in enumerate(self.names):
                jacobian = np.broadcast_to(sampled.jacobian(rate, name), (3, size, size))
                matrix[:, row, 1:-1, :, column] = (
                    -h * WEIGHTS[:, None, :, None] * jacobian[:, 1:-1].swapaxes(0, 1)
                )
        square = matrix.reshape(3 * count * size, -1)
        square[np.diag_indices(len(square))] += np.tile([1, *[mass] * (size - 2), 1], 3 * count)
        self.budget.spend(len(square) ** 2 * (len(square) + 300))
        try:
            return np.linalg.inv(square)
        except np.linalg.LinAlgError:
            return square * np.nan

    def _diffuses_forwards(self, sampled: Sampled) -> bool:
        """Implicit steps would turn backward diffusion into a plausible movie."""
        own = (one for name in self.names for one in self.system.diffusivities(name))
        return self.system.steady or all(np.mean(sampled(one)) >= 0 for one in own)
