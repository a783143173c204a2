"""The weak system: a column for each term, with a row for each test function, and the columns' noise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from pdeid.equations.expression import Expression
from pdeid.equations.expression import field as field_named
from pdeid.equations.terms import Term
from pdeid.preparation.movie import Movie, along_each
from pdeid.preparation.noise import Correlation, Noise
from pdeid.weak_form.basis import Basis, RowNoise
from pdeid.weak_form.integrands import Integrands, is_polynomial, noisy_parts, source_of
from pdeid.weak_form.rows import CHANCE, pooled, signal_to_noise, usefulness

MOST_ROWS = 2000
USUAL = np.linspace(0.03, 0.97, 7)  # quantiles
LEAST_USEFULNESS = 0.02
POINTS_PER_WAVE = 7  # from which every other point gives the noise in an estimate to a few percent


@dataclass(frozen=True, eq=False)
class WeakForm:
    """One movie with its test functions and its noise. It keeps the columns that it has made."""

    movie: Movie
    basis: Basis
    noise: dict[str, Noise]
    correlation: Correlation
    _columns: dict[Term, np.ndarray] = field(default_factory=dict, init=False)
    _powers: dict[Term, np.ndarray] = field(default_factory=dict, init=False)
    _strengths: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def integrands(self) -> Integrands:
        return Integrands(self.movie, self.noise)

    @cached_property
    def usual_values(self) -> dict[str, np.ndarray]:
        """Of each field: its mean, and then values from all over its usual range."""
        some = {name: own[:: 1 + len(own) // 8, self.movie.valid] for name, own in self.movie.values.items()}
        return {name: np.array([own.mean(), *np.quantile(own, USUAL)]) for name, own in some.items()}

    def columns(self, terms: Sequence[Term]) -> list[np.ndarray]:
        """(time mode, space mode) for each term."""
        missing = _by_function(term for term in terms if term not in self._store(term.function))
        for function, own in missing.items():
            integrals = self.basis.integrals(self.integrands.values(function), [term.axes for term in own])
            self._store(function).update(zip(own, integrals, strict=True))
        return [self._store(term.function)[term] for term in terms]

    def branch(self) -> "WeakForm":
        """A copy that shares only the columns of powers of the fields, which any equation may need again."""
        other = replace(self)
        vars(other).update(_powers=self._powers, _strengths=self._strengths)
        return other

    def _store(self, function: Expression) -> dict[Term, np.ndarray]:
        return self._powers if _is_a_power(function) else self._columns

    def adopt(self, term: Term, column: np.ndarray) -> None:
        """Take a column that was made elsewhere, for a term that has no noise."""
        self._columns[term] = column

    def quantisation(self, name: str) -> float:
        """The sum of squares of the steps between levels, over the noise. Enough noise dithers them away."""
        movie, noise = self.movie, self.noise[name]
        undithered = noise.point < 4 * movie.rounding[name]
        return (
            undithered
            * movie.rounding[name]
            * movie.flatness**2
            * movie.valid.sum()
            * movie.frames
            / noise.long_wave
        )

    def strength(self, names: Iterable[str]) -> np.ndarray:
        """How far each row stands above the noise, in the field where it stands highest."""
        return np.max([*map(self._strength, names)], axis=0)

    def _strength(self, name: str) -> np.ndarray:
        if name not in self._strengths:
            slopes = [n * axis for axis in self.movie.space for n in (1, 2)]
            derivatives = ["t", "tt"] * (self.movie.frames > 1) + slopes
            columns = np.array(self.columns([Term(axes, field_named(name)) for axes in derivatives]))
            ratio = signal_to_noise(columns, self.basis.noise(derivatives).of_each())
            self._strengths[name] = ratio / self.noise[name].long_wave
        return self._strengths[name]

    @cached_property
    def thinned(self) -> "WeakForm":
        """Every other point of each fine axis, where the squares of smooth weights have the same sums."""
        movie, space = self.movie, self.basis.space
        if space.colouring:
            return self
        each = zip(movie.space, movie.valid.shape, strict=True)
        steps = [1 + (n >= POINTS_PER_WAVE * max(movie.waves[axis], 4)) for axis, n in each]
        weights = [own[..., ::step] * step**0.5 for own, step in zip(space.weights, steps, strict=True)]
        spans = {axis: slice(None, None, step) for axis, step in zip(movie.space, steps, strict=True)}
        basis = replace(self.basis, space=replace(space, weights=weights))
        return replace(self, movie=movie.cut(spans), basis=basis)

    def sensitivity(self, influence: np.ndarray, equation: Mapping[Term, float]) -> dict[str, np.ndarray]:
        """For sums of the equation's residual rows, with the weights `influence` (sum, time mode, space
        mode): how each depends on unit white noise in each field. Their products are the sums' exact
        covariance.
        """
        gradients: dict[str, np.ndarray] = {}
        # Sizes near 1 suit single precision, whatever the units.
        size = max(abs(factor) / self.basis.unit(term.axes) for term, factor in equation.items())
        sizes = np.abs(influence).max(axis=(1, 2), keepdims=True) + 1e-300
        for function, own in _by_function(equation).items():
            if not noisy_parts(function):
                continue
            factors = {term.axes: equation[term] / size for term in own}
            tested = self.basis.synthesis(influence / sizes, factors, np.float32)
            for atom in noisy_parts(function):
                name, axes = source_of(atom)
                part = tested if function.atom == atom else tested * self.integrands.slope(function, atom)
                part = self.integrands.differenced(part, axes, transposed=True)
                gradients[name] = gradients[name] + part if name in gradients else part
        return {name: self._whitened(name, own) * (size * sizes[:, 0]) for name, own in gradients.items()}

    def _whitened(self, name: str, gradient: np.ndarray) -> np.ndarray:
        noise = self.noise[name]
        fixed = gradient.sum(axis=1) * np.sqrt(noise.fixed)
        gradient *= np.sqrt(noise.long_wave * noise.relative(self.movie.values[name]), dtype=np.float32)
        gradient = along_each(self.basis.space.colouring, gradient).reshape(len(gradient), -1)
        return np.hstack([gradient, fixed.reshape(len(gradient), -1)]) if noise.fixed else gradient


@dataclass(frozen=True, eq=False)
class Block:
    """The useful rows of one movie. A channel is one way for noise to reach a term."""

    form: WeakForm
    rows: np.ndarray  # flat places in the grid of `shape` (time mode, space mode)
    shape: tuple[int, int]
    usefulness: np.ndarray  # (row,)
    columns: np.ndarray  # (term, row)
    variances: np.ndarray  # (term, row): of the noise in them
    signals: np.ndarray  # (term, row): the mean square of the rest, near that row
    owners: np.ndarray  # (channel,): the place of its term
    in_time: np.ndarray  # (channel, channel, time mode)
    in_space: np.ndarray  # a table, and
    places: np.ndarray  # each channel's place in it

    def noise(self, terms: np.ndarray) -> tuple[RowNoise, np.ndarray]:
        """The noise of the channels of the terms at these places, and which (channel, term) belong."""
        belongs = self.owners[:, None] == terms
        channels = np.flatnonzero(belongs.any(axis=1) & (self.variances[self.owners, 0] > 0))
        places = self.places[channels]
        noise = RowNoise(self.in_time[channels[:, None], channels], self.in_space[places[:, None], places])
        return noise, belongs[channels].astype(float)

    def on_grid(self, rows: np.ndarray, whole: bool = False) -> np.ndarray:
        """(..., time mode, space mode), zero in the rows left out; up to the last in use, or `whole`."""
        grid = np.zeros((*rows.shape[:-1], self.shape[0] * self.shape[1]))
        grid[..., self.rows] = rows
        grid = grid.reshape(*rows.shape[:-1], *self.shape)
        full = self.form.basis.time.shape[1], self.form.basis.space.mix.shape[-1]
        rest = [(0, 0)] * (rows.ndim - 1) + [(0, n - m) for n, m in zip(full, self.shape, strict=True)]
        return np.pad(grid, rest) if whole else grid


class WeakSystem:
    """Some terms on the repeats of a measurement. Sums over its rows are in units of the noise's variance.

    A row counts by how far the `fields` stand in it above `level` times the noise. Each repeat gives its
    `most_rows` strongest.
    """

    def __init__(
        self,
        forms: Sequence[WeakForm],
        terms: Iterable[Term],
        fields: Sequence[str],
        level: float = 1,
        most_rows: int = MOST_ROWS,
    ):
        self.forms, self.fields, self.level, self.most_rows = forms, fields, level, most_rows
        self.terms = list(dict.fromkeys(terms))
        self.place = {term: place for place, term in enumerate(self.terms)}
        self.blocks = [self._block(form) for form in forms]
        self.usefulness = np.concatenate([block.usefulness for block in self.blocks])
        self.count = float(self.usefulness.sum())
        self.columns = np.hstack([block.columns for block in self.blocks])
        self.variances = np.hstack([block.variances for block in self.blocks])
        self.signals = np.hstack([block.signals for block in self.blocks])
        self.cuts = np.cumsum([len(block.rows) for block in self.blocks])[:-1]

    def vector(self, equation: Mapping[Term, float]) -> np.ndarray:
        coefficients = np.zeros(len(self.terms))
        coefficients[[self.place[term] for term in equation]] = list(equation.values())
        return coefficients

    def equation(self, coefficients: np.ndarray) -> dict[Term, float]:
        return {self.terms[place]: float(coefficients[place]) for place in np.flatnonzero(coefficients)}

    def sensitivity(
        self, influence: np.ndarray, equation: Mapping[Term, float]
    ) -> list[dict[str, np.ndarray]]:
        """`WeakForm.sensitivity` for each repeat, `thinned`, from weights (sum, row)."""
        each = zip(self.blocks, np.split(influence, self.cuts, axis=1), strict=True)
        return [
            block.form.thinned.sensitivity(block.on_grid(own, whole=True), equation) for block, own in each
        ]

    def _block(self, form: WeakForm) -> Block:
        strength = form.strength(self.fields) / self.level
        useful = usefulness(strength)
        kept = useful > LEAST_USEFULNESS
        if kept.sum() > self.most_rows:
            kept &= strength >= np.partition(strength[kept], -self.most_rows)[-self.most_rows]
        in_time, in_space = np.nonzero(kept)
        shape = int(in_time.max()) + 1, int(in_space.max()) + 1

        channels = [
            (place, axes) for place, term in enumerate(self.terms) for axes in _channels(term.function)
        ]
        sources = [(self.terms[place].function, axes) for place, axes in channels]
        derivatives = [self.terms[place].along(axes).axes for place, axes in channels]
        table, places = form.basis.space_noise(derivatives)
        owners, rows = np.array([place for place, _ in channels]), in_time * shape[1] + in_space
        by_time = _in_time(form, sources, derivatives)[..., : shape[0]]
        by_space = np.ascontiguousarray(table[..., : shape[1]])
        columns = np.array([column[: shape[0], : shape[1]] for column in form.columns(self.terms)])
        each = np.abs(np.einsum("cci->ci", by_time))[..., None] * by_space[places, places, None]
        each = np.add.reduceat(each, np.flatnonzero(np.diff(owners, prepend=-1)))
        noisy = np.where(each > 0, each, 1)
        signals = np.where(
            each > 0, (pooled(columns**2 / noisy) - CHANCE * self.level).clip(0) * each, columns**2
        )
        columns, each, signals = (
            np.take(own.reshape(len(own), -1), rows, axis=1) for own in (columns, each, signals)
        )
        return Block(
            form, rows, shape, useful[kept], columns, each, signals, owners, by_time, by_space, places
        )


def _in_time(form: WeakForm, sources: list[tuple[Expression, str]], derivatives: list[str]) -> np.ndarray:
    """The factor (channel, channel, time mode) of the rows' covariance that belongs to time.

    Each mode in space feels the whole region, so it gets the mean of the noise over a frame.
    """
    sources = [one if noisy_parts(one[0]) else (Expression.of(1), "") for one in sources]
    distinct = list(dict.fromkeys(sources))
    by_frame = form.integrands.covariances(distinct)
    orders = np.array([one.count("t") for one in derivatives])
    weights = form.basis.time[: orders.max() + 1]
    table = np.tensordot(by_frame, weights[:, None] * weights, axes=(2, 3))
    fixed = max(noise.fixed / noise.long_wave for noise in form.noise.values())
    table[:, :, 0, 0] += fixed * by_frame.mean(axis=2)[..., None] * weights[0].sum(axis=1) ** 2
    places = np.array([distinct.index(one) for one in sources])
    units = np.array([form.basis.unit(one) for one in derivatives])
    return table[places[:, None], places, orders[:, None], orders] / np.outer(units, units)[..., None]


@lru_cache(maxsize=1024)
def _is_a_power(function: Expression) -> bool:
    return is_polynomial(function) and function.atoms == noisy_parts(function)


@lru_cache(maxsize=1024)
def _channels(function: Expression) -> list[str]:
    return list(dict.fromkeys(source_of(atom)[1] for atom in noisy_parts(function))) or [""]


def _by_function(terms: Iterable[Term]) -> dict[Expression, list[Term]]:
    grouped = defaultdict(list)
    for term in dict.fromkeys(terms):
        grouped[term.function].append(term)
    return grouped
