"""The frames and points that are left to work with, where data are missing."""

import numpy as np

from pdeid.identification.excerpt import Excerpt
from pdeid.preparation.gaps import filled
from pdeid.weak_form.modes import whole

FEWEST_FRAMES = 5
MOST_BUMPS = 26  # along a side
_NARROWEST = (MOST_BUMPS, MOST_BUMPS)


def without_gaps(part: Excerpt) -> tuple[np.ndarray, np.ndarray, bool]:
    """The values and times that leave the most room for bumps, and whether wide gaps had to be bridged."""
    known = (~np.isnan(part.values)).sum(axis=(1, 2))
    shown = known > 0.2 * known.max()
    values, t = filled(part.values[shown], (part.x, part.y)), part.t[shown]
    frames, room = _best_stretch(values)
    # A narrow gap may be a wall, so it is bridged only if much depends on it.
    if room < 0.15 * len(t) * whole(np.ones(values.shape[1:], bool), _NARROWEST).sum():
        bridged = filled(filled(values, (part.x, part.y), boldly=True), (part.x, part.y), boldly=True)
        if (best := _best_stretch(bridged))[1] > 2 * room:
            return bridged[best[0]], t[best[0]], True
    return values[frames], t[frames], False


def _best_stretch(values: np.ndarray) -> tuple[slice, int]:
    """Gaps that move spoil a point for all frames, so fewer frames may hold more. Also how much they hold."""
    known = ~np.isnan(values)
    stretches = [slice(0, len(values))]
    if (known != known[0]).any():
        cuts = np.unique((np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1]) * len(values)).astype(int))
        stretches += [slice(a, b) for a in cuts for b in cuts if b - a >= FEWEST_FRAMES]
    rooms = [(s.stop - s.start) * whole(known[s].all(axis=0), _NARROWEST).sum() for s in stretches]
    return stretches[np.argmax(rooms)], int(max(rooms))
