"""Numbers such as −9999 that stand for a missing value, though the file does not declare them."""

import re

import numpy as np

# Runs of nines, huge powers of ten, and the lowest 16- and 32-bit integers.
_MARKER = re.compile(r"-9{3,}(?:\.9+|\.25)?|-99\.9+|9{4,}(?:\.9+)?|-?1e\+[1-9]\d+|-3276[78]|-2\.147484e\+09")
_HUGE = 9e35  # NetCDF's fill, an instrument's overflow and the largest float32 are all beyond it.


def markers_in(values: np.ndarray) -> list[float]:
    """Those of the extreme values that are spelled like a marker and stand well apart from all others."""
    if values.dtype.kind not in "iuf" or not values.size:
        return []
    ends = [end.reduce(values, axis=None) for end in (np.fmin, np.fmax)]
    for end in filter(_spelled, ends):
        rest = values[(values != end) & np.isfinite(values)]
        others = markers_in(rest) if rest.size and np.unique(ends).size > 1 and _apart(end, rest) else None
        if others is not None:
            return [end, *others]
    return []


def _spelled(value: float) -> bool:
    return _HUGE < abs(float(value)) < np.inf or _MARKER.fullmatch(f"{value:.7g}") is not None


def _apart(end: float, rest: np.ndarray) -> bool:
    """Further from the others than a twentieth of their range, not counting a marker at its other end."""
    far = rest.max() if end < rest.min() else rest.min()
    rest = rest[rest != far] if _spelled(far) and (rest != far).any() else rest
    low, high, at = float(rest.min()), float(rest.max()), float(end)
    gap = max(low - at, at - high)
    # A density held at 1e20 on one edge is no marker, however steeply it falls from there.
    return gap > (high - low) / 20 and (abs(at) < 1e10 or gap > 1e4 * max(abs(low), abs(high)))


def marker_note(markers: list[float]) -> list[str]:
    listed = " and ".join(f"{marker:.7g}" for marker in markers)
    return [f"Values of {listed} are taken as marks for missing data, and are left out."] if markers else []
