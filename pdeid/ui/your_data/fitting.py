"""The jobs that read and fit a visitor's equation. They touch no parameter, and use the workers."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from pdeid import fields
from pdeid.errors import InputError
from pdeid.inference.result import Identification
from pdeid.reports.ranking import with_u
from pdeid.threads import Progress
from pdeid.ui.crew import Crew
from pdeid.ui.jobs import Updates
from pdeid.ui.workers import Call
from pdeid.ui.your_data.chips import Chip
from pdeid.ui.your_data.pictures import in_parts
from pdeid.ui.your_data.vocabulary import Vocabulary

SECONDS = 20  # Of one core, that a server gives each fit, replay or forecast.


@dataclass(frozen=True, eq=False)
class Subject:
    """The data on the bench, and what the search found in them. A server's are worked on within a budget."""

    u: fields.Data
    found: Identification
    served: bool
    crew: Crew

    @cached_property
    def repeats(self) -> list:
        return fields.repeats_of(self.u)

    @property
    def axes(self) -> str:
        axes = fields.axes_of(self.repeats[0])
        return axes if self.repeats[0].sizes.get("t", 1) > 1 else axes.removeprefix("t")

    @property
    def names(self) -> list[str]:
        return list(map(str, self.repeats[0]))

    @property
    def equation(self) -> str:
        """The one that was found, if any."""
        return with_u(self.found.model) if self.found.model else ""

    @property
    def starter(self) -> str:
        """What the chips start from where nothing was found."""
        if self.found.models:
            return with_u(self.found.models[0])
        moving = [name for name, one in in_parts(self.repeats[0]).items() if set(self.axes) <= set(one.dims)]
        form = "{0}_t = c{1}*lap({0})" if "t" in self.axes else "lap({0}) = 0"
        if len(moving) == len(self.names) == 1:
            return form.format("u", "")
        return "; ".join(form.format(name, f"_{n}") for n, name in enumerate(moving, 1))

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.axes, self.names, self.served)

    def run(self, call: Call, progress: Progress) -> Any:
        return self.crew.run(call, SECONDS if self.served else math.inf, progress)


def draft(subject: Subject, text: str, progress: Progress) -> Updates:
    """Text that is being typed, as LaTeX; or what is wrong with it."""
    try:
        latex = subject.run(partial(subject.vocabulary.latex, text), progress)
    except InputError as error:
        return {"draft": {"text": text, "problem": str(error)}}
    return {"draft": {"text": text, "latex": latex}}


def refit(subject: Subject, text: str, progress: Progress) -> Updates:
    return {"model": subject.run(partial(subject.vocabulary.fit, subject.u, text), progress)}


def switches(subject: Subject, text: str, progress: Progress) -> Updates:
    """The chips of an equation. With none, all are off, and each leads to the starter with its term."""

    def unlit(chip: Chip) -> Chip:
        return Chip(
            chip.label,
            chip.words,
            False,
            chip.usual or chip.on,
            subject.starter if chip.on else chip.leads_to,
        )

    each: dict[str, list[Chip]] = {}
    with suppress(InputError):  # The fit says what is wrong.
        each = subject.run(partial(subject.vocabulary.chips, text or subject.starter), progress)
    return {"chips": each if text else {name: list(map(unlit, own)) for name, own in each.items()}}
