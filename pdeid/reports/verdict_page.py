"""The one-file HTML report of one or more verdicts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import xarray as xr

from pdeid import fields
from pdeid.errors import InputError
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.plots.functions import function_panels
from pdeid.plots.panels import in_threes, model_panels
from pdeid.plots.verdict import drawn
from pdeid.reports import verdict
from pdeid.reports.page import Html, heading, html, page, table, tag


class Code(str):
    """Python that goes into a script as it stands."""

    def __repr__(self) -> str:
        return self


def script(path: str | Sequence[str], options: Mapping[str, Any], replay: bool, module: str = "pdeid") -> str:
    """The lines of Python that give a verdict again. `repr` keeps every name a string."""
    arguments = [repr(path), *(f"{name}={value!r}" for name, value in options.items() if value is not None)]
    call = f"u = pdeid.load({', '.join(arguments)})"
    if len(call) > 88:
        call = "u = pdeid.load(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
    lines = [f"import {module}", "", call, "found = pdeid.identify(u)", "print(found)"]
    return "\n".join([*lines, *(["replay = found.replay()"] if replay else [])]) + "\n"


@dataclass(frozen=True)
class Entry:
    """What the report shows of one file. It holds little, so that many fit in memory."""

    name: str
    parts: list[Any]


def entry(
    name: str, u: fields.Data, found: Identification, code: str, replay: xr.Dataset | None = None
) -> Entry:
    """A verdict, led by its model if it has one. `replay` spares working that out again."""
    parts: list[Any] = [
        _size(u),
        tag("h3", found.headline),
        *(_equations(found.model) if found.model else []),
    ]
    parts += [tag("p", verdict.formula(found.reason)), verdict.figures_table(found)]
    if found.evidence or not found.model:
        parts += [tag("h3", "Evidence for each term"), verdict.evidence_list(found)]
    parts += _pictures(u, found.model, replay)
    return Entry(name, [*parts, *_closing(found.assumptions, code)])


def model_entry(name: str, u: fields.Data, model: Model, code: str) -> Entry:
    """A model that was fitted to `u`, and the `code` that fits it again."""
    parts = [_size(u), *([tag("h3", model.name)] if model.name else []), *_equations(model)]
    parts += [tag("p", verdict.formula(model.shown.verdict)), _figures(model)]
    return Entry(name, [*parts, *_pictures(u, model, None), *_closing(model.assumptions, code)])


def refusal(name: str, message: str) -> Entry:
    return Entry(name, [tag("h3", "Not read"), message])


def report(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return page(f"pdeid: {entries[0].name}", entries[0].parts)
    return page(f"pdeid: {len(entries)} files", [p for e in entries for p in (heading(e.name), *e.parts)])


def _size(data: fields.Data) -> Html:
    u, *others = fields.repeats_of(data)
    points = " × ".join(str(u.sizes[axis]) for axis in fields.axes_of(u).removeprefix("t"))
    words = [f"Field{'s' * (len(u) > 1)} {', '.join(map(str, u))}", f"{points} points"]
    words += [f"{u.sizes['t']} frames"] if "t" in u.dims else []
    return tag(
        "p", ", ".join(words + [f"the first of {len(others) + 1} repeats"] * bool(others)), kind="soft"
    )


def _equations(model: Model) -> list[Html]:
    def typeset(text: str) -> Html:
        raised = re.sub(r"\*\*([\d.]+)", r"<sup>\1</sup>", html(text)).replace("**", "^")
        lowered = re.sub(r"_([txyz]+)\b", r"<sub>\1</sub>", re.sub(r"\blap\(", "∇²(", raised))
        return Html(lowered.replace("*", "·").replace("-", "−"))

    return [tag("p", typeset(one), kind="figure") for one in model.shown.equations]


def _figures(model: Model) -> Html:
    return table(
        (tag("b", name), value, tag("span", note, kind="soft")) for name, value, note in model.shown.rows
    )


def _closing(assumptions: Sequence[str], code: str) -> list[Html]:
    listed = [tag("h3", "Assumptions"), tag("ul", *(tag("li", one) for one in assumptions))]
    return [*listed * bool(assumptions), tag("h3", "In Python"), tag("pre", code)]


def _pictures(u: fields.Data, model: Model | None, replay: xr.Dataset | None) -> list[Any]:
    notes: list[Any] = [tag("h3", "Data")]
    try:
        replay = model.replay() if replay is None and model else replay
    except InputError as error:
        notes.append(tag("p", f"There is no replay. {error}"))
    if replay is not None:
        error_text = f"differs from the data by {float(replay['error']):.1%} of their standard deviation."
        notes = [
            tag("h3", "Replay"),
            tag("p", f"The equation, simulated from the data's own start and edges, {error_text}"),
        ]
    residual = model.residual if model and model.residuals else None
    if model and (functions := function_panels(model.parameters, model.intervals, model.law)):
        notes = [
            tag("h3", "Maps and curves"),
            *(list(map(drawn, row)) for row in in_threes(functions)),
            *notes,
        ]
    return [
        *notes,
        *(list(map(drawn, row)) for row in model_panels(fields.repeats_of(u)[0], replay, residual)),
    ]
