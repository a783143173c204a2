"""The method of lines: any law on an even grid, stepped in time or, if it is steady, solved by Newton."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.sparse.linalg import splu

from pdeid.equations.expression import Derivative, Expression, field
from pdeid.equations.modes import INSULATED
from pdeid.errors import InputError
from pdeid.simulation.grid import Grid
from pdeid.simulation.program import Rate, Writer
from pdeid.simulation.sampled import Sampled, highest_order, strengths
from pdeid.simulation.stepping import Motion, OverBudget, rates
from pdeid.simulation.system import Known, System

# Unknowns that a sparse factorisation manages in about a minute, by the number of axes.
MOST_UNKNOWNS = {1: 10**7, 2: 10**6, 3: 10**5}


class Lines:
    """The state is an array (variable, node). The law holds at the `free` nodes, and the others are given.

    `typical` is a state like those to come, from which the damping of ripples is set. `drive` holds some of
    the given nodes, and a spline in time of their values (variable, node).
    """

    def __init__(
        self,
        system: System,
        grid: Grid,
        free: np.ndarray,
        typical: np.ndarray,
        t: float,
        drive: tuple[np.ndarray, BSpline] | None = None,
    ) -> None:
        self.system, self.grid, self.known, self.drive = system, grid, system.known_on(grid.nodes), drive
        self.free = np.tile(free.ravel(), (len(typical), 1))
        self.one = sparse.eye_array(free.size, format="csr")
        self.floors: np.ndarray | None = None
        sampled, negated = self.sampled(t, typical), self.sampled(t, -typical)
        self.parts = [self._split(name, rate, sampled) for name, rate in system.rates.items()]
        # Where lap(u**2), say, meets dry ground, the least undershoot would diffuse backwards.
        positive = [
            own.min() >= 0
            and any(np.min(negated(one)) < 0 <= np.min(sampled(one)) for one in system.diffusivities(name))
            for name, own in zip(system.rates, typical, strict=True)
        ]
        self.floors = np.where(positive, 0, -np.inf)[:, None] if any(positive) else None

        writer = Writer(list(system.rates), self.known.courses, sampled, free.size)
        for k, floored in enumerate(positive):
            if drive:
                writer.course(k, BSpline(drive[1].t, drive[1].c[:, k], drive[1].k), drive[0])
            if floored:
                writer.function("ramp", k, out=k)
        for k, part in enumerate(self.parts):
            writer.rate(len(typical) + k, part, np.flatnonzero(~free))
        self.program = writer.program()

    def sampled(self, t: float, state: np.ndarray) -> Sampled:
        state = state if self.floors is None else np.maximum(state, self.floors)
        return _sampled(self.system, self.grid, self.known, t, state, self.one)

    def rate(self, t: float, state: np.ndarray) -> np.ndarray:
        return rates(self.program, t, state)

    def jacobian(self, t: float, state: np.ndarray) -> sparse.csc_array:
        """Zero in the rows and the columns of the given nodes."""
        sampled = self.sampled(t, self._driven(t, state))

        def block(operators: Mapping[Expression, Any], rest: Expression, name: str) -> sparse.csr_array:
            applied = (matrix @ sampled.jacobian(inner, name) for inner, matrix in operators.items())
            return sum(applied, sampled.jacobian(rest, name)).tocsr()

        rows = [[block(*part, name) for name in self.system.rates] for part in self.parts]
        free = sparse.diags_array(1.0 * self.free.ravel())
        return (free @ sparse.block_array(rows) @ free).tocsc()

    def run(
        self, start: np.ndarray, times: np.ndarray, tolerance: float, budget: float
    ) -> tuple[np.ndarray, float]:
        """The states at `times`, and the seconds of the budget that they took."""
        jacobian = self.jacobian if len(self.grid.nodes) == 1 else None
        motion = Motion(self.program, *self._level_and_scale(start, times), jacobian)
        states, spent = motion.through(start, times, tolerance, budget)
        return np.array(list(map(self._driven, times, states))) if self.drive else states, spent

    def settled(self, guesses: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The steady state near each guess. A factorisation serves for as long as it converges fast."""
        if self.free.sum() > MOST_UNKNOWNS[len(self.grid.nodes)]:
            raise OverBudget
        states, solve = guesses.copy(), None
        for t, state in zip(times, states, strict=True):
            last = np.inf
            for _ in range(60):
                solve = solve or self._factorised(t, state)
                before = state[self.free]
                step = solve(self.rate(t, state)[self.free])
                for share in 0.5 ** np.arange(10):
                    state[self.free] = before - share * step
                    if (left := np.abs(solve(self.rate(t, state)[self.free])).max()) < np.abs(step).max():
                        break
                if left <= 1e-8 * np.ptp(state) + 1e-11 * np.abs(state).max():
                    break
                solve, last = solve if left < 0.1 * min(last, np.abs(step).max()) else None, left
            else:
                raise InputError(
                    "No steady field was found near this start. There may be none, at these edges."
                )
        return states

    def movies(self, states: np.ndarray, times: np.ndarray) -> dict[str, np.ndarray]:
        """Each field's, from the states at these times."""
        movies = dict(zip(self.system.rates, states.swapaxes(0, 1), strict=True))
        for name, formula in self.system.formulas.items():
            movies[name] = np.array(
                [self.sampled(t, one)(formula) + 0 * one[0] for t, one in zip(times, states, strict=True)]
            )
        return {name: movies[name].reshape(-1, *self.grid.inside.shape) for name in self.system.law.fields}

    def _driven(self, t: float, state: np.ndarray) -> np.ndarray:
        if self.drive:
            state = state.copy()
            state[:, self.drive[0]] = self.drive[1](t)
        return state

    def _factorised(self, t: float, state: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        jacobian = self.jacobian(t, state)[self.free.ravel()][:, self.free.ravel()]
        try:
            if np.abs(jacobian.sum(axis=1)).max() > 1e-13 * abs(jacobian).max():
                return splu(jacobian, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.01).solve
        except RuntimeError:  # It is singular.
            pass
        raise InputError('These edges do not fix one steady field. Hold them at values, with edges="held".')

    def _split(self, name: str, rate: Expression, typical: Sampled) -> Rate:
        """One matrix for all the derivatives of each function, and the rest of the rate."""
        operators: dict[Expression, Any] = defaultdict(int)
        rest = []
        for monomial, factor in rate.parts.items():
            if isinstance(atom := Expression([(monomial, 1)]).atom, Derivative):
                operators[atom.of] += factor * self.grid.matrix(atom.axes)
            else:
                rest.append((monomial, factor))
        # Central differences let ripples ring where a flow outweighs diffusion. Upwinding damps just as much.
        odd = Expression(part for part in rate.parts.items() if highest_order(Expression([part])) % 2)
        own = {
            axes: typical(one)
            for parity, terms in enumerate((rate - odd, odd))
            for (of, axes), one in strengths(terms).items()
            if of == name and len(axes) % 2 == parity
        }
        for axis, step in self.grid.steps.items() if not self.system.steady else ():
            flow, spread, dispersion, bending = (own.get(axis * n, 0) * (2 / step) ** n for n in (1, 2, 3, 4))
            if (damping := np.max(np.abs(flow) + np.abs(dispersion) / 2 - np.abs(spread - bending))) > 0:
                operators[field(name)] -= damping * self.grid.ripples(axis)
        return dict(operators), Expression(rest)

    def _level_and_scale(self, start: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each variable. Zero stays exactly zero where a field has it, as a front may grow from there."""
        level = np.clip(0, start.min(axis=1), start.max(axis=1))
        scale = np.ptp(start, axis=1)
        span = times[-1] - times[0]
        speeds = np.max(
            [np.abs(self.rate(times[0] + share * span, start)).max(axis=1) for share in (0, 0.37, 0.71)], 0
        )
        for k, name in enumerate(names := list(self.system.rates)):
            if name.removesuffix("_t") in names[:k]:
                scale[k] = max(scale[k], np.sqrt(scale[k - 1] * speeds[k]))
            scale[k] = scale[k] or abs(level[k]) or speeds[k] * span or np.abs(start).max() or 1
        return np.where(np.abs(level) > scale, level, 0)[:, None], scale[:, None]


def degenerate(system: System, nodes: dict[str, np.ndarray], state: np.ndarray, t: float) -> bool:
    """Whether diffusion all but stops somewhere. Only the narrowest stencil keeps a field positive there."""
    grid = Grid(nodes, np.ones(tuple(map(len, nodes.values())), bool), INSULATED, 1)
    sampled = _sampled(system, grid, system.known_on(nodes), t, state, None)
    sizes = [sampled(one) for name in system.rates for one in system.diffusivities(name)]
    return system.order == 2 and any(np.ptp(size) > 0.97 * np.abs(size).max() for size in sizes)


def _sampled(system: System, grid: Grid, known: Known, t: float, state: np.ndarray, one: Any) -> Sampled:
    values = {"t": t, **known(t), **grid.positions, **dict(zip(system.rates, state, strict=True))}
    return Sampled(values, grid.matrix, one, system.curves)
