"""When a record's action starts, if a bleach or a flash sets it off."""

from dataclasses import replace

import numpy as np

from pdeid.preparation.missing import FEWEST_FRAMES
from pdeid.preparation.movie import Movie

SUDDEN = 2.5  # times any later step. Physics that is filmed fast enough has no such step.


def after_any_jump(movie: Movie) -> Movie:
    """Without the frames up to a sudden event, such as a bleach, which no equation describes."""
    if movie.frames <= FEWEST_FRAMES:
        return movie
    coarse = movie.coarse - movie.coarse.mean(axis=1, keepdims=True)  # A lamp's flicker is no event.
    squares = np.sum(np.diff(coarse, axis=0) ** 2, axis=1)
    steps = np.sqrt((squares - 1.5 * np.median(squares)).clip(0))  # beyond the noise
    for place in np.flatnonzero(steps[: 1 - FEWEST_FRAMES] > 0.3 * steps.max())[::-1]:
        if steps[place] > 1.5 * steps[place + 1 :].max() and _is_event(movie, coarse, place, steps[place]):
            note = (
                f"The field jumps before t = {movie.points['t'][place + 1]:.4g}, as at a bleach or a flash: "
                "the earlier frames were left out."
            )
            return replace(movie.set_off_at(place + 1), notes=(*movie.notes, note))
    return movie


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
