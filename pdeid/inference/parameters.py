"""From the coefficients of terms to a law's parameters, which may enter them nonlinearly and be shared.

An equation is a sum of monomials in the parameters, each times a fixed sum of terms. The weak form gives the
best free combination of those sums, with its covariance. The parameters are those that come nearest to it
(minimum distance), by Gauss–Newton steps from a start that the monomials' logarithms give.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pdeid.equations.calculus import partial
from pdeid.equations.expression import Expression, Monomial, Symbol
from pdeid.equations.terms import Term, terms_of
from pdeid.inference.averaging import Averaged
from pdeid.inference.problem import equation_of
from pdeid.preparation.streaming import Scale

STARTS = 20
STEPS = 60

Sums = dict[Expression, dict[Term, float]]


def sums_of(residual: Expression, scales: Mapping[str, Scale]) -> Sums:
    """Each monomial in the parameters, and the terms that it multiplies."""
    parts: dict[Monomial, Expression] = defaultdict(Expression)
    for term, coefficient in terms_of(residual).items():
        for monomial, factor in coefficient.parts.items():
            parts[monomial] += term.expression * factor
    return {Expression([(monomial, 1)]): equation_of(terms, scales) for monomial, terms in parts.items()}


@dataclass(frozen=True, eq=False)
class Target:
    """One equation: the `monomials` that go with the columns of `fitted.span`, and their best combination."""

    monomials: list[Expression]
    fitted: Averaged

    def coefficients(self, values: Mapping[str, float], by: str | None = None) -> np.ndarray:
        """Over the terms, or their derivative `by` a parameter."""
        each = (
            self.monomials
            if by is None
            else [partial(one, Symbol(by, "parameter")) for one in self.monomials]
        )
        return self.fitted.span @ [one.evaluated(lambda atom: np.float64(values[str(atom)])) for one in each]

    def distance(self, values: Mapping[str, float]) -> np.ndarray:
        coefficients = self.coefficients(values)
        return self.fitted.whitening @ (coefficients / coefficients[self.fitted.held] - self.fitted.values)

    def jacobian(self, values: Mapping[str, float]) -> np.ndarray:
        coefficients, held = self.coefficients(values), self.fitted.held
        slopes = np.reshape(
            [self.coefficients(values, name) for name in values], (len(values), len(coefficients))
        ).T
        return (
            self.fitted.whitening
            @ (slopes - np.outer(coefficients, slopes[held]) / coefficients[held])
            / coefficients[held]
        )

    def factors(self) -> np.ndarray:
        """What the monomials should be, up to a common factor."""
        sized = self.fitted.span * self.fitted.likeliest.sizes[:, None]
        lengths = np.abs(sized).max(axis=0) + 1e-300
        return (
            np.linalg.lstsq(sized / lengths, self.fitted.values * self.fitted.likeliest.sizes, rcond=1e-14)[0]
            / lengths
        )


def nearest(
    targets: Sequence[Target], sizes: Mapping[str, float], known: Mapping[str, float]
) -> tuple[dict[str, float], float]:
    """The parameters, and their χ² from the targets. `sizes` are natural ones, and `known` are starts."""
    best, least, repeated = dict(sizes), np.inf, 0
    with np.errstate(all="ignore"):
        for start in _starts(targets, sizes):
            values, cost = _descended(targets, start | dict(known), sizes)
            repeated += bool(abs(cost - least) < 1e-3 * least)
            best, least = (values, cost) if cost < least - 1e-3 * min(least, 1e300) else (best, least)
            if least < 1e-3 or repeated == 2:
                break
        for name in [name for name, value in best.items() if value < 0]:  # Of c and −c in c², the positive.
            if _cost(targets, flipped := best | {name: -best[name]}) < least * (1 + 1e-9) + 1e-9:
                best = flipped
    return best, least


def jacobian(targets: Sequence[Target], values: Mapping[str, float]) -> np.ndarray:
    return np.vstack([target.jacobian(values) for target in targets])


def _cost(targets: Sequence[Target], values: Mapping[str, float]) -> float:
    return float(
        np.nan_to_num(
            sum(np.sum(target.distance(values) ** 2) for target in targets), nan=np.inf, posinf=np.inf
        )
    )


def _descended(
    targets: Sequence[Target], values: dict[str, float], sizes: Mapping[str, float]
) -> tuple[dict[str, float], float]:
    cost = _cost(targets, values)
    for _ in range(STEPS if np.isfinite(cost) else 0):
        if cost < 1e-6 or not np.isfinite(slopes := jacobian(targets, values)).all():
            break
        lengths = np.linalg.norm(slopes, axis=0) + 1e-300
        distance = np.concatenate([target.distance(values) for target in targets])
        step = -np.linalg.lstsq(slopes / lengths, distance, rcond=1e-11)[0] / lengths
        trials = (
            dict(zip(values, (list(values.values()) + step / 2**n).tolist(), strict=True)) for n in range(20)
        )
        before = cost
        values, cost = next(
            ((one, own) for one in trials if (own := _cost(targets, one)) < cost), (values, cost)
        )
        if before - cost < 1e-6 * before:
            break
    return values, cost


def _starts(targets: Sequence[Target], sizes: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """The logarithm of a monomial is linear in those of the parameters and of each equation's own factor."""
    names, natural = list(sizes), np.log(list(sizes.values()))
    powers, factors = [], []
    for place, target in enumerate(targets):
        for monomial, factor in zip(target.monomials, target.factors(), strict=True):
            own = {str(atom): power for atom, power in next(iter(monomial.parts))}
            if factor and set(own) <= set(names):
                powers.append(
                    [own.get(name, 0) for name in names] + [n == place for n in range(len(targets))]
                )
                factors.append(factor)
    design = np.reshape(powers, (len(powers), len(names) + len(targets))).astype(float)
    # Where the monomials leave a choice, the parameters stay at their natural sizes.
    design[:, len(names) :] *= 1e3
    logs = (
        natural
        + np.linalg.lstsq(design, np.log(np.abs(factors)) - design[:, : len(names)] @ natural)[0][
            : len(names)
        ]
    )

    signs = np.zeros(design.shape[1])
    odd = np.hstack([design[:, : len(names)] % 2 == 1, design[:, len(names) :] > 0])
    for row in np.argsort(odd.sum(axis=1), kind="stable"):
        if (open_ := np.flatnonzero(odd[row] & (signs == 0))).size:
            signs[open_] = 1
            signs[open_[-1]] = np.sign(factors[row]) * np.prod(signs[odd[row]])
    start, random = np.where(signs[: len(names)] < 0, -1, 1) * np.exp(logs), np.random.default_rng(0)
    yield dict(zip(names, start.tolist(), strict=True))
    for _ in range(STARTS if names else 0):
        scatter = random.choice([1, 1, -1], len(names)) * np.exp(random.normal(size=len(names)))
        yield dict(zip(names, (np.abs(start) * scatter).tolist(), strict=True))
