"""Whether a sample is like those that a pipeline was trained on. Trees answer for any sample at all."""

from dataclasses import dataclass

import numpy as np

# The share of training samples that would be familiar had they been left out.
COVERAGE = 0.99
# A feature that an equation's samples all share still gets a range: this share of its largest size.
LEAST_WIDTH = 0.01


@dataclass(frozen=True, eq=False)
class Ranges:
    """Each feature's range among the training samples of each equation.

    A sample is familiar if it lies within `reach` of one equation's ranges, measured in their widths. As in
    conformal prediction, the reach is how far training samples lie from the ranges of their fellows.
    """

    low: np.ndarray  # (equation, feature)
    high: np.ndarray
    reach: float

    @classmethod
    def of(cls, values: np.ndarray, equations: np.ndarray) -> "Ranges":
        values = np.nan_to_num(values.astype(float))
        groups = [values[equations == number] for number in np.unique(equations)]
        left_out = [
            _distance(group, _least_of_others(group), -_least_of_others(-group), np.abs(values).max(axis=0))
            for group in groups
            if len(group) > 1
        ]
        low, high = (np.array([end(group, axis=0) for group in groups]) for end in (np.min, np.max))
        reach = np.quantile(np.concatenate(left_out), COVERAGE) if left_out else 0
        return cls(low, high, max(1.0, float(reach)))

    def of_only(self, features: np.ndarray) -> "Ranges":
        return Ranges(self.low[:, features], self.high[:, features], self.reach)

    def hold(self, values: np.ndarray) -> np.ndarray:
        """For each row of (sample, feature). A feature that is NaN counts as zero."""
        values, size = np.nan_to_num(values), np.abs([self.low, self.high]).max(axis=(0, 1))
        distances = [_distance(values, *ends, size) for ends in zip(self.low, self.high, strict=True)]
        return np.min(distances, axis=0) <= self.reach


def _distance(values: np.ndarray, low: np.ndarray, high: np.ndarray, size: np.ndarray) -> np.ndarray:
    width = high - low + LEAST_WIDTH * np.where(size > 0, size, 1)
    return np.linalg.norm((values - values.clip(low, high)) / width, axis=1)


def _least_of_others(values: np.ndarray) -> np.ndarray:
    ordered = np.partition(values, 1, axis=0)
    return np.where(values == ordered[0], ordered[1], ordered[0])
