"""A typed equation with its values and its start, as a call of `Model.simulate`."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from pdeid.equations.binding import unbound
from pdeid.equations.evolution import rates_of
from pdeid.equations.law import Law
from pdeid.equations.parser import parse
from pdeid.errors import InputError
from pdeid.inference.catalogue import MOST_FIELDS
from pdeid.inference.model import Model
from pdeid.simulation.initial import in_real_parts, split
from pdeid.simulation.scenery import Canvas, noisy
from pdeid.simulation.stepping import OverBudget
from pdeid.ui.playground.scene import BRUSHES, strokes_in
from pdeid.ui.playground.typed.terms import Terms, beyond_the_library, coefficients
from pdeid.ui.workers import over_budget

POINTS, FRAMES = 64, 100
BUDGET = 3  # Seconds, by the solver's own count. It refuses a longer run at once, and refines within it.
UNSET = 1.0  # The value of a parameter that was given none.


@dataclass(frozen=True)
class Names:
    """What an equation calls its parts."""

    equation: str
    fields: tuple[str, ...]
    auxiliary: tuple[str, ...]  # Fields that are only formulas of the others, and are not filmed.
    parameters: tuple[str, ...]  # The map is one of them.
    map: str | None
    steady: bool


def _law(equation: str) -> Law:
    loose = unbound(equation, {})
    if loose.inputs:
        raise InputError(f"{loose.inputs[0]} has no equation of its own. Add one after a semicolon.")
    return parse(equation, "txy", loose.fields)


def names_in(equation: str) -> Names:
    law = _law(equation)
    maps = [name for name, call in law.unknowns.items() if set(map(str, call.arguments)) == {"x", "y"}]
    if others := [call for name, call in law.unknowns.items() if name not in maps[:1]]:
        raise InputError(f"Write {others[0]} out as a formula. One map, such as c(x,y), can be painted.")
    moving = tuple(name for name in law.fields if law.order(name))
    if len(fields := moving or law.fields) > MOST_FIELDS:
        raise InputError(f"The Playground couples up to {MOST_FIELDS} fields.")
    auxiliary = tuple(name for name in law.fields if name not in fields)
    return Names(
        equation, fields, auxiliary, (*maps, *law.parameters), next(iter(maps), None), steady=not moving
    )


@dataclass(frozen=True)
class Sketch:
    """Its properties parse a visitor's text, so only a worker may use them."""

    equation: str
    values: tuple[tuple[str, float], ...]
    start: str
    strokes: str
    patches: str
    size: float
    until: float
    boundary: str
    noise: float
    seed: int

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Sketch":
        """From the Playground's settings, in which `values` is a dict."""
        frozen: dict[str, Any] = {**settings, "values": tuple(settings["values"].items())}
        return cls(**frozen)

    @cached_property
    def names(self) -> Names:
        return names_in(self.equation)

    @property
    def canvas(self) -> Canvas:
        return Canvas(self.size, POINTS, self.boundary == "periodic")

    def numbers(self, names: Names) -> dict[str, float]:
        return {name: dict(self.values).get(name, UNSET) for name in names.parameters}

    def starting(self, names: Names) -> dict[str, Any]:
        """The keywords of `Canvas.start`. A field that has no formula starts at zero."""
        given = zip(names.fields, (text.strip() or "0" for text in self.start.split(";")), strict=False)
        formulas = dict.fromkeys((*names.fields, *names.auxiliary), "0") | dict(given)
        strokes = {f"{brush}s": strokes_in(self.strokes, brush) for brush in BRUSHES}
        return {"formulas": formulas, **strokes, "seed": self.seed}

    @property
    def patched(self) -> dict[str, list[list[int]]]:
        """The keywords of `Canvas.factor`."""
        return {"more": strokes_in(self.patches, "hill"), "less": strokes_in(self.patches, "hollow")}

    @cached_property
    def model(self) -> Model:
        values: dict[str, Any] = self.numbers(self.names)
        if self.names.map:
            values[self.names.map] *= self.canvas.factor(**self.patched)
        return Model(self.equation, values)

    @cached_property
    def initial(self) -> xr.Dataset:
        return self.canvas.start(numbers=self.numbers(self.names), **self.starting(self.names))

    @cached_property
    def real_law(self) -> tuple[Law, list[str]]:
        """The law of the fields that the movie holds, and the names of those that were complex."""
        law = _law(self.equation)
        formulas = {} if self.names.steady else rates_of(law)[1]
        residuals = {name: law.residuals[name].substituted(formulas) for name in self.names.fields}
        return in_real_parts(Law(law.text, residuals, law.space), self.initial)

    @cached_property
    def terms(self) -> dict[str, Terms]:
        """Those of each field's real equation. An unpainted map counts as a number."""
        return coefficients(
            self.real_law[0], self.model.parameters if self.patches else self.numbers(self.names)
        )


@dataclass(frozen=True, eq=False)
class Film:
    names: Names
    u: xr.Dataset  # Real, and with its noise.
    complex_fields: list[str]
    map: xr.DataArray | None
    offered: list[str]  # The terms that the library lacks, which the search gets as well.
    under_resolved: bool


def filmed(sketch: Sketch) -> Film:
    names, parts = sketch.names, sketch.real_law[1]
    times = None if names.steady else np.linspace(0, sketch.until, FRAMES)
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            u: Any = sketch.model.simulate(sketch.initial, times, sketch.boundary, budget=BUDGET)
        except OverBudget:
            raise over_budget(f"{BUDGET} seconds of simulating") from None
    u = split(u[list(names.fields)], parts).drop_vars(parts)
    under_resolved = any(one.category is UserWarning for one in warned or ())  # The solver's one warning.
    painted = sketch.model.parameters[names.map] if names.map else None
    offered = list(dict.fromkeys(beyond_the_library(sketch.terms, "xy" if names.steady else "txy")))
    u = noisy(u, sketch.noise, sketch.seed) if sketch.noise else u
    return Film(names, u, parts, painted, offered, under_resolved)
