"""Least squares between simulated movies and measured ones, over the parameters, the starts and the edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from scipy import linalg
from scipy.optimize import least_squares

from pdeid import fields
from pdeid.equations.calculus import partial
from pdeid.equations.expression import Symbol
from pdeid.equations.law import Law
from pdeid.inference.polish.collocation import Budget, Collocation, Forcing
from pdeid.simulation.recording import Recording
from pdeid.simulation.replay import averaged_inputs
from pdeid.simulation.sampled import Sampled
from pdeid.simulation.splines import basis, resampled, sites, splines_needed
from pdeid.simulation.system import System

POINTS, FRAMES = 128, 120  # More than twice as many are averaged down.
FEWEST_SPLINES, MOST_SPLINES = 12, 64  # for the start


@dataclass(frozen=True, eq=False)
class Trial:
    """One repeat. `data` is (field, t, x), with NaN where there are none, and `states` a smooth guess."""

    system: System
    t: np.ndarray
    x: np.ndarray
    data: np.ndarray
    states: np.ndarray  # (t, variable, x)
    units: dict[str, str | None]  # of the data's axes
    free_start: bool = True

    @classmethod
    def of(cls, law: Law, u: xr.Dataset) -> "Trial":
        system = System(law, averaged_inputs(law, u), {})
        names = [name for name in system.rates if name in law.fields]
        u = u[names].compute().dropna(law.space, how="all")
        # A heater that comes on with the first frame is a jump, which no spline follows.
        recording = Recording.of(u.isel(t=slice(1, None)) if u.sizes.get("t", 1) > 20 else u, POINTS, FRAMES)
        states, floors = recording.states(system)
        t, data, states = (
            recording.t,
            np.array(list(recording.movies.values()), float),
            np.maximum(states, floors),
        )
        if system.steady:  # One step from a made-up start reaches it.
            t, states = np.r_[t[0] - (np.ptp(t) / len(t) or 1), t], np.concatenate([states[:1], states])
            data = np.concatenate([np.nan * data[:, :1], data], axis=1)
        return cls(
            system,
            t,
            recording.points[law.space],
            data,
            states,
            {axis: fields.unit(u, axis) for axis in fields.axes_of(u)},
        )

    def labelled(self, movies: np.ndarray) -> xr.Dataset:
        """Something laid out as `data` is, with the axes that the user's field has."""
        names, space = (
            [name for name in self.system.rates if name in self.system.law.fields],
            self.system.law.space,
        )
        coords = {
            axis: (axis, along, {"units": self.units.get(axis) or ""})
            for axis, along in (("t", self.t), (space, self.x))
        }
        u = (
            xr.DataArray(movies, {"field": names, **coords})
            .isel(t=slice(self.system.steady, None))
            .to_dataset("field")
        )
        return u if "t" in self.units else u.squeeze("t", drop=True)

    def pinned(self) -> "Trial":
        """With the first frame as the start, and no longer among the data."""
        states, data = self.states.copy(), self.data.copy()
        states[0, self._own] = np.where(np.isnan(data[:, 0]), states[0, self._own], data[:, 0])
        data[:, 0] = np.nan
        return replace(self, data=data, states=states, free_start=False)

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Of the splines for the start and for an edge: twice what the data show, for what they do not."""
        data = np.where(np.isnan(self.data), self.states[:, self._own].swapaxes(0, 1), self.data)
        across = max(splines_needed(self.x, one[:1].T) for one in data)
        along = max(splines_needed(self.t, one[:, [end]]) for one in data for end in (0, -1))
        # Only many frames can tell what the start was between the points.
        most = len(self.x) * (2 if len(self.t) > len(self.x) else 1)
        across = min(2 * across if self.free_start else most, most, MOST_SPLINES // len(self.system.rates))
        return max(across, FEWEST_SPLINES), min(2 * along, len(self.t))

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """A guess at the start and the edges, and by how much each value might differ from it."""
        start = resampled(self.states[0], [self.x], [sites(self.x, self.counts[0])], None)
        edges = resampled(
            self.states[:, self._own][..., [0, -1]].transpose(1, 2, 0),
            [self.t],
            [sites(self.t, self.counts[1])[1:]],
        )
        ranges = np.ptp(self.states, axis=(0, 2)) + 1e-9 * np.abs(self.states).max(axis=(0, 2)) + 1e-100
        leeway = np.outer(ranges, np.ones(start.shape[1]))
        leeway[self._own] *= 1 if self.free_start else 1e-4
        return np.r_[start.ravel(), edges.ravel()], np.r_[
            leeway.ravel(), ranges[self._own].repeat(edges[0].size)
        ]

    def imbalance(self, values: dict[str, float]) -> np.ndarray:
        """Between each two frames, the smooth guess's change less its mean rate. It needs no simulation."""
        spline, space = basis(self.x, len(self.x)), self.system.law.space
        state = dict(zip(self.system.rates, self.states.swapaxes(0, 1), strict=True))
        known = {
            **values,
            **state,
            "t": self.t[:, None],
            space: self.x,
            **self.system.known_on({space: self.x})(self.t),
        }
        sampled, gaps = Sampled(known, lambda axes: spline(self.x, len(axes)), None), np.diff(self.t)[:, None]
        left = []
        for name, rate in self.system.rates.items():
            rates = np.broadcast_to(sampled(rate), state[name].shape)
            change = (
                np.diff(state[name], axis=0) * (not self.system.steady) - gaps * (rates[1:] + rates[:-1]) / 2
            )
            left.append(change[:, 1:-1].ravel() / (state[name].std() or 1))
        return np.nan_to_num(np.concatenate(left), nan=1e6, posinf=1e6, neginf=1e6)

    @property
    def _own(self) -> list[int]:
        return [k for k, name in enumerate(self.system.rates) if name in self.system.law.fields]


class Block(NamedTuple):
    """One repeat at one point of the search. Its rows are its data, then the guesses at its sides."""

    residual: np.ndarray
    by_sides: np.ndarray
    by_forcings: np.ndarray


class Point(NamedTuple):
    values: np.ndarray
    sides: list[np.ndarray]
    blocks: list[Block]
    cost: float


@dataclass(frozen=True, eq=False)
class Shooting:
    trials: list[Trial]
    names: tuple[str, ...]
    noise: np.ndarray  # of each field
    budget: Budget
    fineness: float = 1.0

    def finer(self) -> "Shooting":
        return replace(self, fineness=2 * self.fineness)

    @cached_property
    def solvers(self) -> list[Collocation]:
        return [
            Collocation(one.system, one.t, one.x, one.counts, self.fineness, self.budget)
            for one in self.trials
        ]

    @cached_property
    def forcings(self) -> list[list[Forcing]]:
        rates = self.trials[0].system.rates
        return [
            [(own, partial(rate, Symbol(name, "parameter"))) for own, rate in rates.items()]
            for name in self.names
        ]

    def balanced(self, sizes: np.ndarray) -> np.ndarray:
        """Rough values, from the data's own derivatives."""

        def imbalance(scaled: np.ndarray) -> np.ndarray:
            values = dict(zip(self.names, scaled * sizes, strict=True))
            return np.concatenate([one.imbalance(values) for one in self.trials])

        return least_squares(imbalance, np.ones(len(sizes)), max_nfev=30).x * sizes

    def at(
        self, values: np.ndarray, sides: Sequence[np.ndarray] = (), more: Sequence[list[Forcing]] | None = ()
    ) -> Point:
        """With the derivatives by the parameters and by `more` forcings or, if that is None, with none."""
        sides, blocks = list(sides) or [one.sides[0] for one in self.trials], []
        for trial, solver, own in zip(self.trials, self.solvers, sides, strict=True):
            forcings = None if more is None else [*self.forcings, *more]
            if (found := solver.movie(dict(zip(self.names, values, strict=True)), own, forcings)) is None:
                return Point(values, sides, [], np.inf)
            seen, (guess, leeway) = ~np.isnan(trial.data), trial.sides
            noise = np.broadcast_to(self.noise[:, None, None], seen.shape)[seen]
            residual = np.r_[(trial.data - found[0])[seen] / noise, (guess - own) / leeway]
            slopes = np.vstack(
                [found[1][seen] / noise[:, None], np.eye(len(own), found[1].shape[-1]) / leeway[:, None]]
            )
            blocks.append(
                Block(residual, slopes[:, : len(own)] * (leeway if slopes.size else 1), slopes[:, len(own) :])
            )
        return Point(values, sides, blocks, float(sum(one.residual @ one.residual for one in blocks)))

    def descended(self, point: Point, fixed: int | None = None, steps: int = 40) -> Point:
        """By Levenberg and Marquardt, with each repeat's sides eliminated. Parameter number `fixed` stays."""
        free, damping = np.arange(len(self.names)) != fixed, 1e-9
        for _ in range(steps if point.blocks else 0):
            factors = [linalg.cho_factor(normal(one, damping), check_finite=False) for one in point.blocks]
            both = [np.c_[one.by_forcings[:, free], one.residual] for one in point.blocks]
            pulls = [one.by_sides.T @ own for one, own in zip(point.blocks, both, strict=True)]
            follows = [
                linalg.cho_solve(*pair, check_finite=False) for pair in zip(factors, pulls, strict=True)
            ]
            reduced: Any = sum(
                own.T @ own - pull.T @ follow for own, pull, follow in zip(both, pulls, follows, strict=True)
            )
            scales = np.sqrt(np.abs(np.diag(reduced)[:-1])) + 1e-100
            scaled = reduced[:-1, :-1] / np.outer(scales, scales) + (1e-9 + 1e3 * damping) * np.eye(
                len(scales)
            )
            step = np.linalg.solve(scaled, reduced[:-1, -1] / scales) / scales
            promised = point.cost - reduced[-1, -1] + step @ reduced[:-1, -1]
            if not promised > 0.003 * point.cost / self.freedom:
                break
            values = point.values.copy()
            values[free] += step
            moves = (follow[:, -1] - follow[:, :-1] @ step for follow in follows)
            sides = [
                own + move * one.sides[1]
                for own, move, one in zip(point.sides, moves, self.trials, strict=True)
            ]
            if (new := self.at(values, sides)).cost < point.cost:
                point, damping = new, damping / 10
            else:
                damping = max(10 * damping, 1e-4)
        return point

    @cached_property
    def freedom(self) -> int:
        return sum(int(np.isfinite(one.data).sum()) for one in self.trials)


def normal(block: Block, damping: float = 0.0) -> np.ndarray:
    product = block.by_sides.T @ block.by_sides
    return product + (damping + 1e-14) * np.diag(product).mean() * np.eye(len(product))
