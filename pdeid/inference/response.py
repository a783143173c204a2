"""A camera whose response is not linear: the change of scale h for which h(u) obeys a linear law, if any.

The law and h, a spline, are fitted together to the weak form's rows. Each is linear given the other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.columns import LEAK
from pdeid.inference.solution import Solution
from pdeid.inference.solving import spectrum
from pdeid.weak_form.system import Block

FEWEST_ROWS = 30
KNOTS = (0, 0.008, 0.03, 0.09, 0.22, 0.45, 0.7, 0.88, 0.97, 1)  # as shares of the values' range
PIECES, LEVELS = len(KNOTS) - 1, 4096  # of the spline, and of the table that it is read from
STIFFNESS = 30.0  # The χ² for a change of slope by a factor e between knots, beyond that of a usual curve.
TURNS = 2
LIKE_A_POWER = 0.15
RATES = [sign * rate for sign in (1, -1) for rate in np.geomspace(0.5, 8, 15)]  # over the values' range
MOST_BLURRING = 300.0  # of the signal's χ². A scale that flattens all of it makes any law hold.
NEARLY = 0.03  # a misfit that the spline's few pieces may leave
CLEARLY = 5.0  # The change of scale must leave so many times less of the linear law's misfit, squared.


@dataclass(frozen=True, eq=False)
class Response:
    """`light` is h at the `levels`, both in the data's units and with the same ends."""

    levels: np.ndarray
    light: np.ndarray
    law: dict[str, float]  # the coefficient of each derivative of h(u), by its axes
    is_sure: bool  # whether the law surely misfits without it, or only fits less well
    from_exponential: bool  # whether one of those fitted best, among the curves that the search starts from

    def __call__(self, values: np.ndarray) -> np.ndarray:
        inside = np.clip(values, self.levels[0], self.levels[-1])
        beyond = (values - inside) * np.where(values < inside, self._slopes[0], self._slopes[-1])
        return np.interp(values, self.levels, self.light) + beyond

    @property
    def is_exponential(self) -> bool:
        """As Cole and Hopf's, which also turns a term |∇u|² into a linear law; and no plain power."""
        is_light = self.levels[0] > -0.2 * np.ptp(self.levels)  # Only noise takes that below zero.
        return self.from_exponential and not (is_light and self._power[0] < LIKE_A_POWER)

    @property
    def words(self) -> str:
        places = np.linspace(0, len(self.levels) - 1, 5).astype(int)
        digits = 3 + int(np.log10(np.abs(self.levels).max() / np.ptp(self.levels)).clip(0))
        before, after = (
            ", ".join(f"{x:.{digits}g}" for x in own[places]) for own in (self.levels, self.light)
        )
        error, power = self._power
        like = f", much as the power {power:.2g} does" * (error < LIKE_A_POWER)
        return f"a change of scale that takes {before} to {after}{like}"

    @cached_property
    def _power(self) -> tuple[float, float]:
        """How far the nearest power is off, as a share of how far a line is; and that power."""
        powers = np.geomspace(0.2, 5, 600)
        curves = (self.levels.clip(0) / np.abs(self.levels).max()) ** powers[:, None]
        rises = curves - curves[:, :1]
        curves = self.light[0] + rises / (rises[:, -1:] + 1e-300) * np.ptp(self.light)
        errors = (curves - self.light).std(axis=1) / (self.light - self.levels).std()
        return float(errors.min()), float(powers[errors.argmin()])

    @cached_property
    def _slopes(self) -> np.ndarray:
        return np.diff(self.light) / np.diff(self.levels)


def response_beside(solution: Solution) -> Response | None:
    """The response that makes a linear law fit the first repeat about as well as this solution does."""
    problem = solution.problem
    block = problem.blocks[0]
    if len(block.form.movie.values) > 1 or len(block.rows) < FEWEST_ROWS:
        return None
    system = _Bilinear(block, problem.name, problem.noise)
    fit = system.fitted(["t"] * system.moving)
    # A law of first order also gives one of second, so that comes last.
    if system.moving and fit.misfit > NEARLY:
        fit = min(fit, system.fitted(["tt", "t"]), key=lambda one: one.misfit)
    least = CLEARLY * fit.excess + 2 * tolerances.PRICE
    if fit.plain + fit.spare < least or fit.misfit > 2 * solution.misfit + NEARLY:
        return None
    is_sure = fit.plain > least
    # A change of scale can stand in for part of a decay, and a decay for part of it. The shorter law wins.
    if system.moving:
        shorter = system.fitted(["tt", "t"] if fit.law["tt"] else ["t"], decays=False)
        fit = shorter if shorter.excess < 2 * fit.excess + tolerances.PRICE else fit
    light = fit.curve @ system.table
    level, spread = block.form.movie.scales[problem.name]
    levels = level + spread * system.levels
    return Response(
        levels, levels[0] + light / light[-1] * np.ptp(levels), fit.law, is_sure, fit.from_exponential
    )


def _usual_curves() -> list[np.ndarray]:
    """The slopes at the knots that undo a power over a dark level, a soft saturation or a logarithm."""
    places = np.array(KNOTS)
    curves = [
        (places + dark) ** (1 / gamma - 1)
        for dark in (0.003, 0.015, 0.06, 0.25, 1)
        for gamma in (0.3, 0.45, 0.6, 0.8, 0.9, 1.1, 1.2, 1.5, 1.8, 2.2, 3)
    ]
    curves += [1 / (1 - (places * full) ** n) for n in (1, 2, 4) for full in (0.3, 0.5, 0.7, 0.85, 0.95)]
    curves += [np.ones(len(places)), *(np.exp(rate * places) for rate in RATES)]
    return [own / np.exp(np.log(own).mean()) for own in curves]


@dataclass(frozen=True)
class _Fit:
    curve: np.ndarray  # the slope of h at each knot
    law: dict[str, float]
    excess: float  # χ² beyond the noise's,
    plain: float  # and with no change of scale
    misfit: float
    spare: float  # how far χ² stays under the most that noise could give
    from_exponential: bool


@dataclass(frozen=True)
class _Rows:
    columns: np.ndarray  # (spline, term, row)
    scatter: np.ndarray  # (term, term): the covariance of a row's noise,
    gains: np.ndarray  # (spline, spline): and what h makes of it

    def noise(self, curve: np.ndarray, law: np.ndarray) -> float:
        return float((curve @ self.gains @ curve) * (law @ self.scatter @ law))

    def signals(self, curve: np.ndarray, law: np.ndarray) -> np.ndarray:
        return np.sum((self._root @ curve) ** 2, axis=0) * law**2

    def cost(self, curve: np.ndarray, law: np.ndarray) -> float:
        return float(np.sum((self._root @ curve @ law) ** 2)) / self.noise(curve, law)

    def clarity(self, curve: np.ndarray, law: np.ndarray) -> float:
        """The χ² of the largest term."""
        return float(self.signals(curve, law).max()) / self.noise(curve, law)

    def law_for(self, curve: np.ndarray) -> np.ndarray:
        own = self._root @ curve
        law = spectrum(own.T @ own, self.scatter)[1][:, 0]
        return law / np.linalg.norm(law)

    def improved(
        self, curve: np.ndarray, law: np.ndarray, usual: np.ndarray, count: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """What is beyond the noise of `count` rows counts against the signal, or h would flatten that."""
        from scipy.optimize import least_squares  # It is slow to load.

        beyond = max(self.cost(curve, law) / count - 1.2, 0)
        share = 2 * beyond * self.noise(curve, law) / self.signals(curve, law).sum()

        def residuals(both: np.ndarray) -> np.ndarray:
            logs, law = both[: PIECES + 1].clip(-10, 10), both[PIECES + 1 :]
            curve = np.exp(logs)
            unit = np.sqrt(
                (self.noise(curve, law) + share * self.signals(curve, law).sum()) / (1 + 2 * beyond)
            )
            scales = [logs.mean(), law @ law - 1]
            return np.concatenate(
                [self._root @ curve @ law / unit, np.diff(logs - np.log(usual)) * stiffness, scales]
            )

        # A misfit counts as few errors, however many rows it shows in.
        stiffness = np.sqrt(STIFFNESS + beyond * count / 100)
        found = least_squares(residuals, [*np.log(curve), *law], method="lm", ftol=1e-3, max_nfev=400).x
        return np.exp(found[: PIECES + 1].clip(-10, 10)), found[PIECES + 1 :]

    @cached_property
    def _root(self) -> np.ndarray:
        """As few rows as give the same sums of squares: (row, term, spline)."""
        splines, terms, rows = self.columns.shape
        return np.reshape(np.linalg.qr(self.columns.T.reshape(rows, -1), mode="r"), (-1, terms, splines))


class _Bilinear:
    """The rows of each derivative of each of the splines that h is a sum of."""

    def __init__(self, block: Block, name: str, noise: float) -> None:
        self.block, form = block, block.form
        movie, values = form.movie, form.movie.values[name]
        self.moving, self.variance = movie.frames > 1, form.noise[name].long_wave * noise
        self.derivatives = (
            ["tt", "t"] * self.moving + [n * axis for n in (2, 1) for axis in movie.space] + [""]
        )
        some = values[:: 1 + len(values) // 16, movie.valid].ravel()
        self.levels = np.linspace(some.min(), some.max(), LEVELS)
        # The knots crowd towards the ends, where a power and a saturation bend most.
        knots = self.levels[0] + np.ptp(self.levels) * np.array(KNOTS)
        hats = np.array([np.interp(self.levels, knots, one) for one in np.eye(PIECES + 1)])
        step = self.levels[1] - self.levels[0]
        self.table = (np.cumsum(hats, axis=1) - (hats + hats[:, :1]) / 2) * step
        place = (values - np.float32(self.levels[0])) / np.float32(step)
        index = place.clip(0, LEVELS - 2).astype(np.intp)
        place -= index
        self.columns = np.array(
            [
                self._rows(
                    form.basis.integrals(own.take(index) + np.diff(own).take(index) * place, self.derivatives)
                )
                for own in self.table.astype(np.float32)
            ]
        )
        self.constant = self._rows(form.basis.integrals(np.ones([1] * values.ndim), [""]))[0]
        self.hats, self.index = hats, index.ravel()[::7]
        self.relative = form.noise[name].relative(self.levels)
        self.noise = form.basis.noise(self.derivatives)

    def fitted(self, leads: list[str], decays: bool = True) -> _Fit:
        """With these derivatives in time, diffusion, a flow and, if it `decays`, the field itself."""
        space = self.block.form.movie.space
        groups = [
            *([one] for one in leads),
            [2 * a for a in space],
            *([a] for a in space),
            *[[""]] * (self.moving and decays),
        ]
        span = np.array([[one in group for one in self.derivatives] for group in groups], float)
        span /= np.linalg.norm(span @ self.columns.sum(axis=0)[:, :20], axis=1, keepdims=True) + 1e-300
        curve, law = np.ones(PIECES + 1), np.ones(len(span)) * (np.arange(len(span)) <= len(leads))
        law = self._whitened(span, law).law_for(curve)
        rows, count = self._whitened(span, law), self.block.usefulness.sum()
        most = (1 + tolerances.NOISE_ERROR) * count + 3 * np.sqrt(2 * count)
        plain, least = rows.cost(curve, law := rows.law_for(curve)), rows.clarity(curve, law) / MOST_BLURRING

        def misfit(curve: np.ndarray, law: np.ndarray) -> tuple[float, float]:
            cost, clarity = rows.cost(curve, law), rows.clarity(curve, law)
            return (np.sqrt(max(cost - most, 0) / clarity), cost) if clarity > least else (np.inf, np.inf)

        starts = [(one, rows.law_for(one)) for one in _usual_curves()]
        curve, law = starts[place := min(range(len(starts)), key=lambda n: misfit(*starts[n]))]
        # A law that is far off with all of those is not worth the search.
        usual, rows = curve, self._whitened(span, law)
        for _ in range(TURNS * bool(misfit(curve, law)[0] < tolerances.MOST_MISFIT)):
            curve, law = min(
                (curve, law), rows.improved(curve, law, usual, count), key=lambda both: misfit(*both)
            )
        left, cost = misfit(curve, law)
        named = dict(zip(self.derivatives, (law @ span).tolist(), strict=True))
        return _Fit(
            curve,
            named,
            max(cost - most, 0.0),
            plain - most,
            left,
            max(most - cost, 0.0),
            place >= len(starts) - len(RATES),
        )

    def _whitened(self, span: np.ndarray, law: np.ndarray) -> _Rows:
        """Under this law's weights, and less any uniform source."""
        own = law @ span
        variances = self.noise.of_product(np.outer(own, own) + LEAK * np.diag(own**2))
        weights = self.block.usefulness / self._rows(variances)
        columns, constant = (
            span @ self.columns * np.sqrt(weights),
            self.constant * np.sqrt(weights) * self.moving,
        )
        columns -= (columns @ constant)[..., None] * constant / (constant @ constant + 1e-300)
        scatter = span @ self.noise.summed(self.block.on_grid(weights, whole=True)) @ span.T
        # Each level's noise counts as far as the test functions feel it, which one random sum of them shows.
        signs = np.random.default_rng(0).choice([-1, 1], len(weights))
        felt = self.block.form.basis.synthesis(
            self.block.on_grid(signs * np.sqrt(weights), whole=True),
            dict(zip(self.derivatives, own, strict=True)),
        )
        shares = np.bincount(self.index, felt.ravel()[::7] ** 2, LEVELS)
        gains = self.hats * (shares * self.relative / shares.sum()) @ self.hats.T
        return _Rows(columns, scatter * self.variance / self.block.usefulness.sum(), gains)

    def _rows(self, grid: np.ndarray) -> np.ndarray:
        return grid[(..., *np.divmod(self.block.rows, self.block.shape[1]))]
