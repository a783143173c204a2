"""The frames and points that are left to work with, where data are missing."""

from collections.abc import Sequence

import numpy as np

from pdeid.preparation.gaps import filled

FEWEST_FRAMES = 5


def without_gaps(
    values: dict[str, np.ndarray], space: Sequence[np.ndarray]
) -> tuple[dict[str, np.ndarray], np.ndarray, bool]:
    """The values and frames that leave the most room for bumps, and whether wide gaps had to be bridged."""
    known = _known(values).sum(axis=tuple(range(1, len(space) + 1)))
    shown = np.flatnonzero(known >= 0.2 * known.max())
    values = {name: filled(own[shown], space) for name, own in values.items()}
    (frames, room), bridged = _best_stretch(_known(values)), False
    # A narrow gap may be a wall, so it is bridged only if much depends on it.
    if room < 0.15 * len(shown) * _room(np.ones([len(along) for along in space], bool)):
        bold = {
            name: filled(filled(own, space, boldly=True), space, boldly=True) for name, own in values.items()
        }
        if bridged := (best := _best_stretch(_known(bold)))[1] > 2 * room:
            values, frames = bold, best[0]
    return {name: own[frames] for name, own in values.items()}, shown[frames], bridged


def _known(values: dict[str, np.ndarray]) -> np.ndarray:
    return ~np.isnan(sum(values.values()))


def _best_stretch(known: np.ndarray) -> tuple[slice, int]:
    """Gaps that move spoil a point for all frames, so fewer frames may hold more. Also how much they hold."""
    stretches = [slice(0, len(known))]
    if (known != known[0]).any():
        cuts = np.unique((np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1]) * len(known)).astype(int))
        stretches += [slice(a, b) for a in cuts for b in cuts if b - a >= FEWEST_FRAMES]
    rooms = [(s.stop - s.start) * _room(np.asarray(known[s].all(axis=0))) for s in stretches]
    return stretches[np.argmax(rooms)], int(max(rooms))


def eroded(valid: np.ndarray, widths: Sequence[int]) -> np.ndarray:
    """For each place of a box with these widths: whether all that it covers is valid."""
    for axis, width in enumerate(widths):
        valid = np.asarray(np.lib.stride_tricks.sliding_window_view(valid, width, axis).all(axis=-1))
    return valid


def _room(valid: np.ndarray) -> int:
    """In how many places the narrowest bump fits."""
    return int(eroded(valid, [min(n, max(7, n // 6)) for n in valid.shape]).sum())
