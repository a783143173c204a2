"""Dimensional analysis: the units and the natural size of each parameter follow from the equations."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pdeid.equations.expression import FUNCTIONS, Atom, Derivative, Expression, Monomial, Symbol
from pdeid.equations.law import Law

Powers = dict[str, float]


def dimensions(law: Law) -> dict[str, Powers | None]:
    """Each parameter and unknown function as powers of axes and fields, or None if the law leaves it open.

    All axes of space count as x. A field that is added to a plain number counts as having no dimension.
    """
    names = (*law.parameters, *law.unknowns)
    relations = [one for residual in law.residuals.values() for one in _relations(residual)]
    relations = [one for one in relations if any(one.get(name) for name in names)]
    bases = sorted({name for one in relations for name in one} - set(names))
    own, given = (
        np.array([[one.get(name, 0) for name in part] for one in relations]).reshape(
            len(relations), len(part)
        )
        for part in (names, bases)
    )
    inverse = np.linalg.pinv(own)
    powers = -inverse @ given
    consistent = np.abs(own @ powers + given).max(axis=0, initial=0) < 1e-6
    at_odds = ~consistent & np.isin(bases, ["t", "x"])
    settled = np.isclose(np.diag(inverse @ own), 1) & (np.abs(powers[:, at_odds]) < 1e-6).all(axis=1)
    return {
        name: {
            base: round(p, 3)
            for base, p in zip(bases, (row * consistent).tolist(), strict=True)
            if abs(p) > 1e-6
        }
        if known
        else None
        for name, row, known in zip(names, powers, settled, strict=True)
    }


def _relations(expression: Expression) -> Iterator[Powers]:
    """Products that have no dimension: one summand over another, and what a function takes."""
    first, *others = [_powers(monomial) for monomial in expression.parts] or [{}]
    for other in others:
        yield {name: other.get(name, 0) - first.get(name, 0) for name in first | other}
    for atom in {atom for monomial in expression.parts for atom, _ in monomial}:
        if isinstance(atom, Derivative):
            yield from _relations(atom.of)
        elif not isinstance(atom, Symbol) and atom.name in FUNCTIONS:
            for argument in atom.arguments:
                yield from _relations(argument)
            if atom.name not in ("", "abs", "conj", "sign"):
                yield from map(_powers, atom.arguments[-1].parts)


def _powers(monomial: Monomial) -> Powers:
    powers: Powers = defaultdict(float)
    for atom, power in monomial:
        for name, own in _of_atom(atom).items():
            powers[name] += own * power
    return powers


def _of_atom(atom: Atom) -> Powers:
    if isinstance(atom, Symbol):
        return {"x" if atom.kind == "axis" and atom.name != "t" else atom.name: 1}
    if isinstance(atom, Derivative):
        return _powers((*next(iter(atom.of.parts)), *((Symbol(axis, "axis"), -1) for axis in atom.axes)))
    if atom.name not in FUNCTIONS:
        return {atom.name: 1}
    # A power that is itself a parameter has no dimension that could be written down.
    return _powers(next(iter(atom.arguments[0].parts))) if atom.name in ("", "abs", "conj", "power") else {}
