"""A typed equation's jobs. Whatever reads a visitor's text runs in a worker process, on a budget."""

import pickle
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import xarray as xr

from pdeid.cache import shared
from pdeid.errors import InputError
from pdeid.threads import Progress
from pdeid.ui.crew import Crew
from pdeid.ui.jobs import Updates
from pdeid.ui.player import movie
from pdeid.ui.playground.typed.rediscovery import rediscovered
from pdeid.ui.playground.typed.sketch import Film, Sketch, filmed, names_in
from pdeid.ui.playground.typed.trial import attempted
from pdeid.ui.playground.work import colours
from pdeid.ui.workers import Call

READING_SECONDS, SECONDS = 1, 10
KEPT_BYTES = 60_000_000


@dataclass(frozen=True, eq=False)
class Shot:
    sketch: Sketch
    film: Film
    movies: dict[str, dict[str, Any]]  # By field.


def read(crew: Crew, equation: str, progress: Progress) -> Updates:
    return {"names": _run(equation, crew, partial(names_in, equation), READING_SECONDS, progress)}


def shoot(crew: Crew, sketch: Sketch, progress: Progress) -> Updates:
    try:
        read(crew, sketch.equation, progress)
        film = _run(sketch, crew, partial(filmed, sketch), SECONDS, progress)
    except InputError as error:
        raise _in_one_line(error) from None
    movies = {str(name): _packed(one) for name, one in film.u.items()}
    return {"shot": Shot(sketch, film, movies)}


def judge(crew: Crew, shot: Shot, progress: Progress) -> Updates:
    call = partial(rediscovered, shot.sketch, shot.film)
    return {"rediscovery": _run((shot.sketch,), crew, call, SECONDS, progress)}


def attempt(crew: Crew, equation: str, shot: Shot, progress: Progress) -> Updates:
    try:
        call = partial(attempted, equation, shot.film.u)
        return {"attempt": _run((shot.sketch, equation), crew, call, SECONDS, progress)}
    except InputError as error:
        raise _in_one_line(error) from None


def _run(key: Hashable, crew: Crew, call: Call, seconds: float, progress: Progress) -> Any:
    value, refusal = _outcome(key, partial(crew.run, call, seconds, progress))
    if refusal:
        raise InputError(refusal)
    return value


@shared(most=KEPT_BYTES, size=lambda kept: 10_000 + len(pickle.dumps(kept)), key=lambda key, _: key)
def _outcome(key: Hashable, run: Call) -> tuple[Any, str]:
    """A refusal is kept too, so a class that opens one costly link spends its budget once."""
    try:
        return run(), ""
    except InputError as error:
        return None, str(error)


def _in_one_line(error: InputError) -> InputError:
    """Without the lines that point at a place in the text."""
    return InputError(str(error).partition("\n")[0])


def _packed(u: xr.DataArray) -> dict[str, Any]:
    low, high = (float(f"{end:.9g}") for end in (u.min(), u.max()))  # Equal ends have a middle of 0.
    packed = movie(u, limits=(low, high))
    # Only a field that swings about zero has ripples there to bring out.
    return packed | {"colours": colours((low, high), float(u.std()))} if low < 0 < high else packed
