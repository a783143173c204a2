"""The equations that fit, best first: the search's, then those that the user tried."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pdeid.inference.model import Model
from pdeid.inference.result import Identification


@dataclass(frozen=True)
class Trial:
    """What is kept of a fit, to compare it with others."""

    equation: str
    misfit: float
    holds: bool
    numbers: int
    functions: int
    searched: bool = False

    @classmethod
    def of(cls, model: Model, searched: bool = False) -> Self:
        text, law = with_u(model) if searched else model.equation, model.law
        counts = len(law.parameters), len(law.unknowns)
        return cls(text, float(model.misfit or 0), bool(model.holds), *counts, searched)

    @property
    def standing(self) -> str:
        return "does not hold" if not self.holds else "found" if self.searched else "holds"


def ranked(found: Identification, tried: Sequence[Trial] = ()) -> list[Trial]:
    """Of those tried, any that holds comes before any that does not, and the shorter before the longer."""
    searched = {trial.equation: trial for trial in (Trial.of(model, True) for model in found.models)}
    own = sorted(
        (one for one in tried if one.equation not in searched),
        key=lambda one: (not one.holds, one.holds * one.functions, one.holds * one.numbers, one.misfit),
    )
    return [*searched.values(), *own]


def with_u(model: Model, text: str = "") -> str:
    """The model's equation, or this text, with u for a lone field that has a long name."""
    (name, *others), text = (*model.law.fields, *model.law.inputs), text or model.equation
    return text if others or len(name) < 3 else re.sub(rf"\b{name}(?=(_[txyz]+)?\b)", "u", text)
