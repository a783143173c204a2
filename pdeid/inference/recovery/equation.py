"""An equation that can describe a recovery, however it is written: u_t = c∇²u − k·u + s."""

from typing import NamedTuple

import numpy as np

from pdeid.equations.expression import Call, Expression, field
from pdeid.equations.law import Law
from pdeid.equations.terms import Term, terms_of


class Power(NamedTuple):
    """factor × name ** exponent"""

    name: str
    factor: float
    exponent: float

    @classmethod
    def of(cls, coefficient: Expression) -> "Power | None":
        match list(coefficient.parts.items()):
            case [(((atom, exponent),), factor)] if coefficient.names("parameter") == (str(atom),):
                return cls(str(atom), factor.real, exponent)
        return None

    def solved(self, values: np.ndarray) -> np.ndarray:
        """For the name, at which it takes these values."""
        if self.exponent == 1:
            return values / self.factor
        with np.errstate(divide="ignore"):
            return (values / self.factor).clip(0) ** (1 / self.exponent)


class Equation(NamedTuple):
    c: Power
    k: Power | None
    source: Power | None  # a map over all of space, if it has one

    @classmethod
    def of(cls, law: Law) -> "Equation | None":
        """None for any other law. Without a map, it may have a uniform source."""
        name, *others = law.fields
        terms, u = dict(terms_of(law.residuals[name])), field(name)
        if others or not (lead := terms.pop(Term("t", u), Expression()).number):
            return None
        diffusion = {terms.pop(Term(2 * axis, u), Expression()) / -lead for axis in law.space}
        decay = terms.pop(Term("", u), Expression()) / lead
        c, k = Power.of(next(iter(diffusion))), Power.of(decay)
        if len(diffusion) > 1 or not c or (decay.parts and (not k or k.name == c.name)):
            return None
        match [(term.axes, term.function.atom or term.function.number, one) for term, one in terms.items()]:
            case [] | [("", 1, _)]:
                return cls(c, k, None)
            case [("", Call() as call, factor)] if call.name in law.unknowns and factor.number:
                is_whole = sorted(map(str, call.arguments)) == list(law.space)
                return cls(c, k, Power(call.name, -factor.number / lead, 1)) if is_whole else None
        return None
