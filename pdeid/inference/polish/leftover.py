"""What a fit by simulation leaves of the data: their noise, and whether they ask the law for more."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, linalg
from scipy.special import stdtr, stdtrit

from pdeid.equations.expression import Symbol, derivative, field
from pdeid.inference.polish.collocation import Forcing
from pdeid.inference.polish.shooting import Point, Shooting, normal
from pdeid.inference.polish.whiteness import chance_of

CHANCE = 0.005  # of wrongly objecting to a law, for each of two tests
SLIGHT = 0.003  # a misfit that is too small to matter, as a share of the field's spread


@dataclass(frozen=True, eq=False)
class Leftover:
    """What a fit leaves of the data, and what that says of their noise."""

    shooting: Shooting
    point: Point

    @cached_property
    def spans(self) -> list[np.ndarray]:
        """For each repeat, an orthonormal basis of the changes that its sides can make."""
        roots = (np.linalg.cholesky(normal(one)) for one in self.point.blocks)
        return [
            linalg.solve_triangular(root, one.by_sides.T, lower=True).T
            for root, one in zip(roots, self.point.blocks, strict=True)
        ]

    @cached_property
    def movies(self) -> list[np.ndarray]:
        """The data less the simulation."""
        return [
            one * self.shooting.noise[:, None, None]
            for one in self._framed([one.residual for one in self.point.blocks], np.nan)
        ]

    @cached_property
    def kept(self) -> list[np.ndarray]:
        """The share of its noise that each datum keeps in its residual."""
        return self._framed([1 - (span**2).sum(axis=1) for span in self.spans], 0.0)

    @cached_property
    def freedom(self) -> float:
        return float(sum(one.sum() for one in self.kept)) - len(self.point.values)

    @cached_property
    def noise(self) -> np.ndarray:
        squares, kept = (
            sum(np.nansum(one, axis=(1, 2)) for one in each)
            for each in ([m**2 for m in self.movies], self.kept)
        )
        return np.sqrt(squares / np.maximum(kept - len(self.point.values) / np.size(kept), 1))

    @property
    def variance(self) -> float:
        """Of the residuals as the fit weighted them."""
        return float(np.mean((self.noise / self.shooting.noise) ** 2)) + 1e-12

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))

    def slopes_at(self, values: np.ndarray) -> np.ndarray:
        """Of the data, in standard errors, by the parameters, beyond what the sides can make up for."""
        moved = (
            self.point
            if np.array_equal(values, self.point.values)
            else self.shooting.at(values, self.point.sides)
        )
        return Leftover(self.shooting, moved if moved.blocks else self.point)._beyond_sides() / np.sqrt(
            self.variance
        )

    def inflation(self, influence: np.ndarray) -> np.ndarray:
        """By how much uneven or correlated noise multiplies the variance of each `influence` @ noise."""
        ends = np.cumsum([len(one.residual) for one in self.point.blocks])[:-1]
        weights = self._framed(np.split(influence.T, ends), 0.0)
        even = uneven = lasting = np.full(len(influence), 1e-300)
        for weight, movie, kept in zip(weights, self.movies, self.kept, strict=True):
            standard = np.nan_to_num(movie / (self.noise[:, None, None] + 1e-300))
            even = even + np.tensordot(kept, weight**2, 3)
            uneven = uneven + np.tensordot(standard**2, weight**2, 3)
            # What is odd about one position, such as a crowd of cells, may last from frame to frame.
            if kept.shape[2] > kept.shape[1]:
                lasting = lasting + ((standard[..., None] * weight).sum(axis=(0, 1)) ** 2).sum(axis=0)
        dense = [
            (np.nan_to_num(one / self.shooting.noise[:, None, None]), 1 + int(one.shape[2] > one.shape[1]))
            for one in self.movies
        ]
        rough, whole = np.sum(
            [((np.diff(one, axis=axis) ** 2).sum() / 2, (one**2).sum()) for one, axis in dense], axis=0
        )
        correlation = np.clip(1 - rough / (whole + 1e-300), 0, 0.98)
        return np.maximum(np.maximum(uneven, lasting) / even, 1) * (1 + correlation) / (1 - correlation)

    def objection(self, spreads: np.ndarray) -> tuple[float, str]:
        """The misfit beyond the noise, as a share of the field's spread, and what speaks against the law."""
        count = sum(np.isfinite(one).sum() for one in self.movies)
        unit = float(np.mean(self.noise / spreads)) / np.sqrt(count)
        chance, excess = self.roughness()
        rivals = _rivals(self.shooting)
        more = Leftover(
            self.shooting,
            self.shooting.at(self.point.values, self.point.sides, [[one] for one in rivals.values()]),
        )
        own, others = np.split(more._beyond_sides(), [len(self.point.values)], axis=1)
        span = linalg.orth(own / (np.linalg.norm(own, axis=0) + 1e-300), 1e-7)
        new = others - span @ (span.T @ others)
        lengths = np.linalg.norm(new, axis=0)
        new = np.where(lengths > 1e-3 * np.linalg.norm(others, axis=0), new / lengths, 0)
        scores = np.abs(new.T @ np.concatenate([one.residual for one in self.point.blocks])) / np.sqrt(
            self.variance
        )
        # A missing term itself swells the noise, and makes it look correlated.
        rest = np.sqrt(np.clip(1 - scores**2 / self.freedom, 1e-6, 1))
        sure = scores / rest / np.sqrt(self.inflation(new.T).clip(max=2))
        best = int(np.argmax(sure))
        misfit = unit * max(np.sqrt(excess), np.sqrt(max(scores[best] ** 2 - 4, 0)))
        if (
            2 * len(rivals) * stdtr(max(self.freedom - 1, 1), -sure[best]) < CHANCE
            and unit * scores[best] > SLIGHT
        ):
            return misfit, f"The data ask for more, such as {list(rivals)[best]}."
        if chance < CHANCE and misfit > SLIGHT:
            return (
                misfit,
                "The data ask for more: the simulation strays from them in a pattern, and noise has none.",
            )
        return misfit, ""

    def roughness(self) -> tuple[float, float]:
        """The chance that noise leaves so smooth a residual, and the χ² that it has beyond its rough part."""
        chances, excess = [], 0.0
        for span, movie in zip(self._framed(self.spans, 0.0), self.movies, strict=True):
            for own_span, own, noise in zip(span, movie, self.noise, strict=True):
                energy = fft.dctn(np.nan_to_num(own / (noise + 1e-300)), norm="ortho") ** 2
                expected = (
                    np.isfinite(own).mean() - (fft.dctn(own_span, axes=(0, 1), norm="ortho") ** 2).sum(axis=2)
                ).clip(0)
                rough = np.s_[len(own) // 2 :] if len(own) > own.shape[1] else np.s_[:, own.shape[1] // 2 :]
                if (freedom := expected[rough].sum()) > 1:
                    variance = energy[rough].sum() / freedom + 1e-300
                    chances.append(chance_of(energy / variance, expected, freedom))
                    # Less what chance could add, as the noise is known only roughly.
                    excess += energy.sum() - variance * expected.sum() * (1 + np.sqrt(2 / freedom))
        return min(chances, default=1) * max(len(chances), 1), max(excess, 0)

    def _beyond_sides(self) -> np.ndarray:
        pairs = zip(self.spans, self.point.blocks, strict=True)
        return np.vstack([one.by_forcings - span @ (span.T @ one.by_forcings) for span, one in pairs])

    def _framed(self, rows: list[np.ndarray], missing: float) -> list[np.ndarray]:
        """Each repeat's rows of data, laid out as (field, t, x, …)."""
        framed = []
        for own, trial in zip(rows, self.shooting.trials, strict=True):
            seen = ~np.isnan(trial.data)
            framed.append(np.full(seen.shape + own.shape[1:], missing))
            framed[-1][seen] = own[: seen.sum()]
        return framed


def _rivals(shooting: Shooting) -> dict[str, Forcing]:
    """The terms that a law most often lacks, by their words."""
    system = shooting.trials[0].system
    rivals: dict[str, Forcing] = {}
    for name in shooting.solvers[0].fields:
        u, x, own = field(name), system.law.space, f"{name}_t" if system.law.order(name) == 2 else name
        terms = [
            u,
            u**0,
            derivative(u, x),
            u**2,
            u**3,
            u * derivative(u, x),
            derivative(u**2, x + x),
            field(own),
            u * Symbol("t", "axis"),
        ]
        whose = f" in the equation of {name}" * (len(system.law.fields) > 1)
        rivals |= {(f"a term in {one}" if one.varies else "a source") + whose: (own, one) for one in terms}
    return rivals
