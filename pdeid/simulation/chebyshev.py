"""Runge-Kutta-Chebyshev steps as a SciPy solver, for diffusion on grids too large to factorise.

The method is that of Sommeijer, Shampine and Verwer, J. Comput. Appl. Math. 88, 315 (1998).
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.integrate import OdeSolver
from scipy.interpolate import CubicHermiteSpline

Rate = Callable[[float, np.ndarray], np.ndarray]
MOST_STAGES = 200


def fastest(rate: Rate, t: float, y: np.ndarray) -> tuple[float, bool]:
    """The size of the Jacobian's largest eigenvalue, by power iteration, and whether that one is real."""
    here, nudge = rate(t, y), 1e-7 * (1 + np.linalg.norm(y))
    v, growth, real = np.random.default_rng(0).standard_normal(y.size), 0.0, True
    for _ in range(8):  # Two products at a time, since a wave's eigenvalues come in pairs.
        v = before = v / np.linalg.norm(v)
        growth = 1.0
        for _ in range(2):
            v = (rate(t, y + nudge * v) - here) / nudge
            if not (size := float(np.linalg.norm(v))) > 0:
                return 0.0, True
            v, growth = v / size, growth * size
        real = bool(v @ before > 0.9)
    return 1.15 * math.sqrt(growth), real


class Chebyshev(OdeSolver):
    """Second order. A step of s stages is stable up to 0.65·s² over the largest eigenvalue."""

    def __init__(
        self, fun: Rate, t0: float, y0: np.ndarray, t_bound: float, rtol: float, atol: float, max_step: float
    ) -> None:
        super().__init__(fun, t0, y0, t_bound, vectorized=False)
        self.rtol, self.atol, self.max_step = rtol, atol, max_step
        self.f = self.fun(t0, y0)
        self.radius, self.age = fastest(self.fun, t0, y0)[0], 0
        self.h = 1 / self.radius

    def _step_impl(self) -> tuple[bool, str | None]:
        t, y, f = self.t, self.y, self.f  # type: ignore[has-type]
        while self.h > 10 * np.spacing(t):
            if self.age > 50:
                self.radius, self.age = fastest(self.fun, t, y)[0], 0
            h = min(self.h, self.max_step, self.t_bound - t, 0.6 * MOST_STAGES**2 / (self.radius or 1))
            first, later = _weights(max(2, 1 + int(math.sqrt(1 + 1.54 * h * self.radius))))
            old, new = 0 * y, h * first * f  # Changes since the start of the step.
            for mu, nu, gain, recall, when in later:
                old, new = (
                    new,
                    mu * new + nu * old + h * gain * (self.fun(t + when * h, y + new) - recall * f),
                )
            y_new = y + new
            f_new = self.fun(t + h, y_new)
            excess = (0.4 * h * (f + f_new) - 0.8 * new) / (self.atol + self.rtol * np.abs(y_new))
            error = float(np.nan_to_num(np.sqrt(np.mean(excess**2)), nan=np.inf))
            self.h = h * np.clip(0.8 / (error + 1e-9) ** (1 / 3), 0.1, 5)
            self.age += 1 if error <= 1 else 30
            if error <= 1:
                self.before, self.y, self.f = (y, f), y_new, f_new
                self.t = self.t_bound if h == self.t_bound - t else t + h
                return True, None
        return False, self.TOO_SMALL_STEP

    def _dense_output_impl(self) -> CubicHermiteSpline:
        return CubicHermiteSpline([self.t_old, self.t], [self.before[0], self.y], [self.before[1], self.f])


@lru_cache(maxsize=MOST_STAGES)
def _weights(stages: int) -> tuple[float, list[tuple[float, ...]]]:
    """The first stage's gain, and the recurrence of the others, from the polynomials T_j at w0."""
    w0 = 1 + 2 / (13 * stages**2)
    T, slope, bend = [1, w0], [0.0, 1.0], [0.0, 0.0]
    for _ in range(stages - 1):
        bend.append(4 * slope[-1] + 2 * w0 * bend[-1] - bend[-2])
        slope.append(2 * T[-1] + 2 * w0 * slope[-1] - slope[-2])
        T.append(2 * w0 * T[-1] - T[-2])
    w1 = slope[-1] / bend[-1]
    b = [bend[max(j, 2)] / slope[max(j, 2)] ** 2 for j in range(stages + 1)]
    return b[1] * w1, [
        (
            2 * w0 * b[j] / b[j - 1],
            -b[j] / b[j - 2],
            2 * w1 * b[j] / b[j - 1],
            1 - b[j - 1] * T[j - 1],
            w1 * b[j - 1] * slope[j - 1],
        )
        for j in range(2, stages + 1)
    ]
