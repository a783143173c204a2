"""A recovery's diffusivity, fading and mobile fraction, their errors, and whether that is all there is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from pdeid.inference import tolerances
from pdeid.inference.recovery.likelihood import Posterior, Prior, covariance_of, likeliest
from pdeid.inference.recovery.modes import ClosedModes, Cosines
from pdeid.inference.recovery.record import FADING, STEADY, Record
from pdeid.inference.recovery.spot import Spot
from pdeid.weak_form.system import WeakForm

SURE = 3.0  # standard errors
PATTERN = 1.5  # the mean χ² of the modes that shows a still pattern; noise gives 1
TEMPER = 4.0  # The evidence for a kind of edge counts this many times less, as the priors are only rough.
# Shares of what moves: the least misfit that the intervals allow for, and the most with which the law holds.
LEAST_MISFIT, MOST_MISFIT = 0.003, 0.02
SMOOTHEST = (2, 4, 8, 12)  # cosines along each axis, among which a misfit is sought


@dataclass(frozen=True, eq=False)
class Recovery:
    """θ is (log c, k, log mobile fraction), with the `duration` as time's unit. `free` parts were fitted."""

    posteriors: list[Posterior]
    duration: float
    free: np.ndarray
    rivals: tuple["Recovery", ...] = ()  # with other edges or patterns, that fit about as well

    @classmethod
    def of(cls, forms: Sequence[WeakForm], spots: Sequence[Spot]) -> "Recovery":
        """In an open sample or a closed one, and with a still pattern if there is one."""
        duration, pairs = float(np.ptp(forms[0].movie.points["t"])), list(zip(forms, spots, strict=True))
        theta = np.array([np.log(spots[0].rate * duration), 0, 0])

        def fitted(records: Sequence[Record], pattern: str) -> "Recovery":
            free = np.array([True, True, not pattern])  # A pattern takes in the immobile part.
            priors = [Prior.rough(record, pattern) for record in records]
            return cls(likeliest(records, theta, priors, free), duration, free)

        kinds = [[Record(*pair, duration, modes) for pair in pairs] for modes in (Cosines, ClosedModes)]
        fits = [fitted(records, "") for records in kinds]
        if any(map(_has_a_pattern, _best(fits).posteriors)):
            fits += [fitted(records, pattern) for records in kinds for pattern in (STEADY, FADING)]
        return _best(fits)

    def without_decay(self) -> "Recovery":
        def refitted(fit: Recovery) -> Recovery:
            records, priors = zip(*((one.record, one.prior) for one in fit.posteriors), strict=True)
            free = fit.free & [True, False, True]
            return Recovery(likeliest(records, fit.theta * free, priors, free), self.duration, free)

        return _best([refitted(fit) for fit in (self, *self.rivals)])

    @property
    def theta(self) -> np.ndarray:
        return self.posteriors[0].theta

    @property
    def deviance(self) -> float:
        """A closed sample is the special case, and must be clearly ahead."""
        is_closed = isinstance(self.posteriors[0].record.modes, ClosedModes)
        return sum(one.deviance for one in self.posteriors) + tolerances.MARGIN * is_closed

    @cached_property
    def covariance(self) -> np.ndarray:
        """With the noise as uneven as it is, a misfit counted as a few errors, and rivals by odds."""
        more = np.zeros((3, 3))
        misfit = max(self.misfit, LEAST_MISFIT) ** 2 * self._moving / tolerances.MISFIT_DEGREES
        for one in self.posteriors:
            record, noise = one.record, one.prior.noise
            changes = record.modes.synthesis(one.influences)[..., record.valid].reshape(3, -1)
            relative = record.noise.relative(record.modes.synthesis(one.fitted)[..., record.valid])
            more += changes * (np.ravel(relative) - 1 + misfit / noise) @ changes.T / noise
        plain = covariance_of(self.posteriors, self.free)
        odds = np.exp([(self.deviance - one.deviance) / 2 / TEMPER for one in self.rivals])
        apart = np.reshape([one.theta - self.theta for one in self.rivals], (-1, 3)) * self.free
        return plain + plain @ more @ plain + apart.T * odds @ apart / (1 + odds.sum())

    @cached_property
    def mobile(self) -> tuple[float, float]:
        """The logarithm of the mobile fraction, and its standard error."""
        if self.free[2]:
            return float(self.theta[2]), float(np.sqrt(self.covariance[2, 2]))
        # What lies still is regressed on what moves, with the rest of the pattern as the noise.
        moving, still, weights, pulls = map(np.hstack, zip(*map(_pairs, self.posteriors), strict=True))
        dual = weights * moving / (weights @ moving**2)
        ratio, slope = max(dual @ still, -0.5), pulls @ dual
        variance = dual**2 @ np.maximum(1 / weights, (still - ratio * moving) ** 2)
        return -float(np.log1p(ratio)), float(
            np.sqrt(variance + slope @ self.covariance @ slope) / (1 + ratio)
        )

    @property
    def is_partly_immobile(self) -> bool:
        return self.mobile[0] < -SURE * self.mobile[1]

    @property
    def decay(self) -> float:
        """In standard errors."""
        return float(self.theta[1] / np.sqrt(self.covariance[1, 1])) if self.free[1] else 0.0

    @property
    def dims(self) -> bool:
        """Whether the level of the first repeat's frames surely falls."""
        record = self.posteriors[0].record
        level = record.values[:, record.valid].mean(axis=1)
        fall = np.mean(level[: len(level) // 3]) - np.mean(level[-len(level) // 3 :])
        return bool(fall > max(2 * SURE * np.std(np.diff(level)), 0.05))

    @property
    def holds(self) -> bool:
        """It leaves little, the light does not grow, and no more than all of the dye moves."""
        return (
            self.misfit < MOST_MISFIT and self.decay > -SURE and self.mobile[0] < (1 + SURE) * self.mobile[1]
        )

    @cached_property
    def residuals(self) -> list[np.ndarray]:
        return [
            (one.record.values - one.record.modes.synthesis(one.fitted)) * one.record.valid
            for one in self.posteriors
        ]

    @cached_property
    def misfit(self) -> float:
        """What is smooth in the residuals and surely not noise, as a share of what moves."""
        excess = sum(map(_excess, self.posteriors, self.residuals))
        return min(float(np.sqrt(excess / self._moving)), 1.0)

    @cached_property
    def _moving(self) -> float:
        """The sum of squares of the movies, less each frame's mean and each point's."""
        total = 1e-300
        for one in self.posteriors:
            values = one.record.modes.synthesis(one.fitted - one.fitted.mean(axis=0))[:, one.record.valid]
            total += np.sum((values - values.mean(axis=1, keepdims=True)) ** 2)
        return float(total)


def _best(fits: list[Recovery]) -> Recovery:
    best, *others = sorted(fits, key=lambda fit: fit.deviance)
    return replace(best, rivals=tuple(one for one in others if one.deviance < best.deviance + 10 * TEMPER))


def _has_a_pattern(posterior: Posterior) -> bool:
    """Whether it asks for one that lies still, beside the immobile part of the spot."""
    gains = posterior.pattern_gains().cumsum()
    counts = np.arange(1, len(gains) + 1)
    return bool((gains > PATTERN * counts + 6 * np.sqrt(2 * counts)).any())


def _pairs(one: Posterior) -> tuple[np.ndarray, ...]:
    """Each mode's moving part and still part in the first frame, the latter's weight, and θ's pulls on it."""
    count = len(one.record.modes)
    start, pattern = slice(1, count), slice(count + 1, 2 * count)
    unshrunk = one.courses[0, pattern] / one.shares[pattern]
    return (
        one.amplitudes[start] * one.courses[0, start],
        one.amplitudes[pattern] * unshrunk,
        1 / (one.variances[pattern] * one.courses[0, pattern] * unshrunk),
        one.pulls[:, pattern] * unshrunk,
    )


def _excess(posterior: Posterior, residual: np.ndarray) -> float:
    record = posterior.record
    relative = np.broadcast_to(record.noise.relative(record.values - residual), residual.shape)
    noise = record.noise.long_wave * np.mean(relative * record.valid)
    squares = fft.dctn(residual, norm="ortho") ** 2
    corners = [squares[(slice(n),) + (slice(m),) * record.valid.ndim] for n in SMOOTHEST for m in SMOOTHEST]
    # A mask gathers the noise into fewer independent cosines.
    chance, most = 4 * np.sqrt(2 / record.valid.mean()), 1 + tolerances.NOISE_ERROR
    return max(0.0, *(own.sum() - noise * (most * own.size + chance * own.size**0.5) for own in corners))
