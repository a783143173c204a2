"""Numbers such as −9999 that stand for a missing value, though the file does not declare them."""

import re

import numpy as np

# Runs of nines, huge powers of ten, and the lowest 16- and 32-bit integers.
_MARKER = re.compile(r"-9{3,}(?:\.9+|\.25)?|9{4,}(?:\.9+)?|-?1e\+[1-9]\d+|-3276[78]|-2\.147484e\+09")
# These are ordinary values too, so they have to stand further apart.
_DOUBTFUL = re.compile(r"-99(?:\.9+)?|999(?:\.9+)?|32767|65535")
_HUGE = 9e35  # NetCDF's fill, an instrument's overflow and the largest float32 are all beyond it.


def markers_in(values: np.ndarray) -> list[float]:
    """Those of the extreme values that are spelled like a marker and stand well apart from all others."""
    if values.dtype.kind not in "iuf" or not values.size:
        return []
    for end in filter(_spelled, (extreme.reduce(values, axis=None) for extreme in (np.fmin, np.fmax))):
        rest = values[(values != end) & ~np.isnan(values)]
        if rest.size and (np.isinf(end) or _apart(float(end), rest)):
            return [end, *markers_in(rest)]
    return []


def _spelled(value: float) -> bool:
    return abs(float(value)) > _HUGE or any(p.fullmatch(f"{value:.7g}") for p in (_MARKER, _DOUBTFUL))


def _apart(end: float, rest: np.ndarray) -> bool:
    """By the others' range, not counting a marker at its far end."""
    far = rest.max() if end < rest.min() else rest.min()
    rest = rest[rest != far] if _spelled(far) and (rest != far).any() else rest
    low, high = float(rest.min()), float(rest.max())
    gap = max(low - end, end - high)
    if abs(end) >= 1e10:  # A density held at 1e20 on one edge is no marker, however steeply it falls.
        return gap > 1e4 * max(abs(low), abs(high))
    return gap > 2 * (high - low) > 0 if _DOUBTFUL.fullmatch(f"{end:.7g}") else gap > (high - low) / 20


def marker_note(markers: list[float]) -> list[str]:
    listed = " and ".join(f"{marker:.7g}" for marker in markers)
    return [f"Values of {listed} are taken as marks for missing data, and are left out."] if markers else []
