"""Times as files hold them: dates, times of day, spans with units, and CF's counts since a date."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pdeid import fields, units
from pdeid.errors import InputError
from pdeid.readers.stored import Axis

DAY = 86400
# Thermal cameras put the day of the year before the hour.
_CLOCK = r"^(?:(\d+)(?: days?,? |:))?(\d+):(\d\d):(\d\d(?:\.\d+)?) ?(?:([AaPp])\.?[Mm]\.?)?$"


def time_axis(values: np.ndarray, unit: str | None = None, calendar: str | None = None) -> Axis | None:
    """Numbers, NumPy's or cftime's dates, spans or text as a coordinate. None if they are no times."""
    if values.dtype.kind in "SUOT":
        if hasattr(first := values.flat[0], "calendar"):
            return Axis(
                fields.seconds(values, first), "s", {"since": first.isoformat(), "calendar": first.calendar}
            )
        texts = pd.Series([v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values])
        if not texts.str.match(r"\d{4}-\d\d-\d\d").all():
            read = seconds_of(texts)
            return None if read is None else Axis(read, "s")
        dates = pd.to_datetime(texts.str.replace("_", " "), utc=True, format="ISO8601", errors="coerce")
        values = dates.dt.tz_localize(None).to_numpy()
    if values.dtype.kind == "M":
        if np.datetime_data(values.dtype)[0] in "YM":  # Months have no one length in seconds.
            values = values.astype("datetime64[D]")
        start = values[0].astype("datetime64[s]")
        return Axis(
            fields.seconds(values, start), "s", {"since": str(start), "calendar": "proleptic_gregorian"}
        )
    if values.dtype.kind == "m":
        return Axis(fields.seconds(values), "s")
    step, *date = re.split(r"\s+(?:since|after|from)\s+", unit or "", maxsplit=1, flags=re.IGNORECASE)
    if not date:
        return Axis(values, unit)
    return Axis(values, step, {"since": date[0], "calendar": calendar or "standard"})


def joined(axes: Sequence[Axis]) -> Axis:
    """Several parts' times on one clock, whatever unit and date each counts in."""
    values = np.concatenate([axis.values for axis in axes])
    counts = [len(axis.values) for axis in axes]
    together = in_one_unit(values, np.repeat(np.array([axis.unit for axis in axes], object), counts).tolist())
    if len({axis.attrs.get("since") for axis in axes}) == 1:
        return Axis(together.values, together.unit, axes[0].attrs)
    if not all("since" in axis.attrs for axis in axes):
        raise InputError("Some of its times are dates and some are not: give each frame's with --times.")
    starts = [_date(axis.attrs["since"], axis.attrs["calendar"]) for axis in axes]
    offsets = np.repeat(fields.seconds(starts, starts[0]), counts)
    factor = units.factor(together.unit or "", "s") or np.nan
    return Axis(together.values * factor + offsets, "s", axes[0].attrs)


def _date(text: str, calendar: str) -> Any:
    zero = xr.Variable((), 0, {"units": f"seconds since {text}", "calendar": calendar})
    return xr.coders.CFDatetimeCoder(use_cftime=True).decode(zero).values.item()


def in_one_unit(values: Sequence[float] | np.ndarray, named: Sequence[str | None]) -> Axis:
    """Numbers with a unit each, in the smallest of those. Only zero needs none."""
    numbers = np.asarray(values)
    used = list(dict.fromkeys(unit for unit, value in zip(named, numbers, strict=True) if unit or value))
    if len(used) < 2:
        return Axis(numbers, used[0] if used else None)
    factors = {unit: unit and used[0] and units.factor(unit, used[0]) for unit in used}
    if not all(factors.values()):
        listed = " and ".join(str(unit or "no unit")[:20] for unit in used[:4])
        raise InputError(f"It has {listed} along one axis: give all of its values one unit.")
    least = min(used, key=lambda unit: factors[unit] or 0)
    scale = {unit: units.factor(str(unit), str(least)) for unit in used}
    return Axis(numbers * np.array([scale.get(unit, 1.0) for unit in named]), least)


def seconds_of(stamps: pd.Series, form: str | None = None) -> np.ndarray | None:
    """Dates or times of day as seconds from the first. None if they are not those.

    form: such as "hh:mm", which tells what 10:30 is.
    """
    codes, distinct = pd.factorize(stamps.astype(str).str.strip())
    distinct = distinct.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    clock = _with_hours(distinct, (form or "").lower()).str.extract(_CLOCK)
    if clock[1].notna().all():
        days, hours, minutes, seconds = (clock[part].astype(float).fillna(0).to_numpy() for part in range(4))
        half = clock[4].fillna("").str.lower().to_numpy()
        hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
        spans = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
        spans = past_midnight(spans) if spans.max() < DAY and clock[0].isna().all() else spans
        return (spans - spans.min()).round(9)[codes]
    if not distinct.str.match(r"\d+[-/. ]\w+[-/., ]+\d+|[A-Za-z]{3,9}\.? \d+,? \d").all():
        return None
    readings = []
    for dayfirst in (False,) if distinct.str.match(r"\d{4}").all() else (False, True):
        moments = pd.to_datetime(distinct, dayfirst=dayfirst, utc=True, format="mixed", errors="coerce")
        # A date that only reads the other way round is turned silently, which shows in the day's place.
        lead = distinct.str.extract(r"^(\d\d?)[-/.]\d", expand=False).astype(float)
        fits = lead.isna() | (lead == (moments.day if dayfirst else moments.month))
        if moments.notna().all() and fits.all():
            readings.append(fields.seconds(moments.tz_localize(None)))
    if len(readings) == 2 and not np.array_equal(readings[0], readings[1]):
        raise InputError(
            f"In dates such as {distinct[-1][:40]}, the day or the month could come first: write them as "
            f"2024-02-01 13:45:00."
        )
    return readings[0][codes] if readings else None


def _with_hours(stamps: pd.Index, form: str) -> pd.Index:
    """Times of two parts, such as 10:30, given their third."""
    short = stamps.str.fullmatch(r"\d+:\d\d(?:\.\d+)? ?(?:[AaPp][Mm])?")
    if not short.any():
        return stamps
    if "m:s" in form or stamps[short].str.contains(".", regex=False).any():
        return stamps.where(~short, "0:" + stamps.str.replace(r"^(\d):", r"0\1:", regex=True))
    if "h:m" in form or stamps[short].str.contains("[Mm]").all():
        return stamps.where(~short, stamps.str.replace(r"(:\d\d)", r"\1:00", regex=True))
    raise InputError(
        f"A time such as {stamps[short][0]} could be hours and minutes, or minutes and seconds: write it "
        f"as h:mm:ss, or put (hh:mm) or (mm:ss) after the column's name."
    )


def past_midnight(seconds: np.ndarray) -> np.ndarray:
    """Distinct times of day in the order that the file lists them, with a day added at each midnight."""
    steps = np.diff(seconds) % DAY
    midnights = int((np.diff(seconds) < 0).sum())
    if midnights and steps.max() < DAY / 2 and (midnights == 1 or np.ptp(steps) < 0.1 * steps.mean()):
        return seconds[0] + np.concatenate([[0], np.cumsum(steps)])
    gaps = np.diff(np.sort(seconds))
    if len(gaps) > 2 and gaps.max() > max(DAY / 4, 10 * np.median(gaps)):
        raise InputError(
            "Its times of day have a gap of hours, so they may run past midnight or noon: add the date, or "
            "list the frames in the order in which they were taken, on a 24-hour clock."
        )
    return seconds


def dates_in_digits(numbers: np.ndarray) -> np.ndarray | None:
    """Seconds from the first, if these numbers spell dates (20240131) or an even clock (235950, 240000)."""
    if len(numbers) < 3 or (numbers % 1).any() or numbers.min() < 0:
        return None
    if numbers.min() > 19e6 and (digits := len(f"{numbers.max():.0f}")) in (8, 12, 14):
        texts = pd.Index([f"{number:.0f}" for number in numbers])
        dates = pd.to_datetime(texts, format="%Y%m%d%H%M%S"[: digits - 2], errors="coerce")
        if dates.notna().all() and dates.year.max() < 2200:
            return fields.seconds(dates)
    hours, minutes, seconds = numbers // 10000, numbers // 100 % 100, numbers % 100
    clock = (hours * 60 + minutes) * 60 + seconds
    valid = hours.min() > 0 and hours.max() < 24 and max(minutes.max(), seconds.max()) < 60
    uneven_digits = np.ptp(np.diff(numbers)) > 0 and np.ptp(np.diff(clock)) <= 1
    return clock - clock.min() if valid and uneven_digits and len(numbers) > 4 else None
