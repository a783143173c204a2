"""Functions of a movie's fields, and what a draw of its noise adds to them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pdeid.equations.expression import Expression, Symbol
from pdeid.inference.maps.splines import Spline
from pdeid.preparation.movie import along_each
from pdeid.weak_form.integrands import noisy_parts, source_of
from pdeid.weak_form.system import WeakForm

LEVELS = 2**15  # of the table that a curve is read from


class Curve(NamedTuple):
    """One function of a field: a spline with these coefficients or, at order −1, its antiderivative."""

    spline: Spline
    coefficients: np.ndarray
    order: int


class Sample:
    """The movie itself. `kept` is for what was integrated from it."""

    def __init__(self, form: WeakForm) -> None:
        self.form, self.kept, self._levels = form, dict[tuple, np.ndarray](), dict[Spline, np.ndarray]()

    def values(self, function: Expression, curve: Curve | None) -> np.ndarray:
        """Of function × curve, less the bias that noise gives it: exactly for a cubic."""
        integrands = self.form.integrands
        values = integrands.values(function)
        if curve is None:
            return values
        values, (name,) = values * self._unbiased(curve, 0), curve.spline.over
        if name in function.names("field"):
            slope = integrands.slope(function, Symbol(name, "field"))
            values += self._missing_variance(name) * slope * self._read(curve, 1)
        return values

    def slopes(self, function: Expression, curve: Curve | None) -> Iterator[tuple[str, str, np.ndarray]]:
        """Each way that noise gets into the values: a field, the axes of its derivative, and how much."""
        integrands = self.form.integrands
        for atom in noisy_parts(function):
            slope = integrands.slope(function, atom)
            yield *source_of(atom), slope * self._unbiased(curve, 0) if curve else slope
        if curve:
            yield curve.spline.over[0], "", integrands.values(function) * self._unbiased(curve, 1)

    def _unbiased(self, curve: Curve, order: int) -> np.ndarray:
        variance = self._missing_variance(*curve.spline.over)
        return self._read(curve, order) + variance / 2 * self._read(curve, order + 2)

    def _missing_variance(self, name: str) -> np.ndarray | float:
        """What averaging took from a field, less what noise added."""
        movie, noise = self.form.movie, self.form.noise[name]
        return movie.sub_grid.get((name, name), 0) - noise.point * noise.relative(movie.values[name])

    def _read(self, curve: Curve, order: int) -> np.ndarray:
        (name,), (knots,) = curve.spline.over, curve.spline.knots
        if curve.spline not in self._levels:
            share = (self.form.movie.values[name] - knots.low) / (knots.high - knots.low)
            self._levels[curve.spline] = (share.clip(0, 1) * (LEVELS - 1)).round().astype(np.intp)
        table = knots.at(np.linspace(knots.low, knots.high, LEVELS), curve.order + order)
        return (table @ curve.coefficients)[self._levels[curve.spline]]


class Draw:
    """Noise like the movie's own: as strong, as correlated, and with as much of a fixed pattern."""

    def __init__(self, data: Sample, seed: tuple[int, ...]) -> None:
        self.data, self.kept, self._noise = data, dict[tuple, np.ndarray](), {}
        # The extra word keeps it from repeating noise that a user made with a small seed.
        form, random = data.form, np.random.default_rng([0x6D617073, *seed])
        for name, values in form.movie.values.items():
            own, white = form.noise[name], random.standard_normal(values.shape, np.float32)
            noise = along_each(form.basis.space.colouring, white)
            noise *= np.sqrt(own.long_wave * own.relative(values), dtype=np.float32)
            noise += np.sqrt(own.fixed) * random.standard_normal(values.shape[1:])
            self._noise[name] = noise

    def values(self, function: Expression, curve: Curve | None) -> np.ndarray:
        """What it adds to those of the movie, to first order."""
        differences, parts = self.data.form.integrands.differences, []
        for name, axes, slope in self.data.slopes(function, curve):
            noise = along_each(differences(axes), self._noise[name]) if axes else self._noise[name]
            parts.append(noise if slope.size == 1 and slope.item() == 1 else slope * noise)
        return sum(parts[1:], parts[0]) if parts else np.zeros([1] * len(self.data.form.movie.points))
