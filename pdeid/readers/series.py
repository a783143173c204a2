"""When each of several frames was taken, where each is a file, a sheet, a dataset or a block of rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdeid import fields, units
from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.names import NUMBER, numbers_in
from pdeid.readers.options import Request
from pdeid.readers.problems import Question
from pdeid.readers.spacing import evened, gap_note
from pdeid.readers.stored import Axis

FLOAT = r"(?:\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"
_TIME = r"(\d\d?)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d)(?:[-_.,]?(\d{3,6})|\.(\d+))?)?(?: ?([AP])M)?"
_DATED = re.compile(rf"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:(?:[-_T ]| at |){_TIME})?(?!\d)")
_YEAR_LAST = re.compile(
    r"(?<!\d)(\d\d?)[-_.](\d\d?)[-_.]((?:19|20)\d\d)(?:[-_ ](\d\d)[-_.]?(\d\d)(?:[-_.]?(\d\d))?)?(?!\d)"
)
_PAIRS = re.compile(r"(?<!\d)(\d\d)[-_.h]?([0-5]\d)([0-5]\d)?(?!\d)")
_CLOCKED = re.compile(r"(?<!\d)([012]?\d)([-_:.])([0-5]\d)\2([0-5]\d(?:\.\d+)?)(?!\d)")
_UNIT = r"(?:[mµun]?s|m?sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|days?)"
# Such as 15s, 2 min and 1h30m.
SPAN = re.compile(rf"({FLOAT})[ _]?({_UNIT}|(?<=\dh\d\d)m|(?<=\dh\d)m|m(?=\d+s))(?![^\W\d_])", re.IGNORECASE)
_CALLED_TIME = re.compile(rf"(?<![^\W\d_])(?:t|[Tt]ime)(=|[ _]?)(-?{FLOAT})")
_NO_TIME = re.compile(
    r"(?<![a-z])(?:z|slice|c|ch|channel|run|rep|trial)[-_ =]?#|#[ _]?(?:[nµum]m|k?hz)(?![a-z])"
)


@dataclass(frozen=True)
class Timing:
    # The frames' places in the list that was given, earliest first.
    order: np.ndarray
    axis: Axis
    notes: tuple[str, ...] = ()
    # What the names count in, if they only count: 100 for step_0, step_100.
    stride: float | None = None


def timing_of(names: Sequence[str], request: Request, own: Axis | None = None) -> Timing:
    """By the frames' `own` times, or else the times in their names, or else the counter in those."""
    for axis, where in ((own, "that it holds"), (_named_times(names), "in its name")):
        if axis is not None and len(np.unique(axis.values)) == len(axis.values):
            order = np.argsort(axis.values)
            times = axis.values[order] if axis is own else evened(axis.values[order], axis.attrs["coarsest"])
            return Timing(order, replace(axis, values=times), (f"Each frame has the time {where}.",))
        if axis is own and own is not None and np.ptp(own.values) > 0 and "times" not in request.stated:
            raise Question("Some of its frames hold the same time: leave out the copies, or give --times.")
    counts, stride, notes = _counted(names, request)
    return Timing(np.arange(len(names)), Axis(counts, "frame"), tuple(notes), stride)


def span_in(text: str) -> tuple[float, str] | None:
    """The time that text such as "img_15s" or "1 h 30 min" gives, if it gives one."""
    spans = list(SPAN.finditer(text))
    if not spans or re.search(r"[^\W_]", SPAN.sub("", text[spans[0].start() : spans[-1].end()])):
        return None
    named = [units.symbol("min" if span[2].lower() == "m" else span[2]) for span in spans]
    parts = clocks.in_one_unit([float(span[1]) for span in spans], named)
    return float(parts.values.sum()), str(parts.unit)


def _named_times(names: Sequence[str]) -> Axis | None:
    for read, coarsest in (
        (_dates, 0.7),
        (_spans, 0.35),
        (_clocks, 0.7),
        (_digits, 0.7),
        (_called_time, 0.35),
    ):
        axis = read(names)
        if axis is not None and len(np.unique(axis.values)) == len(names):
            return replace(axis, attrs={"coarsest": coarsest})
    return None


def _dates(names: Sequence[str]) -> Axis | None:
    if all(turned := [_YEAR_LAST.search(name) for name in names]):
        parts = (match.groups("00") for match in turned if match)
        seconds = clocks.seconds_of(pd.Series(["{}/{}/{} {}:{}:{}".format(*part) for part in parts]))
        return None if seconds is None else Axis(seconds, "s")
    texts = []
    for name in names:
        if not (found := _DATED.search(name)):
            return None
        year, month, day, hour, minute, second, digits, decimals, half = found.groups("0")
        hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "P")
        fraction = decimals if digits == "0" else digits
        texts.append(f"{year}-{month}-{day} {hours:02}:{minute:0>2}:{second:0>2}.{fraction}")
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce")
    # In 20240131_0001, 20240131_0002 the last digits count frames, though they read as a time of day.
    bare = all(re.search(r"(?<!\d)\d{8}[-_ ]0\d{2,5}(?!\d)", name) for name in names)
    if dates.isna().any() or (bare and dates.normalize().nunique() == 1 and dates.hour.max() == 0):
        return None
    return Axis(fields.seconds(dates), "s")


def _spans(names: Sequence[str]) -> Axis | None:
    # An exposure that every name has is not the frame's time.
    shared = set.intersection(*({span[0] for span in SPAN.finditer(name)} for name in names))
    spans = [span_in(SPAN.sub(lambda span: "" if span[0] in shared else span[0], name)) for name in names]
    return None if None in spans else clocks.in_one_unit(*zip(*filter(None, spans), strict=True))


def _clocks(names: Sequence[str]) -> Axis | None:
    found = [match for name in names if (match := _CLOCKED.search(name)) and int(match[1]) < 24]
    if len(found) < len(names) or not any(len({match[part] for match in found}) > 1 for part in (3, 4)):
        return None
    seconds = np.array([(int(match[1]) * 60 + int(match[3])) * 60 + float(match[4]) for match in found])
    return Axis(_from_the_start(seconds), "s")


def _from_the_start(seconds: np.ndarray) -> np.ndarray:
    """Names sort the small hours first, so a movie starts after the longest pause around the clock."""
    around = np.sort(seconds)
    return (seconds - around[np.diff(around, prepend=around[-1] - clocks.DAY).argmax()]) % clocks.DAY


def _digits(names: Sequence[str]) -> Axis | None:
    """235950 and 000000, or 1050 and 1100: a clock, if they are evenly spaced only as one."""
    found = [matches[-1] for name in names if (matches := _PAIRS.findall(name))]
    if len(found) < max(len(names), 5):
        return None
    hours, minutes, seconds = np.array([[int(part or 0) for part in match] for match in found]).T
    digits, whole = np.sort([int("".join(match)) for match in found]), bool(found[0][2])
    clock = (hours * 60 + minutes) * 60 + seconds
    clock = _from_the_start(clock) if hours.max() < 24 else clock - clock.min()
    steps = np.diff(np.sort(clock))
    if np.ptp(np.diff(digits)) <= 1 or np.ptp(steps) > 1 or steps.min() == 0:
        return None
    # Two pairs may be hours and minutes, or minutes and seconds.
    return Axis(clock.astype(float), "s") if whole else Axis(clock / steps[0], "frame")


def _called_time(names: Sequence[str]) -> Axis | None:
    found = [match for name in names if (match := _CALLED_TIME.search(name))]
    if len(found) < len(names):
        return None
    times = np.array([float(match[2]) for match in found])
    steps = np.diff(np.sort(times))
    # t001 and t002 count frames.
    counts = not (times % 1).any() and found[0][1] != "=" and len(steps) and np.median(steps) == steps.min()
    return None if counts else Axis(times)


def _counted(names: Sequence[str], request: Request) -> tuple[np.ndarray, float | None, list[str]]:
    """Frame numbers, with gaps where a counter skips."""
    even = np.arange(len(names), dtype=float)
    columns = list(map(np.array, zip(*numbers_in(names), strict=False)))
    varying = [column for column in columns if np.ptp(column) > 0]
    if "times" in request.stated or not varying or len({NUMBER.sub("#", name) for name in names}) > 1:
        return even, None, []
    example = f"{names[0][:60]} to {names[-1][:60]}"
    counters = [column for column in varying if len(np.unique(column)) == len(names)]
    if not counters and np.prod([len(np.unique(column)) for column in varying]) == len(names):
        raise InputError(f"Its frames ({example}) are numbered in two ways at once: give one series of them.")
    if not ("t" in request.stated or request.dims) and not _counts_time(names):
        raise Question(
            f"Its frames ({example}) are not named like times: give --dims t,y,x if they are, and "
            f"--dims z,y,x for a stack in depth."
        )
    numbers = (counters or varying)[0]
    steps = np.diff(numbers)
    if counters and steps.min() < 0:  # The user's own order.
        return even, None, []
    if counters and np.ptp(steps) <= 1e-6 * steps.min():
        return even, float(steps[0]), []
    counts = (numbers - numbers[0]) / max(steps.min(), 1e-300)
    # Beside a number that goes up and down, it may be the fast hand of a clock that is not known here.
    rising = counters and all((np.diff(column) >= 0).all() for column in varying)
    if rising and np.isclose(np.median(steps), steps.min()) and np.allclose(counts, counts.round()):
        if counts[-1] > 5 * len(names):
            raise Question(f"Its frames' numbers ({example}) jump too far for dropped frames: give --times.")
        return counts.round(), float(steps.min()), gap_note(counts)
    if "t" not in request.stated:
        raise Question(
            f"Its frames' numbers ({example}) are uneven: give each frame's time with --times, or --dt if "
            f"they are evenly spaced."
        )
    return even, None, ["The frames' numbers are uneven, and the frames are taken as evenly spaced."]


def _counts_time(names: Sequence[str]) -> bool:
    """False if the number that changes is called a depth, a channel or a run."""
    first, last = (NUMBER.findall(name) for name in (names[0], names[-1]))
    changes = iter([one != other for one, other in zip(first, last, strict=True)])
    return not _NO_TIME.search(NUMBER.sub(lambda _: "#" if next(changes) else "0", names[0].lower()))


def across(request: Request) -> tuple[str, Request]:
    """The axis that runs from one part to the next, and the request for a single part."""
    dims = request.dims or ()
    dim = (
        str(dims[0])
        if dims[:1] == ("repeat",) or (dims[:1] == ("z",) and set(dims[1:]) == {"x", "y"})
        else "t"
    )
    rest = tuple(entry for entry in dims if entry != dim)
    return dim, replace(request, dims=rest or None, stated=request.stated - {"t", "times"})
