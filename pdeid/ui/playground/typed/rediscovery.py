"""What `identify` makes of a typed equation's movie, term by term beside what was typed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import xarray as xr

from pdeid.inference.fitting import fit
from pdeid.inference.identifying import identify
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.ui.playground.typed.sketch import Film, Sketch
from pdeid.ui.playground.typed.terms import Terms, coefficients, gathered

CLOSE = 0.1  # The largest relative error of a coefficient that counts as found.


class Row(NamedTuple):
    """A term's coefficient on the right of `lead` = …, as typed and as found. An absent one is zero."""

    lead: str
    term: str
    typed: float
    found: float

    @property
    def has_map(self) -> bool:
        return "c(x, y)" in self.term


@dataclass(frozen=True, eq=False)
class Rediscovery:
    found: Identification
    rows: list[Row]  # Empty if no equation was found that can be set beside the typed one.
    among_rivals: bool  # The typed terms are those of one of several equations that fit.
    map: xr.DataArray | None = None  # From `identify` if it is `right`, and else from `fit`.
    map_error: float = np.nan  # Root mean square, relative, where it is measured.

    @property
    def coverage(self) -> float:
        """The share of the square on which the map is measured."""
        return 0.0 if self.map is None else float(self.map.notnull().mean())

    @property
    def same_terms(self) -> bool:
        return _same_terms(self.rows)

    @property
    def error(self) -> float:
        """That of the worst coefficient, as a share of its value."""
        return max((abs(row.found / row.typed - 1) for row in self.rows if row.typed), default=np.nan)

    @property
    def right(self) -> bool:
        return self.same_terms and self.error <= CLOSE


def rediscovered(sketch: Sketch, film: Film) -> Rediscovery:
    typed, name = sketch.terms, sketch.patches and film.names.map
    found = identify(film.u, terms=film.offered).without_data()
    rows = _rows(typed, found.model) if found.model else []
    among_rivals = not found.model and any(_same_terms(_rows(typed, model)) for model in found.models)
    # A found map takes up any number that stands before the typed one.
    factor = next((row.found / row.typed for row in rows if row.has_map and row.typed and row.found), 1)
    rows = [row._replace(found=row.found / factor) if row.has_map else row for row in rows]
    result = Rediscovery(found, rows, among_rivals)
    if not name:
        return result
    if found.model and result.right:
        back = factor * next(one for one in found.model.parameters.values() if isinstance(one, xr.DataArray))
    else:
        back = fit(film.u, sketch.equation).parameters[name]
    true = sketch.model.parameters[name].where(back.notnull())
    return replace(result, map=back, map_error=float(np.sqrt(((back - true) ** 2).sum() / (true**2).sum())))


def _rows(typed: dict[str, Terms], model: Model) -> list[Row]:
    found, rows = coefficients(model.law, model.parameters), []
    for name, terms in typed.items():
        lead = max(terms, key=lambda term: (term.axes.count("t"), len(term.axes)), default=None)
        if lead not in found.get(name, {}):
            return []
        both = [{term: -size / one[lead] for term, size in one.items()} for one in (terms, found[name])]
        timed = "t" in lead.axes  # A steady equation is written 0 = …, with its lead at 1.
        both = [
            {t: size if timed else -size for t, size in one.items() if t != lead or not timed} for one in both
        ]
        rows += [Row(str(lead) if timed else "0", text, *sizes) for text, sizes in gathered(*both)]
    return rows


def _same_terms(rows: list[Row]) -> bool:
    return bool(rows) and all(row.typed and row.found for row in rows)
