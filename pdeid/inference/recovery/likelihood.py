"""The likelihood of a recovery, with its unknown start integrated out.

A mode of wavenumber q runs as exp(−kt)·(m·exp(−cq²t) + 1 − m), for a mobile fraction m. The modes' amplitudes
have normal priors, whose variances the evidence sets. θ is (log c, k, log m).
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdeid.inference.maps.smoothness import inverse
from pdeid.inference.recovery.record import Record

WIDE = 1e4  # the variance of a level, which has no prior to speak of
LEAST_NOISE = 1e-4  # as a variance. With less, a solver's error would pass for a pattern.
BEND = 2.0  # the usual second difference of a spectrum's logarithm
NUDGE = 1e-5
# Wide priors on θ, which keep a record that cannot fix it from running away.
PRECISION = np.diag([1e-2, 1 / 2**2, 1.0])
LARGEST_STEP, MOST_STEPS = 0.7, 16


class Prior(NamedTuple):
    pattern: str  # as for `Record.courses`
    spectra: np.ndarray  # (start or pattern, knot): the logarithms of the amplitudes' variances
    noise: float  # the variance of a value

    @classmethod
    def rough(cls, record: Record, pattern: str) -> "Prior":
        """The start is about what has gone by the end, and a pattern what is left."""
        gram, ends = record.modes.gram, record.sums[[0, -1]]
        first, last = (ends - np.outer(ends[:, 0], gram[0] / gram[0, 0])) / np.diag(gram)
        squares = np.array([first - last, last][: 1 + bool(pattern)]) ** 2
        spectra = squares @ record.hats / (record.hats.sum(axis=0) + 1e-9) / 30
        return cls(pattern, np.log(spectra + 1e-9), max(record.noise.long_wave, 10 * LEAST_NOISE))


class Posterior:
    """Of one record's amplitudes, at θ."""

    def __init__(self, record: Record, theta: np.ndarray, prior: Prior) -> None:
        self.record, self.theta, self.prior = record, theta, prior
        self.courses = courses = record.courses(theta, prior.pattern)
        gram, spectra = record.modes.gram, np.exp(prior.spectra @ record.hats.T).ravel()
        self.source = count = len(spectra)  # its place among the amplitudes
        self.variances, self._shapes = np.ones(courses.shape[1]), np.zeros(courses.shape[1], int)
        self.variances[:count], self._shapes[:count] = spectra, np.arange(count) % len(gram)
        self.variances[[0, count]] = WIDE
        self._in_space = gram[np.ix_(self._shapes, self._shapes)] / prior.noise
        self.covariance = inverse(courses.T @ courses * self._in_space + np.diag(1 / self.variances))
        self.amplitudes = self.covariance @ self._along(courses, record.sums)
        self.fitted = self.in_modes(courses * self.amplitudes)
        self._left = record.sums - self.fitted @ gram  # the residual's sums
        self._squares = record.squares - np.vdot(record.sums + self._left, self.fitted)

    @cached_property
    def deviance(self) -> float:
        """−2 log of the likelihood, but for a constant."""
        noise, roots = self.prior.noise, self.variances**-0.5
        occam = -np.linalg.slogdet(self.covariance * roots * roots[:, None])[1]
        spent = np.sum((self.amplitudes * roots) ** 2)
        return float(self._squares / noise + self.record.count * np.log(noise) + spent + occam)

    @cached_property
    def score(self) -> np.ndarray:
        """The slope of the log-likelihood by θ."""
        explained = self._along(self._slopes, self._left) @ self.amplitudes
        return explained - np.tensordot(self._slopes, self.courses @ (self.covariance * self._in_space))

    @cached_property
    def pulls(self) -> np.ndarray:
        """How far the amplitudes fall back to make up for each of θ: (3, amplitude)."""
        return self._along(self.courses, self._changes @ self.record.modes.gram) @ self.covariance

    @cached_property
    def influences(self) -> np.ndarray:
        """What each of θ changes in the movie beyond that: (3, frame, mode)."""
        return self._changes - self.in_modes(self.courses * self.pulls[:, None])

    @cached_property
    def information(self) -> np.ndarray:
        seen = self.influences @ self.record.modes.gram / self.prior.noise
        in_data = np.tensordot(seen, self.influences, ((1, 2), (1, 2)))
        return in_data + self.pulls / self.variances @ self.pulls.T

    @cached_property
    def shares(self) -> np.ndarray:
        """How far the data fix each amplitude, from 0 to 1. The prior shrinks it by this factor."""
        return (1 - np.diag(self.covariance) / self.variances).clip(1e-9)

    def revised(self) -> Prior:
        """By a step of Fisher's scoring. What is too fine for the modes counts as noise."""
        record, spectra, own = self.record, self.prior.spectra, slice(self.source)
        hats, roots = np.kron(np.eye(len(spectra)), record.hats), self.variances[own] ** -0.5
        fixed = np.eye(self.source) - self.covariance[own, own] * roots * roots[:, None]
        bends = np.kron(np.eye(len(spectra)), np.diff(np.eye(spectra.shape[1]), 2, axis=0)) / BEND
        score = ((self.amplitudes[own] * roots) ** 2 - np.diag(fixed)) @ hats / 2
        information = hats.T @ fixed**2 @ hats / 2 + bends.T @ bends + np.eye(spectra.size) / 20
        step = np.linalg.solve(information, score - bends @ spectra.ravel() @ bends).reshape(spectra.shape)
        # The step is linear in a variance, and from far below it would overshoot as one in the logarithm.
        spectra = (spectra + np.where(step > 0, np.log1p(abs(step)), step.clip(-2))).clip(-28, 5)
        noise = max(record.noise.long_wave, self._squares / record.count, LEAST_NOISE)
        return Prior(self.prior.pattern, spectra, noise)

    def pattern_gains(self) -> np.ndarray:
        """For each mode, the χ² that a steady pattern of its shape would gain."""
        in_space = self._in_space[: len(self.record.modes)]
        shared, whole = in_space * self.courses.sum(axis=0), np.diag(in_space) * len(self.courses)
        left = np.maximum(whole - np.sum(shared @ self.covariance * shared, axis=1), 1e-9 * whole)
        return (self._left.sum(axis=0) / self.prior.noise) ** 2 / left

    def in_modes(self, parts: np.ndarray) -> np.ndarray:
        """(..., mode) from (..., amplitude)."""
        found = parts[..., : self.source].reshape(*parts.shape[:-1], len(self.prior.spectra), -1).sum(axis=-2)
        found[..., 0] += parts[..., self.source :].sum(axis=-1)
        return found

    @cached_property
    def _slopes(self) -> np.ndarray:
        """Of the courses by θ: (3, frame, amplitude)."""
        nudged = [self.record.courses(self.theta + one, self.prior.pattern) for one in NUDGE * np.eye(3)]
        return (nudged - self.courses) / NUDGE

    @cached_property
    def _changes(self) -> np.ndarray:
        return self.in_modes(self._slopes * self.amplitudes)

    def _along(self, courses: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """(..., amplitude) from sums (..., frame, mode)."""
        return np.sum(sums[..., self._shapes] * courses, axis=-2) / self.prior.noise


def likeliest(
    records: Sequence[Record], theta: np.ndarray, priors: Sequence[Prior], free: np.ndarray
) -> list[Posterior]:
    """By Fisher's scoring, from θ and in its `free` parts, with the priors revised at each step."""
    deviance = np.inf
    for _ in range(MOST_STEPS):
        posteriors = [Posterior(one, theta, prior) for one, prior in zip(records, priors, strict=True)]
        score = sum(one.score for one in posteriors) - PRECISION @ (theta * [0, 1, 1])
        step, priors = covariance_of(posteriors, free) @ score, [one.revised() for one in posteriors]
        before, deviance = deviance, sum(one.deviance for one in posteriors)
        if step @ score < 0.1 and abs(before - deviance) < 2:
            break
        theta = theta + step / max(1, np.abs(step).max() / LARGEST_STEP)
    return posteriors


def covariance_of(posteriors: Sequence[Posterior], free: np.ndarray) -> np.ndarray:
    """Of θ, under even noise."""
    covariance, among = np.zeros((3, 3)), np.ix_(free, free)
    covariance[among] = np.linalg.inv((sum(one.information for one in posteriors) + PRECISION)[among])
    return covariance
