"""Stepping a law's program in time with the method that suits it, within a budget."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.integrate import Radau

from pdeid.errors import InputError
from pdeid.simulation import machine
from pdeid.simulation.machine import Program

# A budget is in seconds of one core, reckoned from the work, so that a run ends alike on any machine.
MOST_SECONDS = 120.0
_PASS = 1.2e-10  # over one node of a register
_PASSES = {machine.STENCIL: 3, machine.CURVE: 60, machine.POWER: 120, machine.TRANSCENDENTAL: 60}
_RADAU = 1e-4  # what Python adds to each of its evaluations
_MOST_STAGES = 200
_STEPS = 200  # between two looks at the budget and at the fastest rate

# Each yields the time since the start and the state, at every frame and between, and the seconds taken.
Steps = Iterator[tuple[float, np.ndarray, float]]


class OverBudget(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This simulation would take longer than its budget allows. "
            "Use a shorter time or a coarser grid, and check the units of the parameters."
        )


def blow_up(when: float) -> InputError:
    return InputError(
        f"The simulation blows up at about t = {when:.4g}. Check the signs and the sizes of the parameters, "
        "or stop before then."
    )


@dataclass(frozen=True, eq=False)
class Motion:
    """A state (variable, node) that a program moves. Less its `level`, it is of the size of its `scale`."""

    program: Program
    level: np.ndarray
    scale: np.ndarray
    jacobian: Callable[[float, np.ndarray], Any] | None  # a sparse one, if it is cheap to factorise

    def through(
        self, start: np.ndarray, times: np.ndarray, tolerance: float, budget: float
    ) -> tuple[np.ndarray, float]:
        """The state at each of `times`, the first being that of `start`, and the seconds that they took."""
        span = times[-1] - times[0]
        radius, real = self.fastest(times[0], start)
        stable = 2.6 / radius if radius > 0 else np.inf
        longest = span / 20  # A long step could pass over a brief source.
        if self.jacobian and span / stable > 50_000 + 4 * len(times):
            steps = self._implicit(start, times, tolerance, longest)
        elif real and not self.jacobian and span / stable > 300 + len(times):
            steps = self._explicit(start, times, 10 * tolerance, longest, radius)
        elif 4 * seconds_of(self.program) * span / stable > budget:
            raise OverBudget
        else:
            steps = self._explicit(start, times, tolerance, min(longest, stable), 0.0)

        states, spent = [start], 0.0
        for t, state, seconds in steps:
            if not (size := np.abs((state - self.level) / self.scale).max()) < 1e100:
                raise blow_up(times[0] + t)
            if t == times[len(states)] - times[0]:
                states.append(state.copy())
            # A quarter of the budget is for a start that is harder than the rest.
            if (spent := spent + seconds) > budget * (0.25 + 0.75 * t / span):
                raise OverBudget if size < 1e4 else blow_up(times[0] + t)
        return np.array(states), spent

    def fastest(self, t: float, state: np.ndarray) -> tuple[float, bool]:
        """The size of the Jacobian's largest eigenvalue, by power iteration, and whether that one is real."""
        here = rates(self.program, t, state)
        nudge = 1e-7 * (1 + np.linalg.norm((state - self.level) / self.scale)) * self.scale
        v, growth, real = np.random.default_rng(0).standard_normal(state.shape), 0.0, True
        for _ in range(8):  # Two products at a time, since a wave's eigenvalues come in pairs.
            v = before = v / np.linalg.norm(v)
            growth = 1.0
            for _ in range(2):
                v = (rates(self.program, t, state + nudge * v) - here) / nudge
                if not (size := float(np.linalg.norm(v))) > 0:
                    return 0.0, True
                v, growth = v / size, growth * size
            real = bool(np.vdot(v, before) > 0.9)
        return 1.15 * math.sqrt(growth), real

    def _explicit(
        self, start: np.ndarray, times: np.ndarray, tolerance: float, longest: float, radius: float
    ) -> Steps:
        """Chebyshev steps if the `radius` of the fastest decay is given, and else classical ones."""
        work = np.array([start, rates(self.program, times[0], start), start, start]).reshape(4, -1)
        state, cost = work[0].reshape(start.shape), seconds_of(self.program)
        allowed = np.hstack([self.level, tolerance / 10 * self.scale, tolerance + 0 * self.scale])
        origin, t, h, age = float(times[0]), 0.0, 1 / radius if radius else longest / 8, 0
        for due in map(float, times[1:] - origin):
            while t < due:
                if radius and age >= _STEPS:
                    radius, age = self.fastest(origin + t, state)[0] or radius, 0
                limit = min(longest, 0.6 * _MOST_STAGES**2 / radius) if radius else longest
                t, h, steps, evaluations = machine.advance(
                    self.program, work, allowed, origin, t, due, h, limit, radius, _STEPS
                )
                if not h > 10 * np.spacing(max(t, longest)):
                    raise blow_up(origin + t)
                age += steps
                yield t, state, evaluations * cost

    def _implicit(self, start: np.ndarray, times: np.ndarray, tolerance: float, longest: float) -> Steps:
        scales = sparse.diags_array(np.repeat(self.scale, start.shape[1]))

        def state(y: np.ndarray) -> np.ndarray:
            return self.level + self.scale * y.reshape(start.shape)

        def jacobian(t: float, y: np.ndarray) -> Any:
            assert self.jacobian
            return (scales.power(-1) @ self.jacobian(times[0] + t, state(y)) @ scales).tocsc()

        due, cost = times - times[0], _RADAU + 10 * seconds_of(self.program)
        solver = Radau(
            lambda t, y: (rates(self.program, times[0] + t, state(y)) / self.scale).ravel(),
            0.0,
            ((start - self.level) / self.scale).ravel(),
            due[-1],
            min(longest, 2 * due[-1] / len(times)),
            tolerance,
            tolerance / 100,
            jacobian,
        )
        while solver.status == "running":
            before = solver.nfev
            solver.step()
            if solver.status == "failed":
                raise blow_up(times[0] + solver.t)
            for t in due[(solver.t_old < due) & (due < solver.t)]:
                yield t, state(solver.dense_output()(t)), 0.0
            yield solver.t, state(solver.y), (solver.nfev - before) * cost


def rates(program: Program, t: float, state: np.ndarray) -> np.ndarray:
    program.registers[: len(state)] = state
    machine.evaluate(program, float(t))
    return program.registers[len(state) : 2 * len(state)].copy()


def seconds_of(program: Program) -> float:
    """Those of one evaluation, with its share of a step."""
    code, (count, nodes) = program.code, program.registers.shape
    listed = np.isin(code[:, 0], (machine.ROWS, machine.COURSE))
    entries = (code[listed, 4] - code[listed, 3]).sum()
    passes = sum(_PASSES.get(operation, 1) for operation in code[:, 0]) + 2 * count
    return float(_PASS * (passes * (nodes + 100) + 5 * entries))
