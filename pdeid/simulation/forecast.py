"""A fitted law run on from the data's last frame."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.checks import one_of
from pdeid.equations.law import Law
from pdeid.equations.modes import HELD, INSULATED, PERIODIC, WALL
from pdeid.errors import InputError
from pdeid.simulation.forward import forward
from pdeid.simulation.initial import EDGES, joined, like, seconds, stamps_of
from pdeid.simulation.recording import Recording
from pdeid.simulation.replay import FRAMES, POINTS, averaged_inputs
from pdeid.simulation.splines import nearest_filled, resampled
from pdeid.simulation.system import System

CLOSING = 40  # the frames from which the last state is estimated


def forecast(
    text: str, law: Law, values: Mapping[str, Any], u: xr.Dataset, t: Any, edges: str | None
) -> xr.DataArray | xr.Dataset:
    system = System.of(law, values, u, averaged_inputs(law, u))
    if system.steady or u.sizes.get("t", 1) < 2:
        raise InputError("A forecast needs a movie, and an equation with a derivative in time.")
    one_of("edges", edges, (None, *EDGES))
    stamps = stamps_of(t)
    u = u.assign_coords(t=u["t"])
    wanted, past = (seconds(one.values, u.t.values[0]) for one in (stamps, u.t))
    if wanted[0] < past[-1] - 1e-6 * np.ptp(past):
        raise InputError(f"A forecast is for times from the last frame on, which is at t = {u.t.values[-1]}.")

    closing = u[list(law.fields)].assign_coords(t=past).isel(t=slice(-CLOSING, None))
    recording = Recording.of(closing, 2 * POINTS[len(law.space)], FRAMES)
    states, floors = recording.states(system)
    states = np.maximum(states, floors.reshape(-1, *[1] * len(law.space)))
    states = np.where(recording.valid, states, np.nan)
    kinds = {None: (INSULATED, WALL, HELD, PERIODIC), INSULATED: (INSULATED, WALL)}.get(edges, (edges,))
    errors = {kind: _hindcast(system, recording, states, str(kind)) for kind in kinds}
    best = str(min(errors, key=errors.__getitem__))

    times, place = np.unique([recording.t[-1], *wanted.clip(recording.t[-1])], return_inverse=True)
    space = [fields.coordinate(u, axis) for axis in law.space]
    holes = resampled(recording.valid * 1.0, recording.points.values(), space, 1) < 0.5
    result = xr.Dataset(
        coords={"t": stamps, **{axis: u[axis].variable for axis in law.space if axis in u.coords}}
    )
    result["t"].attrs = u.t.attrs
    for name, movie in forward(system, states[-1], recording.points, times, best).items():
        movie = resampled(
            nearest_filled(movie[place[1:]], ~recording.valid), recording.points.values(), space
        )
        result[name] = ("t", *law.space), np.where(holes, np.nan, movie)

    parts = [name.removesuffix("_re") for name in law.fields if name.endswith("_re") and name not in text]
    result = joined(result, parts)
    notes = [
        f"The edges were taken to be {INSULATED if best == WALL else best}. "
        f"So simulated, the last frames differ from the data by {errors[best]:.1%} of their spread.",
        *(
            f"{name} keeps its last values."
            for name, one in system.known.items()
            if one.sizes.get("t", 1) > 1
        ),
    ]
    found = like(result, u if len(result) > 1 else u[law.fields[0]].rename(next(iter(result))))
    return found.assign_attrs(assumptions="\n".join(notes))


def _hindcast(system: System, recording: Recording, states: np.ndarray, edges: str) -> float:
    """How far off the last frame is, if it is simulated between these edges from a little earlier."""
    first = max(0, len(states) - 1 - max(2, len(states) // 4))
    with suppress(InputError):
        movies = forward(system, states[first], recording.points, recording.t[[first, -1]], edges, factors=())
        pairs = ((movies[name][-1], states[:, k]) for k, name in enumerate(system.rates) if name in movies)
        return max(
            float(np.sqrt(np.nanmean((last - own[-1]) ** 2)) / (np.nanstd(own) or 1)) for last, own in pairs
        )
    return np.inf
