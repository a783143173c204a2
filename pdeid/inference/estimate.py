"""What an estimator gives: the weak form and the fit by simulation speak the same language."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

Z = 1.959964  # standard errors in a 95% interval


@dataclass(frozen=True)
class Estimate:
    """A law's parameters, in the data's own units.

    `covariance` is in the order of `values`, and holds noise and model error alike. Along a combination that
    the data do not fix it is huge, never singular. `misfit` is what the fit leaves beyond the noise, as a
    share of the largest term. `residual` gives where and when, in each repeat.
    """

    values: dict[str, float]
    covariance: np.ndarray
    misfit: float
    holds: bool
    residual: Callable[[], list[xr.Dataset]] = field(repr=False)
    assumptions: tuple[str, ...] = ()
    # Where the errors are far from normal, 95% intervals that replace those from the covariance.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    reason: str = ""  # what the data ask for, and which parameters they leave open
    # The value and standard error of each combination of open parameters that the data do fix.
    combinations: dict[str, tuple[float, float]] = field(default_factory=dict)
