"""Steps along an axis, seen through the rounding that a file gave them."""

import numpy as np

from pdeid.readers.stored import Axis


def usual_step(values: np.ndarray) -> float:
    """The commonest step, which gaps and dropped frames do not change."""
    return float(np.quantile(abs(np.diff(values)), 0.5, method="lower")) if len(values) > 1 else 1.0


def evened(lines: np.ndarray, coarsest: float) -> np.ndarray:
    """Even lines, if these are even ones rounded to a few decimals, each at most `coarsest` of a step."""
    if len(lines) < 5:
        return lines
    index = np.arange(len(lines))
    step, start = np.polyfit(index, lines - lines[0], 1)
    even = lines[0] + start + step * index
    error = abs(lines - even).max()
    if error < 1e-9 * step:
        return lines
    decimals = next((d for d in range(10) if np.allclose(lines, lines.round(d), rtol=1e-13, atol=0)), 10)
    rounded = 10.0**-decimals <= coarsest * step and error <= 0.65 * 10.0**-decimals
    return even if rounded or error < 1e-3 * step else lines


def frames_at(ticks: np.ndarray) -> tuple[Axis, list[str]]:
    """A movie's times, in whole ticks of its own clock, as frames of the rate at which it starts."""
    steps = np.diff(ticks)
    if len(steps) < 2 or steps.min() <= 0:
        return Axis(np.arange(len(ticks), dtype=float), "frame"), []
    first = usual_step(ticks[:8])
    # A step of 33⅓ ticks is stored as 33 or 34, and a camera's clock wavers a little.
    slack = 0.05 * first + (first > 2)
    times = (ticks - ticks[0]) / steps[abs(steps - first) <= slack][:12].mean()
    counts = np.concatenate([[0], np.cumsum(np.maximum(np.diff(times).round(), 1))])
    pace = (ticks[-1] - ticks[0]) / counts[-1]
    if np.ptp(ticks - pace * counts) <= 2 * slack and abs(pace - first) <= slack:
        return Axis(counts, "frame", {"step": 1.0}), gap_note(counts)
    note = "The frame rate changes. Each frame keeps its own time, and dt is the step at the movie's start."
    return Axis(times, "frame", {"step": 1.0}), [note]


def gap_note(counts: np.ndarray) -> list[str]:
    missing = round(counts[-1] - counts[0]) + 1 - len(counts)
    return (
        [f"Missing frames ({missing}) are left as gaps in time, unless times are given."] if missing else []
    )


def unwrapped(longitudes: np.ndarray) -> np.ndarray:
    """Longitudes without the jump at 0° or 180°: they start after the widest gap around the globe."""
    distinct = np.unique(longitudes)
    gaps = np.diff(distinct)
    if not len(gaps) or gaps.max() <= max(1.5 * (360 - np.ptp(distinct)), 2 * np.median(gaps)):
        return longitudes
    return np.where(longitudes > distinct[gaps.argmax()], longitudes - 360, longitudes)
