"""When a record's action starts, if a bleach or a flash sets it off."""

from dataclasses import replace

import numpy as np

from pdeid.preparation.missing import FEWEST_FRAMES
from pdeid.preparation.movie import Movie, along_each

SUDDEN = 2.5  # times any later step. Physics that is filmed fast enough has no such step.
SURELY = 7.0  # standard deviations of a step
BLOCKS = {1: 64, 2: 16, 3: 8}  # along each axis, for an event in one small place


def after_any_jump(movie: Movie) -> Movie:
    """Without the frames up to a sudden event, such as a bleach, which no equation describes."""
    if movie.frames <= FEWEST_FRAMES:
        return movie
    if not (first := _after_wide_jump(movie) or _after_local_jump(movie)):
        return movie
    note = (
        f"The field jumps before t = {movie.points['t'][first]:.4g}, as at a bleach or a flash: "
        "the earlier frames were left out."
    )
    return replace(movie.set_off_at(first), notes=(*movie.notes, note))


def _after_wide_jump(movie: Movie) -> int:
    """The first frame after it, or zero."""
    coarse = movie.coarse - movie.coarse.mean(axis=1, keepdims=True)  # A lamp's flicker is no event.
    squares = np.sum(np.diff(coarse, axis=0) ** 2, axis=1)
    steps = np.sqrt((squares - 1.5 * np.median(squares)).clip(0))  # beyond the noise
    for place in np.flatnonzero(steps[: 1 - FEWEST_FRAMES] > 0.3 * steps.max())[::-1]:
        if steps[place] > 1.5 * steps[place + 1 :].max() and _is_event(movie, coarse, place, steps[place]):
            return int(place) + 1
    return 0


def _after_local_jump(movie: Movie) -> int:
    """The same for a small spot, which the noise of the whole frame hides, and which may fill fast."""
    count = BLOCKS[len(movie.space)]
    offsets = [(np.arange(n) + 0.5) * count / n - 0.5 - np.arange(count)[:, None] for n in movie.valid.shape]
    local = along_each([np.exp(-(own**2)) for own in offsets], next(iter(movie.values.values())))
    local = local.reshape(movie.frames, -1)
    steps = np.diff(local - np.median(local, axis=1, keepdims=True), axis=0)
    place, block = np.unravel_index(np.abs(steps).argmax(), steps.shape)
    own = steps[:, block] / (steps[place, block] or 1)
    before, after, noise = own[:place], own[place + 1 :], np.median(np.abs(own)) / 0.675
    if len(after) < FEWEST_FRAMES - 1 or SURELY * noise > 1:
        return 0
    # Nothing before it moves, nothing after it moves that way, and it is undone bit by bit.
    is_alone = np.abs(before).max(initial=0) < 4 * noise + 0.02 and after.max() < 4 * noise + 0.02
    return (int(place) + 1) * bool(is_alone and after.min() > -0.75 and -1.5 < after.sum() < -0.3)


def _is_event(movie: Movie, coarse: np.ndarray, place: int, size: float) -> bool:
    """Whether the step is sudden, and either breaks a spell of quiet or is undone by what follows."""
    jump = coarse[place + 1] - coarse[place]
    moves, intervals = np.diff(coarse @ jump) / np.linalg.norm(jump), np.diff(movie.points["t"])
    rates = np.abs(moves) / intervals
    # A long step may be one over dropped frames.
    usual = rates[[place - 1 if place else 1, place + 1]].min() * intervals[place]
    if size < SUDDEN * max(np.abs(moves[place + 1 :]).max(), usual, 3 * np.median(np.abs(moves))):
        return False
    return bool(moves[place + 1 :].sum() < 0 or SUDDEN * np.abs(moves[0]) < size)
