"""A law's terms in the weak form, and their slopes by the coefficients of its numbers, maps and curves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from pdeid.equations.calculus import partial
from pdeid.equations.expression import Atom, Expression
from pdeid.equations.law import Law
from pdeid.inference.columns import LEAK
from pdeid.inference.maps.pieces import INTEGRAL, Piece, pieces_of, unknowns_in
from pdeid.inference.maps.rows import Rows
from pdeid.inference.maps.samples import Curve, Draw, Sample
from pdeid.inference.maps.splines import Spline

NUMBER = Spline()
KEPT_COLUMNS = 150  # of one spline; finer ones are used once
Samples = Sequence[Sample | Draw]  # one for each repeat


class Design:
    """Its rows are those of each repeat, for one equation after another. θ holds all the coefficients.

    The unknown functions share a `budget` of coefficients.
    """

    def __init__(self, law: Law, repeats: Sequence[Rows], budget: float) -> None:
        self.law, self.repeats = law, repeats
        forms = [rows.form for rows in repeats]
        scales = tuple(forms[0].movie.scales.items())
        self.equations = [
            [pieces_of(Expression([part]), scales) for part in residual.parts.items()]
            for residual in law.residuals.values()
        ]
        self.pieces = [piece for terms in self.equations for term in terms for piece in term]
        orders = [len(axes) for piece in self.pieces for _, axes in unknowns_in(piece.factor).values()]
        degree = max(3, max(orders, default=0) + 1)
        widest = max((len(call.arguments) for call in law.unknowns.values()), default=0)
        share = budget / max(1, sum(len(call.arguments) == widest for call in law.unknowns.values())) ** 0.7
        self.splines = dict.fromkeys(law.parameters, NUMBER) | {
            name: Spline.of(call, forms, share, degree) for name, call in law.unknowns.items()
        }
        ends = [0, *accumulate(spline.size for spline in self.splines.values())]
        self.places = {name: slice(*ends[n : n + 2]) for n, name in enumerate(self.splines)}
        self.size = ends[-1]
        self.usefulness = np.concatenate([rows.usefulness for rows in repeats] * len(self.equations))
        self.data = [rows.data for rows in repeats]
        self.copies = list(zip(*(rows.copies for rows in repeats), strict=True))

    @property
    def is_linear(self) -> bool:
        return not any(
            piece.curve or unknowns_in(partial(piece.factor, atom))
            for piece in self.pieces
            for atom in unknowns_in(piece.factor)
        )

    @property
    def is_homogeneous(self) -> bool:
        """Whether every term has an unknown, so that nothing sets their common scale."""
        return all(
            piece.curve or unknowns_in(Expression([part]))
            for piece in self.pieces
            for part in piece.factor.parts.items()
        )

    @property
    def stirred(self) -> set[str]:
        """The unknowns that act on a field. The others are sources."""
        carried = (piece for piece in self.pieces if piece.function.varies)
        names = {name for piece in carried for name, _ in unknowns_in(piece.factor).values()}
        return names | {piece.curve.lstrip(INTEGRAL) for piece in self.pieces}

    def taken_from(self, other: "Design", theta: np.ndarray) -> np.ndarray:
        """The θ that comes nearest to another design's. What that one lacks is zero."""
        found = np.zeros(self.size)
        for name in self.splines.keys() & other.splines.keys():
            own, theirs, values = self.splines[name], other.splines[name], theta[other.places[name]]
            found[self.places[name]] = (
                own.taken_from(theirs, values) if own.over == theirs.over else values.mean()
            )
        return found

    def blocks(self) -> Iterator[tuple[int, int, slice]]:
        """Each equation and repeat, by their places, with its rows."""
        start = 0
        for equation in range(len(self.equations)):
            for repeat, rows in enumerate(self.repeats):
                yield equation, repeat, slice(start, start := start + len(rows))

    def terms(self, samples: Samples, theta: np.ndarray, offsets: bool = True) -> np.ndarray:
        """(term, row). Their sum is the residual. `offsets` are the pieces with no field in them."""
        found = np.zeros((max(map(len, self.equations)), len(self.usefulness)))
        for equation, repeat, span in self.blocks():
            for place, term in enumerate(self.equations[equation]):
                for piece in (one for one in term if offsets or one.curve or one.function.varies):
                    curve = self._curve(piece, theta)
                    column = self._columns(self.repeats[repeat], samples[repeat], piece, theta, curve)
                    found[place, span] += column[:, 0]
        return found

    def jacobian(self, samples: Samples, theta: np.ndarray) -> np.ndarray:
        """Of the residual: (row, coefficient)."""
        found = np.zeros((len(self.usefulness), self.size))
        for equation, repeat, span in self.blocks():
            rows, sample = self.repeats[repeat], samples[repeat]
            for piece in (piece for term in self.equations[equation] for piece in term):
                curve = self._curve(piece, theta)
                for atom, (name, axes) in unknowns_in(piece.factor).items():
                    if (slope := partial(piece.factor, atom)).parts:
                        found[span, self.places[name]] += self._columns(
                            rows, sample, piece._replace(factor=slope), theta, curve, self.splines[name], axes
                        )
                if curve:
                    each = (curve._replace(coefficients=unit) for unit in np.eye(curve.spline.size))
                    found[span, self.places[piece.curve.lstrip(INTEGRAL)]] += np.hstack(
                        [self._columns(rows, sample, piece, theta, one) for one in each]
                    )
        return found

    def variances(self, theta: np.ndarray) -> np.ndarray:
        """About what the noise gives each row, as if each term's factor had its mean square everywhere."""
        found = np.zeros(len(self.usefulness))
        for equation, repeat, span in self.blocks():
            rows = self.repeats[repeat]
            movie, factors = rows.form.movie, defaultdict[str, dict[str, Any]](lambda: defaultdict(float))
            for piece in (piece for term in self.equations[equation] for piece in term):
                factor = _thinned(self._factor(rows, piece.factor, theta))
                for name, axes, slope in rows.data.slopes(piece.function, self._curve(piece, theta)):
                    own, key = factors[name], "".join(sorted(piece.axes + axes))
                    own[key] = own[key] + factor * _thinned(slope)  # The shapes may differ.
            for name, own in factors.items():
                noise, valid = rows.form.noise[name], _thinned(movie.valid[None])
                local = noise.long_wave * noise.relative(_thinned(movie.values[name])) * valid / valid.mean()
                each = np.array(np.broadcast_arrays(*(one * np.sqrt(local) for one in own.values())))
                each = each.reshape(len(own), -1)
                pairs = each @ each.T / each.shape[1]
                pairs += LEAK * np.diag(np.diag(pairs))
                found[span] += rows.variances(list(own), pairs, noise.fixed / noise.long_wave)
        return found + 1e-12 * found.mean()

    def _curve(self, piece: Piece, theta: np.ndarray) -> Curve | None:
        name = piece.curve.lstrip(INTEGRAL)
        return Curve(self.splines[name], theta[self.places[name]], -(name != piece.curve)) if name else None

    def _factor(self, rows: Rows, factor: Expression, theta: np.ndarray) -> np.ndarray:
        points, unknowns = rows.form.movie.points, unknowns_in(factor)

        def value_of(atom: Atom) -> np.ndarray:
            if atom not in unknowns:
                return points[str(atom)].reshape([-1 if axis == str(atom) else 1 for axis in points])
            name, axes = unknowns[atom]
            return self.splines[name].values(theta[self.places[name]], points, axes)

        return np.array(factor.evaluated(value_of), ndmin=len(points))

    def _columns(
        self,
        rows: Rows,
        sample: Sample | Draw,
        piece: Piece,
        theta: np.ndarray,
        curve: Curve | None,
        spline: Spline = NUMBER,
        axes: str = "",
    ) -> np.ndarray:
        """The piece, with each function of a `spline` or its derivative along `axes` as one more factor."""
        factor, order = self._factor(rows, piece.factor, theta), piece.axes.count("t")
        timed, *splines = (spline.along(axis, own, axes) for axis, own in rows.form.movie.points.items())
        if curve or len(factor) > 1 or len(timed) > 1:
            values = rows.in_time(sample.values(piece.function, curve) * factor, order, timed)
            return rows.in_space(values, piece.axes, splines)
        # What depends on no unknown is kept, for the next step and the next law.
        if (piece.function, order) not in sample.kept:
            sample.kept[piece.function, order] = rows.in_time(
                sample.values(piece.function, None), order, timed
            )
        values, key = sample.kept[piece.function, order], (piece.function, piece.axes, spline, axes)
        if factor.size > 1:
            return rows.in_space(values * factor, piece.axes, splines)
        columns = sample.kept[key] if key in sample.kept else rows.in_space(values, piece.axes, splines)
        if spline.size <= KEPT_COLUMNS:
            sample.kept[key] = columns
        return columns * factor.item()


def _thinned(values: np.ndarray) -> np.ndarray:
    """Enough of the points for a mean."""
    return values[tuple(slice(None, None, 1 + n // 24) for n in values.shape)]
