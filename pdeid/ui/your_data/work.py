"""The Your data tab's jobs. They run in a thread, and touch no parameter."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pdeid.errors import InputError
from pdeid.inference.identifying import identify
from pdeid.readers import Opened, Question
from pdeid.threads import Progress, part_of
from pdeid.ui.jobs import Updates
from pdeid.ui.player import MAX_POINTS, movie
from pdeid.ui.your_data.source import Source

PREVIEW_FRAMES = 40


@dataclass(frozen=True)
class Preview:
    """The whole file, uncropped, on axes that count pixels and frames."""

    key: object
    name: str
    sizes: dict[str, int]
    movie: dict[str, Any]


def check(source: Source, _: Progress) -> Updates:
    """A new file takes the screen only if it can be read, or needs no more than an answer."""
    with suppress(Question):
        source.open().check()
    return {"accepted": source}


def examine(
    source: Source,
    reference: Source | None,
    options: dict[str, Any],
    shown: Preview | None,
    progress: Progress,
) -> Iterator[Updates]:
    """The preview, then the verdict, then the replay."""
    try:
        opened = source.open(**options, reference=reference.find().paths if reference else None)
    except Question as question:
        yield {"variables": list(question.variables)} if question.variables else {}
        raise
    if opened.orders:
        yield {
            "orders": {order: _glance(opened, order) for order in opened.orders},
            "preview": None,
            "u": None,
            "found": None,
            "replay": None,
            "movies": [],
        }
        return
    if shown is None or shown.key != opened.key:
        preview = Preview(opened.key, opened.name, opened.sizes, _glance(opened))
        yield {"preview": preview, "orders": {}, "u": None, "found": None, "replay": None, "movies": []}

    if source.upload:
        source.upload.claim(opened.memory)
    u = opened.field()
    found = identify(u, progress=part_of(progress, 0, 2))
    yield {"u": u, "found": found, "replay": None, "movies": [], "no_replay": ""}
    progress(0.5)
    try:
        replay = found.replay()
    except InputError as error:
        why = str(error) if found.equation else "A replay needs an identified equation."
        yield {"no_replay": why, "movies": [movie(u, "Data, as examined")]}
        return
    data = movie(replay["data"], "Data")
    fit, difference = (
        movie(replay["replay"], "Replay", data["limits"]),
        movie(replay["difference"], "Difference", diverging=True),
    )
    yield {"replay": replay, "movies": [data, fit, difference]}


def _glance(opened: Opened, order: str | None = None) -> dict[str, Any]:
    return movie(opened.glance(PREVIEW_FRAMES, MAX_POINTS, order), "")
