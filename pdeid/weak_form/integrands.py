"""The values of a term's function on a noisy movie, without the bias that noise gives a nonlinear one.

The mean of f(u + ε) is exp(σ²∂²/2) f(u) for Gaussian ε, so exp(−σ²∂²/2) f is unbiased. For a polynomial
that series ends, in Hermite's polynomials. Any other function is replaced by its tangent at a smoothed copy
of the field, which is linear in the noise.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import Any

import numpy as np

from pdeid.equations.calculus import partial, variables
from pdeid.equations.expression import Atom, Derivative, Expression, Symbol, total
from pdeid.preparation.movie import Movie, along, along_each
from pdeid.preparation.noise import Noise
from pdeid.preparation.smoothing import continued, differences, smoothers

_SAMPLED_VALUES = 2**15
LEVELS = 2**13
STRONG_NOISE = 0.1  # a variance, over the field's


@lru_cache(maxsize=1024)
def noisy_parts(function: Expression) -> tuple[Atom, ...]:
    """The fields in it, and their derivatives."""
    return tuple(atom for atom in variables(function) if Expression.of(atom).names("field"))


def source_of(atom: Atom) -> tuple[str, str]:
    """The field, and the axes that it is differentiated along."""
    return Expression.of(atom).names("field")[0], atom.axes if isinstance(atom, Derivative) else ""


@lru_cache(maxsize=1024)
def is_polynomial(function: Expression) -> bool:
    """In the fields alone, with no derivatives."""
    return all(
        (isinstance(atom, Symbol) and power > 0 and power % 1 == 0) or not Expression.of(atom).names("field")
        for monomial in function.parts
        for atom, power in monomial
    )


@lru_cache(maxsize=1024)
def _hermite(function: Expression, pairs: tuple[tuple[str, str], ...]) -> Expression:
    """exp(½ Σ V_ab ∂_a ∂_b) f, where the symbol "a b" stands for V_ab."""
    summed, order = function, 0
    while function.parts:
        order += 1
        function = total(
            partial(partial(function, Symbol(a, "field")), Symbol(b, "field"))
            * Symbol(f"{a} {b}", "parameter")
            / (order * (1 + (a == b)))
            for a, b in pairs
        )
        summed += function
    return summed


class Integrands:
    """Functions of one movie's standardised fields and of its coordinates."""

    def __init__(self, movie: Movie, noise: dict[str, Noise]) -> None:
        self.movie, self.noise = movie, noise
        self._pairs = tuple(movie.sub_grid) or tuple((name, name) for name in movie.values)
        self._kept: dict[Any, Any] = {}

    def values(self, function: Expression) -> np.ndarray:
        """(t, *space), with length one along any axis that it does not vary along."""
        if is_polynomial(function):
            unbiased = _hermite(function, self._pairs)
            return self._array((unbiased + self._for_skew(unbiased)).evaluated(self._measured))
        summed = self._at_guide(function)
        for atom in noisy_parts(function):
            if (atom, "off") not in self._kept:
                self._kept[atom, "off"] = self._measured(atom) - self._guide(atom)
            summed = summed + self.slope(function, atom) * self._kept[atom, "off"]
        for one, other in product(noisy_parts(function), repeat=2):
            if (curvature := partial(partial(function, one), other)).parts:
                summed = summed + self._at_guide(curvature / 2) * self._left_over(one, other)
        return self._array(summed)

    def slope(self, function: Expression, atom: Atom) -> np.ndarray:
        """How much of the noise in `atom` the values have."""
        slope = partial(function, atom)
        return self.values(slope) if is_polynomial(function) else self._array(self._at_guide(slope))

    def covariances(self, channels: list[tuple[Expression, str]]) -> np.ndarray:
        """How the noise of some functions covaries, averaged over each frame: (channel, channel, frame).

        A channel is the noise that reaches a function through the fields' derivatives along some axes. For
        polynomials, Σₖ (−1)ᵏ⁺¹ σ²ᵏ/k! f⁽ᵏ⁾g⁽ᵏ⁾ over their unbiased derivatives is unbiased too.
        """
        if (key := tuple(channels)) not in self._kept:
            self._kept[key] = self._covariances([self._sampled(*channel) for channel in channels])
        return self._kept[key]

    def _covariances(self, sampled: list[dict[tuple[str, ...], np.ndarray]]) -> np.ndarray:
        frames, count = self.movie.frames, len(self._places[0])
        summed = np.zeros((frames, len(sampled), len(sampled)))
        relative = {
            name: own.relative(self._sample(self.movie.values[name])) for name, own in self.noise.items()
        }
        for names in sorted({names for own in sampled for names in own}):
            having = [place for place, own in enumerate(sampled) if names in own]
            slopes = np.stack(
                [np.broadcast_to(sampled[place][names], (frames, count)) for place in having], axis=1
            )
            weight = self.noise[names[0]].long_wave / prod(factorial(names.count(one)) for one in set(names))
            weight *= prod(-self.noise[name].point for name in names[1:])
            local = prod(relative[name] for name in names)
            slopes = slopes * np.sqrt(np.broadcast_to(local, (frames, count)), dtype=float)[:, None]
            summed[np.ix_(range(frames), having, having)] += weight / count * slopes @ slopes.swapaxes(1, 2)
        if max(noise.point for noise in self.noise.values()) > STRONG_NOISE:
            noisy = np.flatnonzero([bool(own) for own in sampled])
            summed[:, noisy[:, None], noisy] = _definite(summed[:, noisy[:, None], noisy])
        return np.moveaxis(summed, 0, -1)

    def differences(self, axes: str) -> list[np.ndarray]:
        return [differences(own, axes.count(axis)) for axis, own in self.movie.points.items()]

    def differenced(self, values: np.ndarray, axes: str, transposed: bool = False) -> np.ndarray:
        for place, (axis, own) in enumerate(self.movie.points.items(), -len(self.movie.points)):
            if axis in axes:
                matrix = differences(own, axes.count(axis)).astype(values.dtype)
                values = along(matrix.T if transposed else matrix, values, place)
        return values

    def _for_skew(self, function: Expression) -> Expression:
        """Counts are skewed: with a variance V(u), their unbiased powers have V·V′/3 times f‴ more."""
        parts = []
        for name in function.names("field"):
            noise, own = self.noise[name], Symbol(name, "field")
            if noise.gain[1] > 0:
                variance = (Expression.of(own) * noise.gain[1] + noise.gain[0]) * noise.point
                third = partial(partial(partial(function, own), own), own)
                parts.append(third * variance * (noise.point * noise.gain[1] / 3))
        return total(parts)

    def _sampled(self, function: Expression, axes: str) -> dict[tuple[str, ...], np.ndarray]:
        """Its derivatives by the named fields, at some of the points."""
        if not is_polynomial(function):
            atoms = {source_of(atom): atom for atom in noisy_parts(function)}
            return {
                (name,): self._at_guide(partial(function, atom), self._sample)
                for (name, own), atom in atoms.items()
                if own == axes
            }
        return {
            names: _hermite(slope, self._pairs).evaluated(self._sample_of)
            for names, slope in _derivatives(function)
        }

    def _sample_of(self, atom: Atom) -> Any:
        if (atom, "sample") not in self._kept:
            self._kept[atom, "sample"] = self._sample(self._measured(atom))
        return self._kept[atom, "sample"]

    @cached_property
    def _places(self) -> tuple[np.ndarray, ...]:
        """Some of the valid points, less the outermost, which the test functions hardly feel."""
        inner = np.zeros_like(self.movie.valid)
        inner[tuple(slice(n // 16, n - n // 16) for n in inner.shape)] = True
        places = np.argwhere(
            inner & self.movie.valid if (inner & self.movie.valid).any() else self.movie.valid
        )
        count = min(len(places), max(256, _SAMPLED_VALUES // self.movie.frames))
        # Steps of the golden ratio spread them evenly, and fall in with no pattern.
        picks = (np.arange(count) * (5**0.5 - 1) / 2 % 1 * len(places)).astype(int)
        return tuple(places[np.sort(picks) if count < len(places) else slice(None)].T)

    def _sample(self, values: Any) -> Any:
        if not np.ndim(values):
            return values
        index: tuple[Any, ...] = (slice(None), *self._places)
        return np.broadcast_to(values, (len(values), *self.movie.valid.shape))[index]

    def _array(self, values: Any) -> np.ndarray:
        return np.array(values, ndmin=len(self.movie.points), copy=None)

    def _measured(self, atom: Atom) -> Any:
        if isinstance(atom, Symbol) and atom.kind == "field":
            return self.movie.values[atom.name]
        if atom not in self._kept:
            self._kept[atom] = self._measure(atom)
        return self._kept[atom]

    def _measure(self, atom: Atom) -> Any:
        movie = self.movie
        if not isinstance(atom, Symbol):
            name, axes = source_of(atom)
            return self.differenced(continued(movie.values[name], movie.valid).astype(float), axes)
        if atom.kind == "axis":
            return movie.points[atom.name].reshape([-1 if axis == atom.name else 1 for axis in movie.points])
        a, b = atom.name.split(" ")
        noise = self.noise[a].point * self.noise[a].relative(movie.values[a]) if a == b else 0.0
        return movie.sub_grid.get((a, b), 0.0) - noise

    def _smoothed(self, name: str) -> tuple[list[np.ndarray], np.ndarray]:
        if name not in self._kept:
            values = continued(self.movie.values[name], self.movie.valid)
            matrices = smoothers(self.movie, values, self.noise[name].point)
            self._kept[name] = matrices, along_each(matrices, values.astype(float))
        return self._kept[name]

    def _guide(self, atom: Atom) -> Any:
        if not Expression.of(atom).names("field"):
            return self._measured(atom)
        name, axes = source_of(atom)
        if (name, axes) not in self._kept:
            smooth = self._smoothed(name)[1]
            self._kept[name, axes] = self.differenced(smooth, axes) if axes else np.take(*self._levels(name))
        return self._kept[name, axes]

    def _levels(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The guide as levels and its places among them, so that a function of it alone is a table."""
        if (name, None) not in self._kept:
            smooth = self._smoothed(name)[1]
            levels, step = np.linspace(smooth.min(), smooth.max(), LEVELS, retstep=True)
            self._kept[name, None] = levels, np.rint((smooth - levels[0]) / (step or 1)).astype(np.intp)
        return self._kept[name, None]

    def _at_guide(self, function: Expression, where: Callable[[Any], Any] = lambda values: values) -> Any:
        """At all points, or at those that `where` picks."""
        with np.errstate(all="ignore"):
            match variables(function):
                case [Symbol(name, "field")]:
                    levels, places = self._levels(name)
                    return _finite(function.evaluated(lambda _: levels)).take(where(places))
            return _finite(function.evaluated(lambda atom: where(self._guide(atom))))

    def _left_over(self, one: Atom, other: Atom) -> Any:
        """What the tangent misses of the mean of one × other: detail within blocks, and the guide's noise."""
        (a, axes), (b, other_axes) = source_of(one), source_of(other)
        sub_grid = self.movie.sub_grid
        within = 0.0 if axes or other_axes else sub_grid.get((a, b), sub_grid.get((b, a), 0.0))
        if a != b:
            return within
        if (one, other) not in self._kept:
            each = list(
                zip(self.differences(axes), self.differences(other_axes), self._smoothed(a)[0], strict=True)
            )
            shared, own = (
                prod(np.ix_(*(((p @ s) * (q @ s if twice else q)).sum(axis=1) for p, q, s in each)))
                for twice in (False, True)
            )
            self._kept[one, other] = within + (
                self.noise[a].point * self.noise[a].relative(self._smoothed(a)[1]) * (own - 2 * shared)
            )
        return self._kept[one, other]


def _finite(values: Any) -> Any:
    return np.nan_to_num(values, posinf=0, neginf=0)


def _definite(covariances: np.ndarray) -> np.ndarray:
    """Without the negative directions that chance can give an unbiased estimate (frame, channel, channel)."""
    sizes = np.sqrt(np.abs(np.einsum("fcc->c", covariances))) + 1e-150
    powers, ways = np.linalg.eigh(np.nan_to_num(covariances / sizes / sizes[:, None]))
    return covariances - ways * powers.clip(max=0)[:, None] @ ways.swapaxes(1, 2) * sizes * sizes[:, None]


def _derivatives(function: Expression) -> Iterator[tuple[tuple[str, ...], Expression]]:
    """A polynomial's derivatives of the first three orders, each with the fields that it is taken by."""
    for order in (1, 2, 3):
        for names in combinations_with_replacement(sorted(function.names("field")), order):
            slope = function
            for name in names:
                slope = partial(slope, Symbol(name, "field"))
            if slope.parts:
                yield names, slope
