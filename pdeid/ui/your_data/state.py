"""The Your data tab's file, the options that it is read with, and what was found in it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import param

from pdeid.errors import InputError
from pdeid.examples import EXAMPLES
from pdeid.ui.your_data import work
from pdeid.ui.your_data.bench import BenchState
from pdeid.ui.your_data.desk import BLANK, CALIBRATION, KEPT, ON_THE_BENCH, OWN, Desk
from pdeid.ui.your_data.script import loading
from pdeid.ui.your_data.source import Source
from pdeid.ui.your_data.uploads import Upload

FIRST = next(iter(EXAMPLES))
NO_RESULTS: dict[str, Any] = work.NO_VERDICT | {"preview": None, "variables": [], "orders": {}, "clash": None}
LONGEST_TEXT, LONGEST_TIMES = 200, 100_000


def _text(label: str, longest: int = LONGEST_TEXT) -> param.String:
    return param.String("", regex=rf"(?s)^.{{0,{longest}}}$", label=label)


def _spacing(label: str) -> param.Number:
    return param.Number(None, bounds=(0, None), inclusive_bounds=(False, True), label=label)


class YourDataState(BenchState):
    """`use(path)` puts a file on the screen from a notebook. `u`, `found`, `model` and `replay` result."""

    settings = ("example", *KEPT, "view", "edges", "repeat", "depth")

    example: Any = param.Selector(
        objects={example.title: name for name, example in EXAMPLES.items()} | {"Your own file": OWN},
        label="Or pick an example",
        doc="Choosing one also sets the options to those that it was left with.",
    )
    var = _text("Variable")
    dims = _text("Axes in the file")
    dt = _spacing("dt")
    dx = _spacing("dx")
    dy = _spacing("dy")
    dz = _spacing("dz")
    times = _text("Uneven times", LONGEST_TIMES)
    time_unit = _text("Time unit")
    length_unit = _text("Length unit")
    frames = _text("Frames")
    region = _text("Region")
    dark = param.Number(None, label="Offset")
    level = _text("Level")
    gamma = _text("Gamma")

    source = param.Parameter(doc="The files on the screen.")
    reference = param.Parameter(doc="The image of the illumination, if there is one.")
    repeats = param.Parameter((), doc="Further files, pooled with those.")
    accepted = param.Parameter(doc="The last of the user's own files to take the screen.")
    refused = param.Parameter(doc="A new file that opens but got no verdict. Other options may give it one.")
    earlier = param.Parameter(doc="The desk of the user's last file, until the new one has a verdict.")
    clash = param.Parameter(doc="The file's own spacings and the settings', while the user has to choose.")
    variables = param.List(doc="What `var` may be, where the file holds several fields.")
    orders = param.Dict(
        {}, doc="While the axes are not settled, a movie for each `dims` that could be right."
    )
    preview = param.Parameter()

    def __init__(self, **params: Any) -> None:
        first = Desk.of(params.get("example", FIRST))
        super().__init__(**first.settings | params, source=first.source, reference=first.reference)
        self.check_job = self.new_job()
        self._search = work.search_with(self._crew if self._served else None)
        self._example, self._inherited = self.example, False
        self._left: dict[str, Desk] = {}  # By example.
        self._before = self.desk.settings  # As the last upload began.
        self._offered: Source | None = None
        self._incoming: Upload | None = None
        self._held: set[Source] = set()
        self.param.watch(self._switch, ["example", *KEPT], onlychanged=False)
        self.param.watch(lambda event: self._adopt(event.new), "accepted")
        self.param.watch(lambda _: self._release(offered=None), "refused", onlychanged=False)
        self.param.watch(self._forget_earlier, "found")

    @property
    def desk(self) -> Desk:
        settings = {name: getattr(self, name) for name in KEPT}
        return Desk(self.source, self.reference, settings, self._inherited, self.repeats)

    def use(self, path: str | Path) -> None:
        self._before = self.desk.settings
        self._offer(Source.of_path(path))

    def pool(self, *paths: str | Path) -> None:
        """Take these as further repeats of the file on the screen. With none, that file stands alone."""
        if paths:
            self.check_job.wait()  # The file that was just given to `use` is the one that is meant.
            if self.check_job.message:
                raise InputError(self.check_job.message)
        self._set_repeats((*self.repeats, *map(Source.of_path, paths)) if paths else ())

    def begin_upload(self, announced: Any) -> Upload:
        if self._incoming:
            self._incoming.discard()
        self._before = self.desk.settings
        self._incoming = Upload(announced)
        return self._incoming

    def end_upload(self, upload: Upload, role: str = "data") -> None:
        """The upload is new `data`, their `reference` image, or further `repeats` of them."""
        self._incoming, source = None, Source.of_upload(upload)
        if role == "repeats":
            self._set_repeats((*self.repeats, source))
        else:
            (self.set_reference if role == "reference" else self._offer)(source)

    def set_reference(self, reference: Source | None) -> None:
        self.reference = reference
        self.refresh()
        self._release(self._offered)

    def open_anyway(self) -> None:
        if self.refused:
            self._adopt(self.refused)

    def go_back(self) -> None:
        """To the user's earlier file."""
        if desk := self.earlier:
            self.earlier = None
            self._show(OWN, desk)

    def calibrate(self, by_file: bool) -> None:
        """Settle a `clash`."""
        self._inherited = False
        self.param.update({name: BLANK[name] for name in CALIBRATION if by_file}, clash=None)
        self.refresh()

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | Desk.of(self.example).settings

    def refresh(self) -> None:
        if self.source is None:
            self.job.cancel("Drop a file. A link holds the settings, but never the file.")
        else:
            desk = self.desk.without(ON_THE_BENCH)
            self.job.start(partial(work.examine, self._search, desk, self.preview), key=desk)
        self.refit()

    def python(self, view: str = "") -> str:
        if self.source is None:
            return "# Drop a file first."
        try:
            options = self.desk.options | {"reference": self.reference and self.reference.spelled()}
            load = loading([path for source in self.desk.sources for path in source.paths()], options)
        except InputError as error:
            return f"# {error!r}"
        lines = self.model_lines(view or self.chosen_view)
        imports = ["import numpy as np"] * lines[-1].startswith("forecast")
        imports += ["import pdeid.examples" if self.example in EXAMPLES else "import pdeid"]
        return "\n".join([*imports, "", load, *lines, ""])

    def close(self) -> None:
        super().close()
        for held in (self._incoming, *self._held):
            if held:
                held.discard()

    def _set_repeats(self, repeats: tuple[Source, ...]) -> None:
        self.repeats = repeats
        self.refresh()
        self._release(self._offered)

    def _offer(self, source: Source) -> None:
        self.refused = None
        self._release(source)
        self.check_job.start(partial(work.check, self._search, self._desk_for(source).without(ON_THE_BENCH)))

    def _adopt(self, source: Source) -> None:
        """Put a new file of the user's own on the screen."""
        desk = self._desk_for(source)
        self._left[self._example] = replace(self.desk, settings=self._before)
        last = self._left.pop(OWN, None)
        self.check_job.cancel()
        self.earlier = self.earlier or (last if last and last.source else None)
        self._show(OWN, desk)
        self.refused = None

    def _desk_for(self, source: Source) -> Desk:
        """A new file gets what was typed since its upload began, and what was set while there was none."""
        own = self.desk if self._example == OWN else self._left.get(OWN)
        waiting = own if own and own.source is None else Desk.of(OWN)
        typed = {name: value for name, value in self.desk.settings.items() if value != self._before[name]}
        settings = waiting.settings | typed
        return Desk(source, waiting.reference, settings, any(settings[name] for name in CALIBRATION))

    def _switch(self, *events: param.parameterized.Event) -> None:
        given = {event.name: event.new for event in events}
        if self.example != self._example:
            replaced = {event.name: event.old for event in events if event.name in KEPT}
            self._left[self._example] = replace(self.desk, settings=self.desk.settings | replaced)
            desk = self._left.pop(self.example, None) or Desk.of(self.example)
            self.check_job.cancel()
            self._offered = None
            self._show(self.example, replace(desk, settings=desk.settings | given))
        elif "example" not in given and any(event.old != event.new for event in events):
            self.clash = None
            if self.check_job.message:
                self.check_job.cancel()

    def _show(self, example: str, desk: Desk) -> None:
        self._example, self._inherited, self._before = example, desk.inherited, desk.settings
        files = {
            "example": example,
            "source": desk.source,
            "reference": desk.reference,
            "repeats": desk.repeats,
        }
        self.param.update(NO_RESULTS | desk.settings | files)
        self.job.cancel()
        self.refresh()
        self._release(self._offered)

    def _forget_earlier(self, event: param.parameterized.Event) -> None:
        if event.new is not None and self._example == OWN:
            self.earlier, self._inherited = None, False
            self._release(self._offered)

    def _release(self, offered: Source | None) -> None:
        """Keep this new file, and delete the uploads that nothing leads back to."""
        self._offered = offered
        desks = filter(None, (self.desk, self.earlier, *self._left.values()))
        files = (offered, self.refused, *(each for desk in desks for each in (*desk.sources, desk.reference)))
        needed = set(filter(None, files))
        for source in self._held - needed:
            source.discard()
        self._held = needed
