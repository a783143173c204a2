"""The jobs that read and fit a visitor's equation. They run in a thread, and touch no parameter."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from pdeid import fields
from pdeid.equations.latex import latex_of
from pdeid.equations.law import Law
from pdeid.equations.parser import parse
from pdeid.equations.terms import terms_of
from pdeid.errors import InputError
from pdeid.inference.fitting import fit
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.reports.ranking import with_u
from pdeid.threads import Progress
from pdeid.ui.jobs import Updates
from pdeid.ui.your_data.budget import within
from pdeid.ui.your_data.chips import Chip, chips
from pdeid.ui.your_data.pictures import in_parts

# On a server. Each term and each function costs memory, which no clock would catch.
MOST_TERMS, MOST_FUNCTIONS = 48, 4


@dataclass(frozen=True, eq=False)
class Subject:
    """The data on the bench, and what the search found in them. A server's are worked on within a budget."""

    u: fields.Data
    found: Identification
    served: bool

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

    def law(self, text: str) -> Law:
        """As `fit` reads it: a lone field may have any name."""
        law = parse(text, self.axes, self.names)
        law = law if set(law.fields) <= set(self.names) or len(self.names) > 1 else parse(text, self.axes)
        terms = sum(len(terms_of(one)) for one in law.residuals.values())
        if self.served and (terms > MOST_TERMS or len(law.unknowns) > MOST_FUNCTIONS):
            raise InputError(
                f"A server fits up to {MOST_TERMS} terms, once multiplied out, and {MOST_FUNCTIONS} unknown "
                f"functions. This has {terms} and {len(law.unknowns)}: shorten it, or use Copy as Python."
            )
        return law


def draft(subject: Subject, text: str, progress: Progress) -> Updates:
    """Text that is being typed, as LaTeX; or what is wrong with it."""
    try:
        latex = within(subject.served, progress, lambda: latex_of(subject.law(text).text))
    except InputError as error:
        return {"draft": {"text": text, "problem": str(error)}}
    return {"draft": {"text": text, "latex": latex}}


def refit(subject: Subject, text: str, progress: Progress) -> Updates:
    def fitted() -> Model:
        subject.law(text)
        return fit(subject.u, text, lambda _: progress(0))

    return {"model": within(subject.served, progress, fitted)}


def switches(subject: Subject, text: str, progress: Progress) -> Updates:
    """The chips of an equation. With none, all are off, and each leads to the starter with its term."""

    def made() -> dict[str, list[Chip]]:
        each = chips(subject.law(text or subject.starter), subject.axes, subject.names)
        return each if text else {name: list(map(unlit, own)) for name, own in each.items()}

    def unlit(chip: Chip) -> Chip:
        return Chip(
            chip.label,
            chip.words,
            False,
            chip.usual or chip.on,
            subject.starter if chip.on else chip.leads_to,
        )

    found: dict[str, list[Chip]] = {}
    with suppress(InputError):  # The fit says what is wrong.
        found = within(subject.served, progress, made)
    return {"chips": found}
