"""A linear law fitted to the data's cosine, sine or Fourier modes, in which it is solved exactly.

The modes' amplitudes are the unknown start, and are projected out. A mode counts by its share of signal,
since fitting amplitudes to noise alone would cost precision.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import scipy  # Its parts are slow to load, and do so on first use.
import xarray as xr

from pdeid import fields
from pdeid.equations.expression import Expression
from pdeid.equations.law import Law
from pdeid.equations.modes import HELD, HELD_WALL, INSULATED, PERIODIC, WALL, Modes, courses, linear_terms
from pdeid.inference.estimate import Estimate, Z
from pdeid.inference.polish.whiteness import chance_of

MOST_VALUES, MOST_MODES, FEWEST_MODES = 2**22, 2000, 32
LEAST_NOISE = 2e-3  # as a share of the field's spread. With less, the weak form is exact enough.
LEAST_SIGNAL = 4.0  # in a mode and its neighbours, over the noise
CHANCE = 0.003  # of wrongly failing each check


@dataclass(frozen=True)
class Spectrum:
    """One repeat's slowest modes (t, mode), in units of its noise."""

    t: np.ndarray
    values: np.ndarray
    noise: float
    k: dict[str, np.ndarray]
    steps: dict[str, float]
    level: np.ndarray  # the modes of a constant, if the edges are held at an unknown one, and else zero
    places: tuple[np.ndarray, ...]  # of each mode among them all
    shape: tuple[int, ...]
    freedom: int  # with which the noise was measured
    weights: np.ndarray | float = 1.0

    @classmethod
    def of(cls, t: np.ndarray, movie: np.ndarray, modes: Modes) -> "Spectrum":
        inner: Any = (..., *[slice(1, -1) if modes.edges == HELD else slice(None)] * len(modes.steps))
        movie = movie[inner]
        amplitudes, k = modes.amplitudes(movie), modes.wavenumbers(movie.shape[1:])
        order = np.argsort(sum((k[axis] * step) ** 2 for axis, step in modes.steps.items()), axis=None)
        finest = amplitudes.reshape(len(t), -1)[len(t) // 3 :, order[len(order) // 2 :]]
        noise = np.sqrt(finest.var(axis=0, ddof=1).mean())
        places = np.unravel_index(kept := order[: min(MOST_MODES, len(order) // 2)], movie.shape[1:])
        level = modes.amplitudes(np.ones(movie.shape[1:]))[places].real * (modes.edges in (HELD, HELD_WALL))
        slowest = {axis: one[places] for axis, one in k.items()}
        return cls(
            t - t[0],
            amplitudes.reshape(len(t), -1)[:, kept] / noise,
            noise,
            slowest,
            modes.steps,
            level,
            places,
            movie.shape[1:],
            finest.size,
        )

    def strong(self, signal: np.ndarray) -> "Spectrum":
        """Those that stand out of the noise, weighted as Wiener would."""
        spread = np.ones(self.shape)
        spread[self.places] = signal
        around = scipy.ndimage.uniform_filter(spread, 3, mode="wrap")[self.places]
        kept = (around > LEAST_SIGNAL) & (signal > 0)
        k = {axis: one[kept] for axis, one in self.k.items()}
        return replace(
            self, values=self.values[:, kept], k=k, level=self.level[kept], weights=1 - 1 / around[kept]
        )


class Projection(NamedTuple):
    residual: np.ndarray
    spans: list[np.ndarray]  # orthonormal courses of each mode
    signal: np.ndarray  # each mode's energy in them, over the noise's
    slopes: list[np.ndarray]  # of the simulated modes by each unknown, beyond what amplitudes can make up for


@dataclass(frozen=True)
class Evolution:
    """The unknowns are the parameters, in standard errors from `start`, and last a solver's coarseness."""

    terms: Mapping[str, Expression]
    start: Mapping[str, float]
    errors: np.ndarray
    at_rest: bool = False

    def courses(self, spectrum: Spectrum, unknowns: np.ndarray) -> list[np.ndarray]:
        values = dict(zip(self.start, [*self.start.values()] + self.errors * unknowns[:-1], strict=True))
        sizes = {axes: one.evaluated(lambda atom: values[str(atom)]) for axes, one in self.terms.items()}
        k = {
            axis: one * (1 - unknowns[-1] * (one * spectrum.steps[axis]) ** 2 / 24)
            for axis, one in spectrum.k.items()
        }
        return courses(sizes, k, spectrum.t)[: 1 if self.at_rest else 2]

    def projected(self, spectrum: Spectrum, unknowns: np.ndarray, slopes: bool = False) -> Projection:
        def along(span: np.ndarray, values: np.ndarray) -> np.ndarray:
            return (span.conj() * values).sum(axis=0)

        def beyond(values: np.ndarray) -> np.ndarray:
            return values - sum(span * along(span, values) for span in spans)

        own = self.courses(spectrum, unknowns)
        spans: list[np.ndarray] = []
        for course in own:
            spans.append((rest := beyond(course)) / (np.linalg.norm(rest, axis=0) + 1e-300))
        level = beyond(spectrum.level * np.ones(spectrum.values.shape))
        dual = level / (np.vdot(level, level).real + 1e-300)
        values = spectrum.values - spectrum.level * np.vdot(dual, spectrum.values).real
        fitted = values - (residual := beyond(values))
        changes = []
        if slopes:
            amplitudes, rest = [], fitted
            for course, span in zip(own[::-1], spans[::-1], strict=True):
                amplitudes.append(along(span, rest) / (along(span, course) + 1e-300))
                rest = rest - amplitudes[-1] * course
            for nudge in 1e-3 * np.eye(len(unknowns)):
                moved = zip(amplitudes[::-1], self.courses(spectrum, unknowns + nudge), strict=True)
                change = beyond(sum(size * course for size, course in moved) - fitted) / 1e-3
                changes.append(change - level * np.vdot(dual, change).real)
        return Projection(residual, spans, (np.abs(fitted) ** 2).sum(axis=0) / len(spans), changes)

    def fitted(
        self, spectra: list[Spectrum], unknowns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float] | None:
        """The unknowns, the covariance of the parameters, and by how much a solver's error would lower χ²."""
        for _ in range(12):
            score, information = np.zeros(len(unknowns)), np.zeros((len(unknowns),) * 2)
            for spectrum in spectra:
                projection = self.projected(spectrum, unknowns, slopes=True)
                weighted = (np.array(projection.slopes) * spectrum.weights).reshape(len(unknowns), -1)
                score += (weighted.conj() @ projection.residual.ravel()).real
                information += (weighted.conj() @ weighted.T).real
            if not np.isfinite(information).all() or np.linalg.eigvalsh(information[:-1, :-1])[0] < 1e-3:
                return None
            covariance = np.linalg.inv(information[:-1, :-1])
            unknowns = unknowns + np.append(step := covariance @ score[:-1], 0)
            if step @ score[:-1] < 0.01:
                return unknowns, covariance, float(score @ np.linalg.pinv(information) @ score)
        return None

    def leaves_noise(self, spectrum: Spectrum, unknowns: np.ndarray) -> bool:
        projection = self.projected(spectrum, unknowns)
        left, *spans = (
            np.abs(scipy.fft.dct(one, axis=0, norm="ortho")) ** 2
            for one in (projection.residual, *projection.spans)
        )
        return chance_of(left, 1 - np.sum(spans, axis=0), spectrum.freedom) > CHANCE


def in_modes(law: Law, repeats: list[xr.Dataset], start: Estimate) -> Estimate | None:
    """None unless some kind of edge leaves nothing but noise, and the result agrees with `start`.

    The intervals stay as wide as the weak form's, which allow for errors too small for these checks to see.
    """
    terms, errors = linear_terms(law), np.sqrt(np.diag(start.covariance))
    if terms is None or not start.holds or start.intervals or not errors.all():
        return None
    if (movies := _noisy_movies(law, repeats)) is None:
        return None
    evolution, origin = Evolution(terms, start.values, errors), np.zeros(len(errors) + 1)
    spectra = [_between_best_edges(evolution, *movie) for movie in movies]
    strong = [one.strong(evolution.projected(one, origin).signal) for one in spectra]
    if (found := evolution.fitted(strong, origin)) is None:
        return None
    unknowns, covariance, coarseness = found
    shift = unknowns[:-1]
    distance = shift @ np.linalg.pinv(start.covariance / np.outer(errors, errors)) @ shift
    if distance > _most(len(shift)) or coarseness > _most(1):
        return None
    if not all(evolution.leaves_noise(one, unknowns) for one in spectra):
        return None
    if law.order(law.fields[0]) == 2:
        shift = _if_at_rest(evolution, strong, unknowns, covariance)[:-1]

    before, reach = np.array([*start.values.values()]), Z * errors * np.sqrt(np.diag(covariance)).clip(max=1)
    values = before + errors * shift
    lows, highs = (
        np.minimum(before - Z * errors, values - reach / 2),
        np.maximum(before + Z * errors, values + reach / 2),
    )
    return replace(
        start,
        values=dict(zip(start.values, values.tolist(), strict=True)),
        intervals=dict(zip(start.values, zip(lows.tolist(), highs.tolist(), strict=True), strict=True)),
    )


def _if_at_rest(
    evolution: Evolution, spectra: list[Spectrum], unknowns: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """A wave that is released in the first frame has a known phase, which halves the error of its speed."""
    resting = replace(evolution, at_rest=True)
    gains = np.concatenate(
        [
            2 * evolution.projected(one, unknowns).signal - resting.projected(one, unknowns).signal
            for one in spectra
        ]
    )
    # The parameters' own error tilts the phases, by some five times their number in χ².
    if gains.sum() > _most(len(gains)) + 30 * len(covariance) or not (
        found := resting.fitted(spectra, unknowns)
    ):
        return unknowns
    shift = (found[0] - unknowns)[:-1]
    return found[0] if shift @ np.linalg.solve(covariance, shift) < _most(len(shift)) else unknowns


def _most(degrees: int) -> float:
    """The χ² that chance seldom passes."""
    return float(scipy.special.chdtri(degrees, CHANCE))


def _noisy_movies(
    law: Law, repeats: list[xr.Dataset]
) -> list[tuple[np.ndarray, np.ndarray, dict[str, float]]] | None:
    """Each repeat's times, values and steps, if all are small, whole, evenly spaced and noisy."""
    variables = [one[law.fields[0]].variable.transpose("t", *law.space) for one in repeats]
    if (
        sum(one.size for one in variables) > MOST_VALUES
        or min(one[0].size for one in variables) < FEWEST_MODES
    ):
        return None
    movies = []
    for repeat, variable in zip(repeats, variables, strict=True):
        points = {axis: fields.coordinate(repeat, axis) for axis in law.space}
        frame = variable[len(variable) // 2].values.astype(float)
        noise = np.median(np.abs(np.diff(frame, 4))) / (0.6745 * np.sqrt(70))
        if not (all(map(fields.is_even, points.values())) and noise > LEAST_NOISE * frame.std()):
            return None
        if not np.isfinite(values := variable.values.astype(float)).all():
            return None
        steps = {axis: np.ptp(along) / (len(along) - 1) for axis, along in points.items()}
        movies.append((fields.coordinate(repeat, "t"), values, steps))
    return movies


def _between_best_edges(
    evolution: Evolution, t: np.ndarray, movie: np.ndarray, steps: dict[str, float]
) -> Spectrum:
    """Judged by how little the modes' own courses leave of the data."""

    def left(modes: Modes) -> float:
        spectrum = Spectrum.of(t[some], movie[some], modes)
        residual = evolution.projected(spectrum, origin).residual * spectrum.noise
        return float(np.nan_to_num(np.mean(np.abs(residual[:, :400]) ** 2), nan=np.inf))

    some, origin = slice(None, None, -(-len(t) // 30)), np.zeros(len(evolution.errors) + 1)
    kinds = (Modes(edges, steps) for edges in (PERIODIC, WALL, INSULATED, HELD, HELD_WALL))
    return Spectrum.of(t, movie, min((one for one in kinds if one.suit(evolution.terms)), key=left))
