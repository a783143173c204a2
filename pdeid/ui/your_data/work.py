"""The jobs that read a file and search it for an equation. They touch no parameter."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.cache import shared
from pdeid.errors import InputError
from pdeid.examples import EXAMPLES
from pdeid.inference.identifying import identify
from pdeid.inference.result import Identification
from pdeid.readers import Opened, Question
from pdeid.threads import Progress
from pdeid.ui.crew import Crew
from pdeid.ui.jobs import Updates
from pdeid.ui.player import KYMOGRAPH_POINTS, MAX_POINTS
from pdeid.ui.workers import report
from pdeid.ui.your_data.desk import CALIBRATION, Desk
from pdeid.ui.your_data.pictures import previews

PREVIEW_FRAMES = 40
PREVIEW_POINTS = {1: KYMOGRAPH_POINTS, 2: MAX_POINTS, 3: 48}  # Along a side, by the number of axes.
NO_VERDICT: dict[str, Any] = {"u": None, "found": None}
Search = Callable[[fields.Data, Progress], Identification]


@dataclass(frozen=True)
class Preview:
    """The whole file, uncropped, on axes that count pixels and frames."""

    key: object
    name: str
    sizes: dict[str, int]
    movies: list[dict[str, Any]]


def search_with(crew: Crew | None) -> Search:
    """A server's search takes a worker, but no budget: the limits on files bound its cost."""
    if crew is None:
        return identify
    return lambda u, progress: crew.run(partial(identify, u, report), math.inf, progress)


def check(search: Search, desk: Desk, progress: Progress) -> Iterator[Updates]:
    """A new file takes the screen once it has a verdict, or a question for the user that leads to one."""
    sound = False
    try:
        with suppress(Question):
            for opened in desk.open():
                opened.check()
        for updates in examine(search, desk, None, progress):
            sound = True
            if any(updates.get(name) for name in ("found", "variables", "orders", "clash")):
                break
    except InputError as error:
        yield {"refused": desk.source if sound or isinstance(error, Question) else None}
        raise
    yield {"accepted": desk.source}


def examine(search: Search, desk: Desk, shown: Preview | None, progress: Progress) -> Iterator[Updates]:
    """The preview, then the verdict."""
    try:
        first, *_ = each = desk.open()
    except Question as question:
        yield {"variables": list(question.variables)} if question.variables else {}
        raise
    if first.orders:
        orders = {order: _glances(first, order)[0] for order in first.orders}
        yield NO_VERDICT | {"orders": orders, "preview": None}
        return
    if shown is None or shown.key != first.key:
        preview = Preview(first.key, first.name, first.sizes, _glances(first))
        yield NO_VERDICT | {"preview": preview, "orders": {}}

    source = desk.source
    assert source
    if not (source.verdict and source.verdict[0] == desk):
        for one in desk.sources:
            if one.upload:
                one.upload.claim(one.memory)
        repeats = [opened.field() for opened in each]
        if clash := desk.inherited and _clash(desk, repeats[0]):
            yield NO_VERDICT | {"clash": clash}
            raise Question(f"{first.name} itself gives {clash[0]}, but the settings give {clash[1]}.")
        u = repeats if len(repeats) > 1 else repeats[0]
        searched = partial(search, u, progress)
        source.verdict = desk, u, _found_in_example(desk.example, searched) if desk.example else searched()
    _, u, found = source.verdict
    yield {"u": u, "found": found}


@shared(most=len(EXAMPLES), key=lambda name, _: name)
def _found_in_example(name: str, search: Callable[[], Identification]) -> Identification:
    return search()


def _clash(desk: Desk, u: xr.DataArray | xr.Dataset) -> tuple[str, str] | None:
    """The spacings that the file states and the settings replace, as the file's and as the settings'."""
    try:
        own = desk.without(CALIBRATION).open()[0].field()
    except InputError:  # Its own are of no use.
        return None
    stated = [
        dim for dim in fields.AXES if dim in u.dims and own[dim].attrs.get("units") not in ("frame", "px")
    ]
    differing = [dim for dim in stated if _spacing(own[dim]) != _spacing(u[dim])]
    theirs, ours = (", ".join(_spacing(field[dim]) for dim in differing) for field in (own, u))
    return (theirs, ours) if differing else None


def _spacing(axis: xr.DataArray) -> str:
    step = np.ptp(axis.values) / max(axis.size - 1, 1)
    return f"d{axis.name} = {step:.4g} {axis.attrs.get('units', '')}".strip()


def _glances(opened: Opened, order: str | None = None) -> list[dict[str, Any]]:
    axes = set(order.split(",") if order else opened.sizes) & set("xyz")
    names = [""] if order else opened.names
    each = {name: opened.glance(PREVIEW_FRAMES, PREVIEW_POINTS[len(axes)], order, name) for name in names}
    return previews(xr.Dataset({name or "u": one for name, one in each.items()}))
