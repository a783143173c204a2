"""An equation's terms as switches. Each chip knows the equation that a click on it leads to."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pdeid.equations.law import Law
from pdeid.equations.library import Library, Slot
from pdeid.equations.parser import parse_term
from pdeid.equations.syntax import Line, lines_of, with_numbers
from pdeid.equations.terms import Term, terms_of
from pdeid.errors import InputError
from pdeid.inference.catalogue import LEADS

MOST_OTHERS = 3


@dataclass(frozen=True)
class Chip:
    label: str  # as it would stand in an equation
    words: str
    on: bool
    usual: bool  # in sight even while it is off
    leads_to: str  # empty if no equation would be left


@dataclass(frozen=True)
class Kind:
    """Terms that are switched together. An equation has one of each `family`, as c is a number or a map."""

    family: str
    label: str
    words: str
    slots: tuple[Slot, ...] = ()  # In a map's text, {} stands for its name.
    usual: bool = False
    terms: tuple[frozenset[Term], ...] = ()  # of each slot


@dataclass(frozen=True)
class Summand:
    """As it would stand on the right of an equation whose left is 0."""

    sign: int
    text: str
    kind: Kind


def chips(law: Law, axes: str, variables: Sequence[str]) -> dict[str, list[Chip]]:
    """For each field's equation. `variables` are the data's, which may be more than the law's."""
    lines, each = lines_of(law.text), {}
    names = [*law.fields, *law.inputs, *(variables if set(law.fields) <= set(variables) else ())]
    for number, field in enumerate(law.fields):
        others = tuple(name for name in dict.fromkeys(names) if name != field)
        library = Library(field, axes, others[:MOST_OTHERS])
        equation = _Equation(law, lines, number, library, (field, *others))
        each[field] = list(equation.chips())
    return each


class _Equation:
    """One of a law's `lines`, as its summands."""

    def __init__(
        self, law: Law, lines: list[Line], number: int, library: Library, names: Sequence[str]
    ) -> None:
        self.law, self.lines, self.number, self.library, self.names = law, lines, number, library, names
        self.kinds = [*_of_library(library), *(_maps(library) if len(lines) == 1 else ())]
        line = lines[number]
        sides = (*_summands(line, line.left, -1), *_summands(line, line.right, 1))
        summands = [Summand(sign, text, self._kind(text)) for sign, text in sides if text != "0"]
        self.lead = _lead(summands)
        turn = self.lead.sign * self.lead.kind.slots[0].sign if self.lead else 1
        self.summands = [replace(one, sign=turn * one.sign) for one in summands]

    def chips(self) -> Iterator[Chip]:
        present = list(dict.fromkeys(one.kind for one in self.summands))
        own = [kind for kind in present if not kind.slots]
        # Beside r*u*(1 - u), a chip for u would add nothing.
        covered = frozenset().union(*(terms for kind in own for terms in kind.terms))
        for kind in [*self.kinds, *own]:
            if (on := kind in present) or not kind.terms or not all(one <= covered for one in kind.terms):
                yield Chip(kind.label, kind.words, on, kind.usual, self._switched(kind, on))

    def _kind(self, text: str) -> Kind:
        numbers = {name: 1.2345 + k / 7 for k, name in enumerate(self.law.parameters)}
        try:
            filled = with_numbers(f"{text} = 0", numbers).removesuffix(" = 0")
            terms = frozenset(terms_of(parse_term(filled, self.library.axes, self.names)))
        except InputError:  # It holds an unknown function.
            terms, blank = frozenset(), text.replace(" ", "")
            forms = {blank.replace(f"{name}(", "{}(") for name in self.law.unknowns}
            known = (kind for kind in self.kinds if forms & {slot.text for slot in kind.slots})
        else:
            known = (kind for kind in self.kinds if terms in kind.terms)
        return next(known, Kind(text, text, "a term of your own", terms=(terms,)))

    def _switched(self, kind: Kind, on: bool) -> str:
        """A map or a tensor that is switched off gives way to the plain term."""
        plain = next((one for one in self.kinds if one.family == kind.family), kind)
        kept = [one for one in self.summands if one.kind.family != kind.family]
        new = plain if on else kind
        return self._text(kept if on and plain == kind else [*kept, *self._written(new, new.slots, kept)])

    def _written(self, kind: Kind, slots: Sequence[Slot], beside: Sequence[Summand]) -> Iterator[Summand]:
        """With parameters whose names are not in use."""
        elsewhere = (line.text for number, line in enumerate(self.lines) if number != self.number)
        taken = {*self.names, *re.findall(r"\w+", " ".join([*elsewhere, *(one.text for one in beside)]))}
        for slot in slots:
            name = slot.name + f"_{self.number + 1}" * (len(self.lines) > 1)
            while name in taken:
                name += "0"
            text = slot.text.format(name) if "{}" in slot.text else f"{name}*{slot.text}".removesuffix("*1")
            yield Summand(slot.sign, text, kind)

    def _text(self, summands: list[Summand]) -> str:
        families = [kind.family for kind in self.kinds]
        summands.sort(key=lambda one: [*families, one.kind.family].index(one.kind.family))
        if not (lead := _lead(summands)) or (lead.kind.family != "diffusion" and len(summands) == 1):
            return ""
        rest = [one for one in summands if one is not lead]
        if not self.lead or lead.text != self.lead.text:
            slot = lead.kind.slots[0]
            lead = lead if "{}" in slot.text else replace(lead, sign=slot.sign, text=slot.text)
            for k, one in enumerate(rest):
                if self.lead and one.text == self.lead.text == one.kind.slots[0].text:
                    (rest[k],) = self._written(one.kind, one.kind.slots[:1], rest)
        if lead.kind.family == "diffusion":
            text = f"{_sum([lead, *rest])} = 0"
        else:
            left = [replace(one, sign=-one.sign) for one in (lead, *rest) if one.kind.family in LEADS[:2]]
            text = f"{_sum(left)} = {_sum([one for one in rest if one.kind.family not in LEADS[:2]])}"
        return "; ".join(text if k == self.number else line.text for k, line in enumerate(self.lines))


def _of_library(library: Library) -> Iterator[Kind]:
    groups, reactions = library.groups, ("1", library.field, f"{library.field}**2", *library.others)
    for key, group in groups.items():
        slots = group.written or group.slots
        label = "source" if key == "1" else slots[0].text
        if group.written:
            label = f"anisotropic {groups[group.needs[0]].slots[0].text}"
        elif len(slots) > 1:  # One along each axis.
            label = re.sub(r"(\w+)_(x+)$", lambda m: f"∇{'³' * (len(m[2]) == 3)}{m[1]}", label)
        terms = tuple(frozenset(terms_of(library.expression(slot))) for slot in slots)
        family = group.needs[0] if group.written else key
        yield Kind(family, label, group.words, slots, group.common or key in reactions, terms)


def _maps(library: Library) -> Iterator[Kind]:
    u, space = library.field, library.axes.replace("t", "")
    at = f"({','.join(space)})"
    flow = tuple(Slot(f"b{axis}", f"{{}}{at}*{u}_{axis}", -1) for axis in space)
    yield Kind("diffusion", f"c{at}", "a map of c", (Slot("c", f"div({{}}{at}*grad({u}))"),), usual=True)
    yield Kind("convection", f"B{at}", "a map of the flow", flow)
    yield Kind("1", f"s{at}", "a map of the source", (Slot("s", f"{{}}{at}"),))


def _summands(line: Line, node: ast.expr, sign: int) -> Iterator[tuple[int, str]]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as operation, right):
            yield from _summands(line, left, sign)
            yield from _summands(line, right, -sign if isinstance(operation, ast.Sub) else sign)
        case ast.UnaryOp(operation, operand):
            yield from _summands(line, operand, -sign if isinstance(operation, ast.USub) else sign)
        case _:
            text = line.text.encode()[node.col_offset : node.end_col_offset].decode()
            yield -sign if text.startswith("-") else sign, text.removeprefix("-").strip()


def _lead(summands: Sequence[Summand]) -> Summand | None:
    return next(
        (one for family in LEADS for one in summands if one.kind.slots and one.kind.family == family), None
    )


def _sum(summands: Sequence[Summand]) -> str:
    text = "".join(f" {'+-'[one.sign < 0]} {one.text}" for one in summands)
    return re.sub(r"^ (?:\+|(-)) ", r"\1", text) or "0"
