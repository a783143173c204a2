"""One Gauss–Newton step for a law's unknowns, with errors in variables.

The columns hold noise, which adds to their products and would pull every map towards zero. So the products
of the same columns of drawn noise are subtracted. The smoothness is chosen along with the step.
"""

from functools import cached_property

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.maps.design import Design
from pdeid.inference.maps.smoothness import Smoothness, inverse

# A misfit that is not noise counts as this many independent errors, when the smoothness is chosen.
MISFIT_ROWS = 200.0
LEAST_MISFIT = 3e-4  # of the largest term: the integrals of splines leave this much
# The noise in the columns disturbs the score by this many times its own products: it also meets the
# residual's noise, which is its kin, and the drawn copies have chance of their own.
NOISE_IN_SCORE = 2.5
PEAKED = 40.0  # A narrow source can be this many times the uniform one that has as large a term.


class Regression:
    """`theta` is the estimate after a step from `start`, with the smoothness revised so many `times`.

    Rows are in units of their noise, times the root of their usefulness. `variances` replace the start's.
    A `damped` step is for an equation that may be far from right.
    """

    def __init__(
        self,
        design: Design,
        start: np.ndarray,
        times: int,
        variances: np.ndarray | None = None,
        damped: bool = False,
    ) -> None:
        self.design, self.start, self.damped = design, start, damped
        self.variances = design.variances(start) if variances is None else variances
        self.root = root = np.sqrt(design.usefulness / self.variances)
        self.columns = design.jacobian(design.data, start) * root[:, None]
        self._first = design.terms(design.data, start).sum(axis=0) * root
        self.gram = self.columns.T @ self.columns
        self.scatter, self._bias, self._first_noise = np.zeros_like(self.gram), np.zeros(design.size), 0.0
        for copy in design.copies:
            columns, left = (
                design.jacobian(copy, start) * root[:, None],
                design.terms(copy, start).sum(0) * root,
            )
            self.scatter += columns.T @ columns / len(design.copies)
            self._bias += left @ columns / len(design.copies)
            self._first_noise += left @ left / len(design.copies)

        self.noise, self.theta, self.degrees = 1.0, start, 0.0
        self.sizes = self._sizes()
        self.smoothness = {
            name: Smoothness(spline.shape, self.sizes[name] * (1 if name in design.stirred else PEAKED))
            for name, spline in design.splines.items()
            if spline.over
        }
        self._solve(times)

    @property
    def residual(self) -> np.ndarray:
        return self._first + self.columns @ (self.theta - self.start)

    @property
    def cost(self) -> float:
        return float(self.residual @ self.residual)

    @property
    def noise_cost(self) -> float:
        """What the noise alone would cost."""
        step = self.theta - self.start
        return self._first_noise + float(2 * self._bias @ step + step @ self.scatter @ step)

    @cached_property
    def chance(self) -> float:
        """The standard deviation of the cost over that of the drawn noise. Rows are not quite independent."""
        useful = self.design.usefulness
        return float(np.sqrt(3 * (1 + 1 / len(self.design.copies)) * useful @ useful) / useful.sum())

    @cached_property
    def term_sizes(self) -> np.ndarray:
        """Without their noise, in the order of the equation."""
        return self._term_sizes(self.theta)

    @property
    def largest(self) -> float:
        return float(self.term_sizes.max())

    @property
    def level(self) -> float:
        """The variance that the noise gives a row."""
        return self.noise * self.noise_cost / float(self.design.usefulness.sum())

    @property
    def cautious_variance(self) -> float:
        """For judging terms, where a misfit counts as a few errors only."""
        return (
            self.level
            + max(self.unseen_excess, (LEAST_MISFIT * self.largest) ** 2) / tolerances.MISFIT_DEGREES
        )

    @cached_property
    def unseen_excess(self) -> float:
        """What is surely not noise in the rows, when each is predicted by a fit to the others alone."""
        leverage = np.einsum("ij,ij->i", self.columns @ self._plain_inverse, self.columns) / self.variance
        gain, useful = 1 / (1 - leverage).clip(0.01), self.design.usefulness
        spread = np.sqrt(3 * (useful * gain) @ (useful * gain) + (useful @ gain * self.chance) ** 2 / 2)
        most = (1 + tolerances.NOISE_ERROR) * useful @ gain + 3 * spread
        return float(max(np.sum((self.residual * gain) ** 2) - self.level * most, 0))

    @property
    def excess(self) -> float:
        """How much of the cost is surely not the noise's."""
        return max(
            self.cost - self.noise * self.noise_cost * (1 + tolerances.NOISE_ERROR + 3 * self.chance), 0
        )

    @property
    def hidden_misfit(self) -> float:
        """How large a misfit the noise could hide, as a share of the largest term."""
        return (
            float(np.sqrt(self.noise * self.noise_cost * (tolerances.NOISE_ERROR + 3 * self.chance)))
            / self.largest
        )

    @property
    def misfit(self) -> float:
        """On rows that the fit did not see, as a share of the largest term."""
        return min(float(np.sqrt(self.unseen_excess)) / self.largest, 1.0)

    @property
    def fair_cost(self) -> float:
        """The cost beyond the noise's, without what fitting the chance in the columns has gained."""
        chance = 2 * NOISE_IN_SCORE * self.noise * float(np.vdot(self.covariance, self.scatter))
        return self.cost - self.noise * self.noise_cost + self._damping + chance

    @cached_property
    def occam(self) -> float:
        """−2 log of the share of the functions' priors that the data leave, and the χ² under them."""
        spent = float(self.theta @ self.prior @ self.theta)
        for name in self.smoothness:
            place = self.design.places[name]
            # Differences from the first coefficient leave the mean out.
            own = self.covariance[place, place]
            own = own[1:, 1:] - own[:1, 1:] - own[1:, :1] + own[0, 0]
            spent -= np.linalg.slogdet(own @ self.prior[place, place][1:, 1:])[1]
        return spent

    def information(self, noise: float) -> np.ndarray:
        """The columns' products less so many times their noise's.

        Where chance makes that negative, it is taken as zero; or as positive, if the step is `damped`.
        """
        scale = np.sqrt(np.diag(self.gram + noise * self.scatter))
        scale = np.maximum(scale, 1e-150)
        powers, ways = np.linalg.eigh((self.gram - noise * self.scatter) / scale / scale[:, None])
        root = ways * np.sqrt(np.abs(powers) if self.damped else powers.clip(0)) * scale[:, None]
        return root @ root.T

    @cached_property
    def _plain_inverse(self) -> np.ndarray:
        return inverse(self.gram / self.variance + self.prior + self.anchors)

    @cached_property
    def anchors(self) -> np.ndarray:
        """A very wide prior on the step, and where the law leaves the scale open, a fixed first mean."""
        design = self.design
        sizes = np.concatenate(
            [np.full(design.splines[name].size, size) for name, size in self.sizes.items()]
        )
        anchors = np.diag((1e3 * sizes) ** -2.0)
        if design.is_homogeneous:
            place = design.places[name := next(iter(design.law.unknowns))]
            mean = np.minimum(seen := np.diag(self.gram)[place], seen.mean() / 4)
            mean /= mean.sum()
            anchors[place, place] += np.outer(mean, mean) / (1e-6 * self.sizes[name]) ** 2
        return anchors

    def _term_sizes(self, theta: np.ndarray) -> np.ndarray:
        design = self.design
        data, noise = (
            ((design.terms(own, theta, offsets=False) * self.root) ** 2).sum(axis=1)
            for own in (design.data, design.copies[0])
        )
        return np.sqrt(np.maximum(data - self.noise * noise, data / 100)) + 1e-150

    def _sizes(self) -> dict[str, float]:
        """The value at which each unknown's term would be the largest."""
        self._first_largest = largest = float(self._term_sizes(self.start).max())
        sizes = {}
        for name, place in self.design.places.items():
            own = self.gram[place, place]
            sizes[name] = largest / (np.sqrt(max(own.sum(), 1e-3 * np.trace(own))) or largest)
        return sizes

    def _levelled(self) -> np.ndarray:
        """The start with each function at its mean.

        The step is taken from there, so a direction in which the data hold only noise stays level. From the
        start itself, the chance in the noise's products would drive it ever further out.
        """
        theta, signal = self.start.copy(), self.gram - self.scatter
        for place in map(self.design.places.__getitem__, self.smoothness):
            theta[place] = np.average(theta[place], weights=signal[place, place].sum(axis=1).clip(0) + 1e-300)
        if self.design.is_homogeneous:
            theta[self.design.places[next(iter(self.smoothness))]] = 1
        return theta

    def _room_for_noise(self) -> float:
        """As a share of its estimate. A fast signal passes for noise in the frames, not in a residual."""
        left = max(1 - self.degrees / self.design.usefulness.sum(), 0.05)
        share = self.cost / (self.noise_cost * left + 1e-300)
        return share if share < 0.7 * np.exp(-3 * self.chance) else 1.0

    def _solve(self, times: int) -> None:
        design, information = self.design, self.information(1)
        shift = (levelled := self._levelled()) - self.start
        for time in range(times + 1):
            if not 0.7 < (noise := self._room_for_noise()) / self.noise < 1.4:
                self.noise, information = noise, self.information(noise)
            least = (LEAST_MISFIT * self._first_largest) ** 2
            self.variance = self.level + max(self.excess, least) / MISFIT_ROWS
            self.prior = np.zeros_like(self.gram)
            for name, smoothness in self.smoothness.items():
                self.prior[design.places[name], design.places[name]] = smoothness.precision()
            self.covariance = inverse(information / self.variance + self.prior + self.anchors)
            score = (
                self.noise * (self._bias + self.scatter @ shift)
                - (self._first + self.columns @ shift) @ self.columns
            )
            self.theta = levelled + self.covariance @ score / self.variance
            step = self.theta - levelled
            self._damping = float(step @ (information - self.gram + self.noise * self.scatter) @ step)
            self.degrees = float(np.vdot(self.covariance, information)) / self.variance
            for name, smoothness in self.smoothness.items() if time < times else ():
                place = design.places[name]
                own = self.covariance[place]
                noisy = own @ self.scatter @ own.T * (NOISE_IN_SCORE * self.noise / self.variance)
                smoothness.update(self.theta[place], self.prior[place, place], own[:, place] - noisy)
