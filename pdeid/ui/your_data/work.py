"""The Your data tab's jobs. They run in a thread, and touch no parameter."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.inference.identifying import identify
from pdeid.readers import Opened, Question
from pdeid.threads import Progress, part_of
from pdeid.ui.jobs import Updates
from pdeid.ui.player import MAX_POINTS, movie
from pdeid.ui.your_data.desk import CALIBRATION, Desk

PREVIEW_FRAMES = 40
NO_VERDICT: dict[str, Any] = {"u": None, "found": None, "replay": None, "movies": [], "no_replay": ""}
ONLY_PLANES = "This tab shows one real field over x and y. For other data use pdeid identify or pdeid.load."


@dataclass(frozen=True)
class Preview:
    """The whole file, uncropped, on axes that count pixels and frames."""

    key: object
    name: str
    sizes: dict[str, int]
    movie: dict[str, Any]


def check(desk: Desk, progress: Progress) -> Iterator[Updates]:
    """A new file takes the screen once it has a verdict, or a question for the user that leads to one."""
    sound = False
    try:
        with suppress(Question):
            desk.open().check()
        for updates in examine(desk, None, progress):
            sound = True
            if any(updates.get(name) for name in ("found", "variables", "orders", "clash")):
                break
    except InputError as error:
        yield {"refused": desk.source if sound or isinstance(error, Question) else None}
        raise
    yield {"accepted": desk.source}


def examine(desk: Desk, shown: Preview | None, progress: Progress) -> Iterator[Updates]:
    """The preview, then the verdict, then the replay."""
    try:
        opened = desk.open()
    except Question as question:
        yield {"variables": list(question.variables)} if question.variables else {}
        raise
    if opened.orders:
        orders = [order for order in opened.orders if _is_plane(order.split(","))]
        if not orders:
            raise InputError(f"{opened.name}: {ONLY_PLANES}")
        yield NO_VERDICT | {"orders": {order: _glance(opened, order) for order in orders}, "preview": None}
        return
    if shown is None or shown.key != opened.key:
        preview = Preview(opened.key, opened.name, opened.sizes, _glance(opened))
        yield NO_VERDICT | {"preview": preview, "orders": {}}

    source = desk.source
    assert source
    if not (source.verdict and source.verdict[0] == desk):
        if source.upload:
            source.upload.claim(opened.memory)
        u = _shown(opened.field(), opened)
        if clash := desk.inherited and _clash(desk, u):
            yield NO_VERDICT | {"clash": clash}
            raise Question(f"{opened.name} itself gives {clash[0]}, but the settings give {clash[1]}.")
        source.verdict = desk, u, identify(u, progress=part_of(progress, 0, 2))
    _, u, found = source.verdict
    yield NO_VERDICT | {"u": u, "found": found}
    progress(0.5)
    try:
        replay = found.replay()
    except InputError as error:
        why = str(error) if found.model else "A replay needs an identified equation."
        yield {"no_replay": why, "movies": [movie(u, "Data, as examined")]}
        return
    data = movie(replay["data"], "Data")
    fit, difference = (
        movie(replay["replay"], "Replay", data["limits"]),
        movie(replay["difference"], "Difference", diverging=True),
    )
    yield {"replay": replay, "movies": [data, fit, difference]}


def _clash(desk: Desk, u: xr.DataArray) -> tuple[str, str] | None:
    """The spacings that the file states and the settings replace, as the file's and as the settings'."""
    try:
        own = desk.without(CALIBRATION).open().field()
    except InputError:  # Its own are of no use.
        return None
    stated = [dim for dim in "txy" if dim in u.dims and own[dim].attrs.get("units") not in ("frame", "px")]
    differing = [dim for dim in stated if _spacing(own[dim]) != _spacing(u[dim])]
    theirs, ours = (", ".join(_spacing(field[dim]) for dim in differing) for field in (own, u))
    return (theirs, ours) if differing else None


def _spacing(axis: xr.DataArray) -> str:
    step = np.ptp(axis.values) / max(axis.size - 1, 1)
    return f"d{axis.name} = {step:.4g} {axis.attrs.get('units', '')}".strip()


def _glance(opened: Opened, order: str | None = None) -> dict[str, Any]:
    return movie(_shown(opened.glance(PREVIEW_FRAMES, MAX_POINTS, order), opened))


def _shown(data: Any, opened: Opened) -> xr.DataArray:
    if not isinstance(data, xr.DataArray) or np.iscomplexobj(data) or not _is_plane(data.dims):
        raise InputError(f"{opened.name}: {ONLY_PLANES}")
    return data


def _is_plane(dims: Any) -> bool:
    return set(dims) - {"t"} == {"x", "y"}
