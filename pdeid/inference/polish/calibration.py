"""Sensors that each have a small error of offset and of gain.

An error a·p(t), with an a of variance s² in each sensor, adds s²·ppᵀ to the covariance of that one's noise.
So the rows are whitened by taking out much of their part along p. A law's misfit is smooth in space, and
does not enter s.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from pdeid import fields
from pdeid.inference.estimate import Estimate
from pdeid.inference.polish.collocation import Forcing
from pdeid.inference.polish.shooting import Block, Point, Shooting, Trial
from pdeid.preparation.differences import stencils

LARGEST_OFFSET = 0.25  # of the field's spread. More is no error of calibration.
LARGEST_GAIN = 0.02
LEAST_SHARE = 0.03  # of the squared residual. With less, the sensors are not worth another fit.
NOTES = (
    "The sensors are out of line with each other, and each was allowed a small constant offset.",
    "The sensors are out of line with each other, and each was allowed a small error of offset and gain.",
)


@dataclass(frozen=True, eq=False)
class Uncalibrated(Shooting):
    errors: np.ndarray = field(
        kw_only=True
    )  # (pattern, field): standard deviations of the offset and the gain

    def at(
        self, values: np.ndarray, sides: Sequence[np.ndarray] = (), more: Sequence[list[Forcing]] | None = ()
    ) -> Point:
        if not (point := super().at(values, sides, more)).blocks:
            return point
        blocks = [
            Block(*(self._whitened(trial, rows) for rows in block))
            for trial, block in zip(self.trials, point.blocks, strict=True)
        ]
        return point._replace(blocks=blocks, cost=float(sum(one.residual @ one.residual for one in blocks)))

    def _whitened(self, trial: Trial, rows: np.ndarray) -> np.ndarray:
        """The data's rows come first."""
        seen, patterns = ~np.isnan(trial.data), _patterns(trial) * (self.errors / self.noise)[..., None, None]
        powers, count = np.sum(patterns**2, axis=2) + 1e-300, np.count_nonzero(seen)
        framed = np.zeros(seen.shape + rows.shape[1:])
        framed[seen] = rows[:count]
        parts = np.einsum("pftx,pfx,ftx...->pfx...", patterns, (1 - (1 + powers) ** -0.5) / powers, framed)
        return np.concatenate(
            [(framed - np.einsum("pftx,pfx...->ftx...", patterns, parts))[seen], rows[count:]]
        )


def calibrated(
    trials: list[Trial], fit: Callable[[Callable[..., Shooting]], Estimate | None]
) -> Estimate | None:
    """The plain `fit` or, if the law holds only then, that with the sensors' errors."""
    plain = fit(Shooting)
    if not plain or plain.holds or any(len(one.t) < 2 * len(one.x) for one in trials):
        return plain
    errors, found = np.zeros((2, len(trials[0].data))), plain
    largest = LARGEST_OFFSET * np.mean([np.nanstd(one.data, axis=(1, 2)) for one in trials], axis=0)
    # Gains could hide more of a wrong law, so they come second, and are measured once the offsets are gone.
    for pattern, most in enumerate([largest, np.array(LARGEST_GAIN)]):
        sizes, share = _rough_part(trials, found, pattern)
        if share < LEAST_SHARE:
            continue
        errors[pattern] = np.minimum(2 * sizes, most)  # The fitted start and edges took up about half.
        if (found := fit(partial(Uncalibrated, errors=errors.copy())) or found).holds:
            return replace(found, assumptions=(*found.assumptions, NOTES[pattern]))
    return plain


def _rough_part(trials: list[Trial], found: Estimate, pattern: int) -> tuple[np.ndarray, float]:
    """The size of each field's residual along a pattern, as far as it is rough in space; and its share."""
    rough, shares = [], []
    for trial, residual in zip(trials, found.residual(), strict=True):
        left = np.nan_to_num(fields.stacked(residual).values).reshape(len(trial.data), -1, len(trial.x))
        own = _patterns(trial)[pattern, :, -left.shape[1] :]
        rough.append(np.sum(own * left, axis=1) / (np.sum(own**2, axis=1) + 1e-300) @ stencils(trial.x, 2).T)
        shares.append(np.mean(rough[-1] ** 2, axis=1) * np.sum(own**2, (1, 2)) / np.sum(left**2, (1, 2)))
    return np.sqrt(np.mean(np.hstack(rough) ** 2, axis=1)), float(np.max(shares))


def _patterns(trial: Trial) -> np.ndarray:
    """(pattern, field, t, x): those of an offset and of a gain, which are orthogonal in time."""
    return np.nan_to_num([~np.isnan(trial.data), trial.data - np.nanmean(trial.data, axis=1, keepdims=True)])
