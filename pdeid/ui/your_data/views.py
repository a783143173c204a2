"""The job that runs a model and packs what there is to see of it. It touches no parameter."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.errors import InputError
from pdeid.inference.model import Model
from pdeid.plots.functions import function_panels
from pdeid.plots.panels import numbered
from pdeid.reports.findings import residual_of
from pdeid.threads import Progress
from pdeid.ui.jobs import Updates
from pdeid.ui.player import still
from pdeid.ui.your_data import pictures
from pdeid.ui.your_data.fitting import Subject

VIEWS = ("maps", "replay", "residual", "forecast")
# A forecast comes on the data's own points, so a large field gets fewer frames.
FORECAST_FRAMES, FORECAST_VALUES = 60, 10**7


@dataclass(eq=False)
class Runs:
    """A model's simulations for one repeat. Each is kept, so that views and downloads share it."""

    model: Model
    repeat: int
    subject: Subject
    replayed: xr.Dataset | None = None
    _forecasts: dict[tuple, xr.Dataset] = field(default_factory=dict)

    @property
    def data(self) -> xr.Dataset:
        return self.model.data[self.repeat]

    def replay(self, progress: Progress) -> xr.Dataset:
        if self.replayed is None:
            self.replayed = self.subject.run(partial(self.model.replay, self.repeat), progress)
        return self.replayed

    def times(self, ahead: float | None) -> tuple[float, float, int]:
        """The forecast's first and last time, and its frames. By default it is half as long as the data."""
        t, frame = fields.coordinate(self.data, "t"), sum(one.size for one in self.data.isel(t=0).values())
        count = int(np.clip(FORECAST_VALUES // frame, 2, FORECAST_FRAMES))
        return float(t[-1]), float(t[-1] + (ahead or np.ptp(t) / 2)), count

    def forecast(self, ahead: float | None, edges: str | None, progress: Progress) -> xr.Dataset:
        """With a real variable for each field."""
        if (kept := self._forecasts.get((ahead, edges))) is None:
            t = np.linspace(*self.times(ahead))
            future = self.subject.run(partial(self.model.forecast, t, edges, self.repeat), progress)
            kept = numbered(pictures.in_parts(fields.repeats_of(future)[0]))
            self._forecasts = {(ahead, edges): kept}
        return kept


def views_of(model: Model | None) -> list[str]:
    """The first is the one that opens."""
    if model is None:
        return ["data"]
    moving = any(map(model.law.order, model.law.fields))
    return ["maps"] * bool(model.law.unknowns) + ["replay", "residual"] + ["forecast"] * moving


def show_data(u: xr.Dataset, depth: float, _: Progress) -> Updates:
    u, note = numbered(u), "A replay needs an equation: pick one, or write your own."
    if fields.axes_of(u) == "xy":
        note += " If this picture is a kymograph, give its axes as t,x."
    return _shown("data", pictures.data(u, depth), note + pictures.Screen(depth).where(u))


def show(
    runs: Runs, view: str, depth: float, ahead: float | None, edges: str | None, progress: Progress
) -> Iterator[Updates]:
    """The view, and then the replay, which the method quotes."""
    model, columns = runs.model, 0
    u: Any = numbered(runs.data)
    try:
        if view == "maps":
            cut = pictures.Screen(depth).cut
            values = {
                name: cut(one) if name in model.law.unknowns else one
                for name, one in model.parameters.items()
            }
            bands = {name: tuple(map(cut, model.intervals[name])) for name in model.law.unknowns}
            movies = list(map(still, function_panels(values, bands, model.law)))
            note = "Blank where the data say nothing. Point at a place to read its value."
        elif view == "residual":
            u = residual_of(model, runs.repeat)
            movies = pictures.residual(u, depth)
            note = "The left side less the right. Noise leaves random blots, and a missing term a pattern."
        elif view == "forecast":
            future = runs.forecast(ahead, edges, progress)
            movies, note = pictures.forecast(u, future, depth), " ".join(fields.assumptions(future))
            columns = 2 * (len(future) > 2)
        else:
            u = runs.replay(progress)
            movies, columns = pictures.replay(u, depth), 3 * ("field" in u.dims)
            off = f"off by {float(u['error']):.1%} of their spread, noise included"
            note = f"Simulated from the data's own start and edges: {off}."
    except InputError as error:
        movies, note = pictures.data(u, depth), f"There is no {view}. {error}"
    yield _shown(view, movies, note + pictures.Screen(depth).where(u), columns) | {"replay": runs.replayed}
    if view != "replay":
        with suppress(InputError):
            yield {"replay": runs.replay(progress)}


def _shown(view: str, movies: list[Any], note: str, columns: int = 0) -> dict[str, Any]:
    return {"shown": view, "movies": movies, "caption": note, "columns": columns}
