"""The one-file HTML report of one or more verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pdeid import fields
from pdeid.errors import InputError
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.plots.panels import Panel, forecast_panels, in_threes, model_panels
from pdeid.plots.verdict import drawn
from pdeid.reports import verdict
from pdeid.reports.findings import Findings
from pdeid.reports.page import Html, heading, page, table, tag
from pdeid.reports.ranking import Trial, ranked


@dataclass(frozen=True)
class Entry:
    """What the report shows of one file. It holds little, so that many fit in memory."""

    name: str
    parts: list[Any]


def entry(name: str, u: fields.Data, found: Identification, code: str) -> Entry:
    """What `identify` found in `u`, and the `code` that finds it again."""
    return entry_of(_replayed(Findings(name, u, code, found, found.model, ranked(found))))


def model_entry(name: str, u: fields.Data, model: Model, code: str) -> Entry:
    """A model that was fitted to `u`, and the `code` that fits it again."""
    return entry_of(_replayed(Findings(name, u, code, None, model)))


def entry_of(findings: Findings) -> Entry:
    found, model = findings.found, findings.model
    parts: list[Any] = [_size(findings.u), tag("h3", verdict.headline(found, model))]
    parts += [tag("p", verdict.typeset(one), kind="figure") for one in model.shown.equations] if model else []
    parts += [verdict.figures_table(found, model), tag("p", verdict.reason(found, model))]
    if found and not findings.searched:
        parts += [
            tag("h3", "The search"),
            tag("p", verdict.headline(found, found.model), ". ", verdict.formula(found.reason)),
        ]
    if len(findings.ranking) > findings.searched * bool(model):
        parts += [tag("h3", "Equations, best first"), _ranking(findings.ranking)]
    if found and findings.searched and (found.evidence or not model):
        parts += [tag("h3", "Evidence for each term"), verdict.evidence_list(found)]
    parts += _pictures(findings)
    if assumptions := verdict.assumptions(found, model):
        parts += [tag("h3", "Assumptions"), tag("ul", *(tag("li", one) for one in assumptions))]
    parts += [tag("h3", "Method"), findings.method] if model else []
    return Entry(findings.name, [*parts, tag("h3", "In Python"), tag("pre", findings.code)])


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


def _replayed(findings: Findings) -> Findings:
    try:
        return replace(findings, replay=findings.model.replay()) if findings.model else findings
    except InputError as error:
        return replace(findings, lacking=[f"There is no replay. {error}"])


def _ranking(trials: Sequence[Trial]) -> Html:
    rows = ((verdict.typeset(one.equation), one.standing, f"{one.misfit:.2%}") for one in trials)
    return table(rows, ("equation", "", "misfit beyond the noise"))


def _pictures(findings: Findings) -> list[Any]:
    def section(title: str, note: str, rows: list[list[Panel]]) -> list[Any]:
        return (
            [tag("h3", title), *filter(None, [note]), *(list(map(drawn, row)) for row in rows)]
            if rows
            else []
        )

    replay, forecast = findings.replay, findings.forecast
    parts = section("Maps and curves", "", in_threes(findings.functions))
    rows = model_panels(findings.data, replay, findings.residual)
    if replay is None:
        parts += section("Data", "", rows)
    else:
        which = f"repeat {findings.repeat + 1}" if len(fields.repeats_of(findings.u)) > 1 else "the data"
        note = (
            f"The equation, simulated from the data's own start and edges, differs from {which} by "
            f"{float(replay['error']):.1%} of their standard deviation."
        )
        parts += section("Replay", note, rows)
    if forecast is not None:
        parts += section("Forecast", " ".join(fields.assumptions(forecast)), forecast_panels(forecast))
    return [*parts, *findings.lacking]
