"""The frames around a bleached spot in their modes, and the course that each mode takes."""

import numpy as np
from scipy.special import exprel

from pdeid.inference.recovery.modes import Cosines
from pdeid.inference.recovery.spot import Spot
from pdeid.preparation.unsteadiness import GAIN, OFFSET
from pdeid.weak_form.system import WeakForm

STEADY, FADING = "steady", "fading"  # A pattern that lies still is the camera's, or else the sample's.
KNOTS = 12


class Record:
    """Of one repeat. Time is in units of the `duration`, and counts from the first frame."""

    def __init__(self, form: WeakForm, spot: Spot, duration: float, modes: type[Cosines]) -> None:
        self.movie = movie = form.movie.cut(spot.spans, spot.sample[tuple(spot.spans.values())])
        ((name, values),) = movie.values.items()
        self.values, self.noise, self.scale = values.astype(float), form.noise[name], movie.scales[name]
        self.valid, points = movie.valid, [movie.points[axis] for axis in movie.space]
        self.t = (movie.points["t"][:, None] - movie.points["t"][0]) / duration
        self.modes = modes(points, self.valid)
        self.sums, self.squares = self.modes.analysis(self.values), np.vdot(self.values, self.values)
        self.count = movie.frames * int(self.valid.sum())
        # A spectrum's logarithm is a sum of these hats (mode, knot). The level has no part in it.
        q = self.modes.wavenumbers
        knots = np.interp(np.linspace(0, 1, KNOTS) ** 1.5, [0, 1], q[[1, -1]])
        self.hats = np.transpose([np.interp(q, knots, one) * (q > 0) for one in np.eye(KNOTS)])
        # What the lamp and the offset may have left in the level of each frame.
        level = self.values[:, self.valid].mean()
        self._drifts = [
            one.courses[0].T * (level - one.pivot if one.pattern == GAIN else 1)
            for one in movie.wanders.get(name, ())
            if one.pattern in (GAIN, OFFSET)
        ]

    def courses(self, theta: np.ndarray, pattern: str) -> np.ndarray:
        """(frame, amplitude): the start's modes, any pattern's, a uniform source and the drifts.

        `pattern` is "", STEADY or FADING. The source stands for a dark offset, which does not fade.
        """
        (c, _, mobile), k, q = np.exp(theta), theta[1], self.modes.wavenumbers
        light = np.exp(-k * self.t)
        start = light * (np.exp(-c * q**2 * self.t) + 1 / mobile - 1)
        still = light ** (pattern == FADING)
        still = still / _size(still) * (q > 0) * bool(pattern)
        # Each has unit size, beyond any pattern's course. Else the errors of the priors would bias θ.
        start /= _size(start - still * np.mean(still * start, axis=0))
        return np.hstack([start, *[still] * bool(pattern), self.t * exprel(-k * self.t), *self._drifts])


def _size(courses: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(courses**2, axis=0)) + 1e-12
