"""A movie that is ready for the weak form: small, standardised, and with the same gaps in every frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pdeid.preparation.excerpt import Excerpt
from pdeid.preparation.missing import eroded, without_gaps
from pdeid.preparation.streaming import Pair, Scale
from pdeid.preparation.survey import wave_count

LEAST_CHANGE = (
    0.05  # in standard deviations of the field: below it, no part of a movie is busier than another
)
SETTLED_FRAMES = 20  # the fewest that are kept of a movie that settles
MOST_PERIODS = {1: 36, 2: 14, 3: 7}  # that the test functions can follow, by the number of axes of space


class CannotTell(Exception):
    """The data hold no answer. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Wander:
    """An instrument's error along one pattern: a sum of `courses`, each with a standard normal factor."""

    pattern: str  # "gain", "offset", or the axis of a shift
    courses: np.ndarray  # (order, course, frame): with their first two derivatives in time
    pivot: float = 0.0  # for a gain, the value that it leaves as it is


@dataclass(frozen=True, eq=False)
class Movie:
    values: dict[str, np.ndarray]  # (t, *space), zero where not `valid`
    scales: dict[str, Scale]
    sub_grid: dict[Pair, np.ndarray]  # the fields' covariance within each averaged block, less the noise's
    valid: np.ndarray  # (*space)
    points: dict[str, np.ndarray]  # along t and each axis of space, in the data's own units
    steps: dict[str, float]  # the usual ones of the field as it was given
    duration: float  # of all of it
    waves: dict[str, float]  # wavelengths and periods of the finest strong detail, along each axis
    rounding: dict[str, float]  # the variance of each field's rounding to whole counts
    flatness: float  # how far that rounding forms smooth terraces
    clipped: bool  # whether the values pile up at the top of their range
    bridged: bool  # whether gaps were filled in that may be walls
    notes: tuple[str, ...]
    faults: tuple[str, ...] = ()  # notes on what `faults.mended` takes out of the data as given
    may_change: bool = False  # whether it is the mean of frames whose noise could hide a slow change
    wanders: dict[str, tuple[Wander, ...]] = field(default_factory=dict)  # of each field that had any errors
    set_off: float | None = None  # the time of the first frame after a sudden event, if there was one
    # If its scale was changed to suit a linear law: the coefficient of each derivative in that, by its axes.
    linear_law: dict[str, float] = field(default_factory=dict)

    @property
    def space(self) -> str:
        return "".join(self.points)[1:]

    @property
    def frames(self) -> int:
        return len(self.points["t"])

    def without_rim(self, width: int) -> "Movie":
        """The same without the points near its sides and holes."""
        valid, inner = eroded(self.valid, [2 * width + 1] * self.valid.ndim), slice(width, -width)
        return self.cut(dict.fromkeys(self.space, inner), valid)

    def while_it_changes(self) -> "Movie":
        """The same, cut short if it settles early or has more periods than the bumps can follow."""
        most = MOST_PERIODS[len(self.space)]
        frames = max(int(self.frames * most / self.waves["t"]), 7 * most)
        # Where a recovery ends tells its mobile fraction.
        is_long = self.frames > 2 * SETTLED_FRAMES and self.set_off is None
        if is_long and (moved := np.cumsum(self.speeds))[-1] > LEAST_CHANGE:
            settled = int(np.searchsorted(moved, 0.95 * moved[-1]))
            frames = (
                max(4 * settled, SETTLED_FRAMES)
                if 8 * settled < self.frames and self._rests(4 * settled)
                else frames
            )
        if frames >= self.frames:
            return self
        periods = max(1, self.waves["t"] * frames / self.frames)
        start = self._liveliest(frames) if self.waves["t"] > most else 0
        return replace(self.cut({"t": slice(start, start + frames)}), waves=self.waves | {"t": periods})

    def set_off_at(self, first: int) -> "Movie":
        """The same from this frame on, which is the first after a sudden event."""
        later = self.cut({"t": slice(first, None)})
        return replace(
            later, set_off=float(later.points["t"][0]), waves=self.waves | {"t": periods_in(later.values)}
        )

    def averaged(self) -> "Movie":
        """The mean frame, as a snapshot."""
        return replace(
            self,
            values={name: own.mean(axis=0, keepdims=True, dtype=float) for name, own in self.values.items()},
            sub_grid={pair: own.mean(axis=0, keepdims=True) for pair, own in self.sub_grid.items()},
            points=self.points | {"t": self.points["t"][:1]},
            wanders=dict.fromkeys(self.wanders, ()),
        )

    @cached_property
    def coarse(self) -> np.ndarray:
        """The large-scale pattern: (frame, block)."""
        count = {1: 32, 2: 8, 3: 4}[len(self.space)]
        blocks = [
            np.eye(count, dtype=np.float32)[np.arange(n) * count // n] * np.float32(count / n)
            for n in self.valid.shape
        ]
        return np.hstack(
            [along_each([b.T for b in blocks], own).reshape(self.frames, -1) for own in self.values.values()]
        )

    @cached_property
    def speeds(self) -> np.ndarray:
        """How much the large-scale pattern changes from each frame to the next, less what noise does."""
        coarse = self.coarse
        speeds = np.sqrt((np.diff(coarse, axis=0) ** 2).mean(axis=1))
        floor = np.sort(speeds)[len(speeds) // 4]
        # Steps that each drown in the noise still show as the way left to go to a settled end.
        to_go = ((coarse - coarse[len(coarse) // 2 :].mean(axis=0)) ** 2).mean(axis=1) - 1.2 * floor**2
        if to_go[len(coarse) // 2 :].max() < 0:
            return -np.diff(np.sqrt(np.maximum.accumulate(to_go[::-1].clip(0))[::-1]))
        return np.maximum(speeds - 1.5 * floor, 0)

    def _rests(self, first: int) -> bool:
        """Whether little of all its change comes after this frame. A ripple may travel on, however gently."""
        noise = np.median(np.mean(np.diff(self.coarse, 3, axis=0) ** 2, axis=1)) / 20
        later, whole = (
            len(own) * (own.var(axis=0).mean() - noise) for own in (self.coarse[first:], self.coarse)
        )
        return bool(later < whole / 4)

    def _liveliest(self, frames: int) -> int:
        """The first of so many frames in a row: the opening, unless others swing far more."""
        some = np.hstack([_some(own) for own in self.values.values()])
        swings = np.sum((some - some.mean(axis=0)) ** 2, axis=1)
        totals = np.convolve(swings, np.hanning(frames), "valid")
        return int(np.argmax(totals)) if totals.max() > 2 * totals[0] else 0

    def cut(self, spans: dict[str, slice], valid: np.ndarray | None = None) -> "Movie":
        """These stretches of its axes, with only the points that are `valid` there."""
        index = tuple(spans.get(axis, slice(None)) for axis in self.points)
        return replace(
            self,
            values={
                name: own[index] if valid is None else own[index] * valid for name, own in self.values.items()
            },
            valid=self.valid[index[1:]] if valid is None else valid,
            sub_grid={pair: own[index] for pair, own in self.sub_grid.items()},
            points={axis: own[span] for (axis, own), span in zip(self.points.items(), index, strict=True)},
            wanders={
                name: tuple(replace(one, courses=one.courses[..., index[0]]) for one in own)
                for name, own in self.wanders.items()
            },
        )


def along(matrix: np.ndarray, values: np.ndarray, axis: int) -> np.ndarray:
    """`matrix` applied along one axis, which is counted from the end, as a negative number."""
    if axis == -1:
        return (values.reshape(-1, values.shape[-1]) @ matrix.T).reshape(*values.shape[:-1], -1)
    flat = matrix @ values.reshape(*values.shape[:axis], values.shape[axis], -1)
    return flat.reshape(*flat.shape[:-1], *values.shape[axis + 1 :])


def along_each(matrices: list[np.ndarray], values: np.ndarray) -> np.ndarray:
    """One matrix along each of the last axes."""
    for axis in range(-1, -len(matrices) - 1, -1):
        values = along(matrices[axis].astype(values.dtype, copy=False), values, axis)
    return values


def movie_of(part: Excerpt) -> Movie:
    values, covariances, bridged = part.values, part.covariances, False
    points = {axis: _tidied(own) for axis, own in part.points.items()}
    valid = np.ones([len(own) for own in points.values()][1:], bool)
    if any(np.isnan(own.sum()) for own in values.values()):
        values, frames, bridged = without_gaps(values, list(points.values())[1:])
        points["t"], covariances = (
            points["t"][frames],
            {pair: own[frames] for pair, own in covariances.items()},
        )
        valid &= ~np.isnan(sum(values.values())).any(axis=0)
        if not valid.any():
            raise CannotTell("The data are too patchy: no point has a value for five frames in a row.")
        values = {name: np.where(valid, own, np.float32(0)) for name, own in values.items()}
    if all(
        np.ptp(own[:, valid]) == 0 for own in (v[:: 1 + len(v) // 16] for v in values.values())
    ) and not any(np.ptp(own[:, valid]) for own in values.values()):
        raise CannotTell("The field is constant, which every equation allows.")

    return Movie(
        values,
        part.scales,
        {pair: _beyond_noise(own, values[pair[0]], valid) for pair, own in covariances.items()},
        valid,
        points,
        part.steps,
        part.duration,
        {"t": periods_in(values)} | part.waves,
        part.rounding,
        part.flatness,
        part.clipped,
        bridged,
        part.notes,
        part.faults,
    )


def _some(values: np.ndarray) -> np.ndarray:
    """(frame, point), for a few hundred points."""
    steps = (1 + n // round(256 ** (1 / (values.ndim - 1))) for n in values.shape[1:])
    return values[(slice(None), *(slice(1, None, step) for step in steps))].reshape(len(values), -1)


def periods_in(values: dict[str, np.ndarray], strong: float = 5) -> float:
    return max(wave_count(own.T, own.T, strong=strong) for own in map(_some, values.values()))


def _beyond_noise(covariance: np.ndarray, means: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """A block's covariance is the noise's, plus a share of its squared slope. The first is the intercept."""
    covariance = np.nan_to_num(covariance, copy=False)
    some = slice(None, None, 1 + len(means) // 8)
    slopes = [np.gradient(means[some], axis=axis)[:, valid].ravel() for axis in range(1, means.ndim)]
    slope = np.square(slopes).sum(axis=0)
    calm = slope <= np.median(slope)
    line = np.linalg.lstsq(np.vander(slope[calm], 2), covariance[some][:, valid].ravel()[calm])[0]
    covariance -= np.float32(line[1])
    return covariance


def _tidied(points: np.ndarray) -> np.ndarray:
    """Coordinates that are very close to even were even before they were written down."""
    even = np.linspace(points[0], points[-1], len(points))
    return even if np.abs(points - even).max() < 0.01 * np.ptp(points) / len(points) else points
