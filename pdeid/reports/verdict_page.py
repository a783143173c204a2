"""The one-file HTML report of one or more verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import xarray as xr

from pdeid.errors import InputError
from pdeid.inference.result import Identification
from pdeid.plots.verdict import data_plots, replay_plots, trace_plot
from pdeid.reports import verdict
from pdeid.reports.page import heading, page, tag

MOST_POINTS = 160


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
    name: str, u: xr.DataArray, found: Identification, code: str, replay: xr.Dataset | None = None
) -> Entry:
    size = f"{u.sizes['x']} × {u.sizes['y']} points" + (f", {u.sizes['t']} frames" if "t" in u.dims else "")
    parts: list[Any] = [tag("p", f"Field {u.name}, {size}", kind="soft"), tag("h3", found.headline)]
    parts += [tag("p", verdict.formula(found.text), kind="figure")] if found.text else []
    parts += [tag("p", verdict.formula(found.reason)), verdict.figures_table(found)]
    parts += [tag("h3", "Evidence for each term"), verdict.evidence_list(found)]
    parts += _pictures(u, found, replay)
    parts += [tag("h3", "Assumptions"), verdict.assumptions_list(found)] if found.assumptions else []
    return Entry(name, [*parts, tag("h3", "In Python"), tag("pre", code)])


def refusal(name: str, message: str) -> Entry:
    return Entry(name, [tag("h3", "Not read"), message])


def report(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return page(f"pdeid: {entries[0].name}", entries[0].parts)
    return page(f"pdeid: {len(entries)} files", [p for e in entries for p in (heading(e.name), *e.parts)])


def _pictures(u: xr.DataArray, found: Identification, replay: xr.Dataset | None) -> list[Any]:
    notes = []
    if replay is None and found.equation is not None:
        try:
            replay = found.replay()
        except InputError as error:
            notes = [f"There is no replay. {error}"]
    if replay is None:
        frames = {"t": sorted({0, u.sizes["t"] // 2, u.sizes["t"] - 1})} if "t" in u.dims else {}
        thinned = {dim: slice(None, None, -(-u.sizes[dim] // MOST_POINTS)) for dim in "xy"}
        return [tag("h3", "Data"), *notes, data_plots(u.isel(frames | thinned).astype(float).compute())]
    return [
        tag("h3", "Replay"),
        f"The equation, simulated from the data's own start and edges, differs from the data by "
        f"{float(replay['error']):.1%} of their standard deviation.",
        *replay_plots(replay),
        *([trace_plot(replay)] if replay.sizes.get("t", 1) > 1 else []),
    ]
