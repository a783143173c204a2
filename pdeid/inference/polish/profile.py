"""The interval of a parameter that is poorly fixed, from its profile likelihood."""

import numpy as np

from pdeid.inference.polish.shooting import Point, Shooting


def profile(
    shooting: Shooting, best: Point, k: int, reach: float, rise: float, along: np.ndarray
) -> list[float]:
    """The interval of parameter k. It stops at zero if the law cannot be simulated with the other sign."""
    ends = [_end(shooting, best, k, side * reach, rise, along) for side in (-1, 1)]
    flipped = np.where(np.arange(len(best.values)) == k, -1e-3 * best.values, best.values)
    return (
        ends
        if shooting.at(flipped, more=None).blocks
        else [end if end * best.values[k] > 0 else 0.0 for end in ends]
    )


def _end(shooting: Shooting, best: Point, k: int, reach: float, rise: float, along: np.ndarray) -> float:
    """Where χ² has risen by `rise` as parameter k moves, first by `reach`, with all else fitted again."""
    value, last, inside, outside = best.values[k], best, (0.0, 0.0), (np.inf, np.inf)
    share = 1.0
    for _ in range(7):
        moved = last.values + along * (value + share * reach - last.values[k])
        if not (point := shooting.at(moved, last.sides)).blocks:
            point = shooting.at(np.where(np.arange(len(moved)) == k, moved, last.values), last.sides)
        point = shooting.descended(point, fixed=k, steps=5)
        root = np.sqrt(max(point.cost - best.cost, 0) / rise)
        if abs(root - 1) < 0.1:
            return float(value + share * reach / root)
        inside, outside, last = ((share, root), outside, point) if root < 1 else (inside, (share, root), last)
        if np.isfinite(outside[1]):
            share = float(np.interp(1, [inside[1], outside[1]], [inside[0], outside[0]]))
        elif outside[0] < np.inf:  # The law cannot be simulated there, as with a negative diffusivity.
            share = (inside[0] + outside[0]) / 2
        else:
            share *= min(1.2 / (root + 1e-9), 4)
    return float(value + reach * (share if np.isfinite(outside[1]) else outside[0]))
