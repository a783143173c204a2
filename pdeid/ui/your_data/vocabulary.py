"""What a worker does with a visitor's equation."""

from dataclasses import dataclass

from pdeid import fields
from pdeid.equations.latex import latex_of
from pdeid.equations.law import Law
from pdeid.equations.parser import parse
from pdeid.equations.terms import terms_of
from pdeid.errors import InputError
from pdeid.inference.fitting import fit
from pdeid.inference.model import Model
from pdeid.ui.workers import report
from pdeid.ui.your_data.chips import Chip, chips

# On a server. An equation past these would only use up the budget, so it is refused at once.
MOST_TERMS, MOST_FUNCTIONS = 48, 4


@dataclass(frozen=True)
class Vocabulary:
    """What an equation for some data may name, and whether a server limits its length."""

    axes: str
    names: list[str]
    served: bool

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

    def latex(self, text: str) -> str:
        return latex_of(self.law(text).text)

    def chips(self, text: str) -> dict[str, list[Chip]]:
        return chips(self.law(text), self.axes, self.names)

    def fit(self, u: fields.Data, text: str) -> Model:
        self.law(text)
        return fit(u, text, report)
