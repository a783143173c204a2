"""The terms that `identify` searches, in groups that enter together. To add a kind, add a group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from pdeid.equations.expression import Expression
from pdeid.equations.parser import parse_term

HIGHEST_DEGREE = 3


class Slot(NamedTuple):
    """A parameter times a text, as it stands on the right of an equation: `sign`·`name`·`text`."""

    name: str
    text: str
    sign: int = 1


@dataclass(frozen=True, eq=False)
class Group:
    """Terms that enter together.

    length: what it adds to an equation's length. A group that only refines another adds nothing.
    common: whether the paper's equations have it.
    needs: the groups that must be there with it.
    written: its slots as they are reported, which then stand for those of the first group that it needs too.
    """

    key: str
    words: str
    slots: tuple[Slot, ...]
    length: int = 1
    common: bool = False
    needs: tuple[str, ...] = ()
    written: tuple[Slot, ...] = ()

    def __repr__(self) -> str:
        return self.key


@dataclass(frozen=True)
class Library:
    """For the equation of one `field`. `others` are the fields and known inputs beside it.

    A field is `offset` if zero lies far outside its values. Its powers then come with all the lower ones.
    `extra` are the user's terms. Any groups in `only` replace all others.
    """

    field: str
    axes: str
    others: tuple[str, ...] = ()
    offset: frozenset[str] = frozenset()
    extra: tuple[str, ...] = ()
    only: tuple[Group, ...] = ()

    @property
    def groups(self) -> dict[str, Group]:
        return _groups(self)

    def expression(self, slot: Slot) -> Expression:
        """What the slot adds to the equation's left side less its right, for a coefficient of 1."""
        return _expression(slot.text, self.axes, (self.field, *self.others)) * -slot.sign


@lru_cache(maxsize=1024)
def _expression(text: str, axes: str, variables: tuple[str, ...]) -> Expression:
    return parse_term(text, axes, variables)


@lru_cache(maxsize=64)
def _groups(library: Library) -> dict[str, Group]:
    kinds = (_linear, _reactions, _nonlinear_transport, _couplings, _extra)
    return {group.key: group for group in library.only or (one for kind in kinds for one in kind(library))}


def _linear(library: Library) -> Iterator[Group]:
    u, space = library.field, library.axes.replace("t", "")
    if "t" in library.axes:
        yield Group("u_tt", "u_tt", (Slot("e", f"{u}_tt", -1),), common=True)
        yield Group("u_t", "u_t", (Slot("d", f"{u}_t", -1),), common=True)
    yield Group("diffusion", "c∇²u", (Slot("c", f"lap({u})"),), common=True)
    yield from _tensor("anisotropy", "anisotropic diffusion", "diffusion", "c", u, space)
    yield Group("convection", "B·∇u", tuple(Slot(f"b{a}", f"{u}_{a}", -1) for a in space), common=True)
    thirds = map("".join, combinations_with_replacement(space, 3))
    yield Group("third", "a third-order term", tuple(Slot(f"g{a}", f"{u}_{a}", -1) for a in thirds))
    yield Group("fourth", "a fourth-order term, ∇⁴u", (Slot("beta", f"lap(lap({u}))", -1),))
    if "t" in library.axes:
        yield Group("viscosity", "viscous damping, ∇²u_t", (Slot("nu", f"lap({u}_t)"),), needs=("u_tt",))


def _reactions(library: Library) -> Iterator[Group]:
    yield Group("1", "a uniform source", (Slot("s", "1"),), length=0)
    names = (library.field, *library.others)
    for degree in range(1, HIGHEST_DEGREE + 1):
        for factors in combinations_with_replacement(names, degree):
            lower = {_monomial(_without(factors, name)) for name in library.offset & set(factors)}
            kind = "a linear" if degree == 1 else "a nonlinear"
            tag = str(degree) if len(names) == 1 else "".join(str(factors.count(name)) for name in names)
            slots = (Slot(f"r{tag}", _monomial(factors)),)
            yield Group(_monomial(factors), f"{kind} reaction", slots, needs=tuple(sorted(lower)))


def _nonlinear_transport(library: Library) -> Iterator[Group]:
    u, space = library.field, library.axes.replace("t", "")
    for degree in range(2, HIGHEST_DEGREE + 1):
        lower = "" if degree == 2 else str(degree - 1)
        flow, spread = ((f"{key}{lower}",) * (u in library.offset) for key in ("convection", "diffusion"))
        carrier, power = _monomial((u,) * (degree - 1)), f"{u}**{degree}"
        slots = tuple(Slot(f"a{a}{degree}", f"{carrier}*{u}_{a}", -1) for a in space)
        yield Group(f"convection{degree}", "nonlinear convection", slots, needs=flow)
        key, name = f"diffusion{degree}", f"m{degree}"
        yield Group(key, "nonlinear diffusion", (Slot(name, f"lap({power})"),), needs=spread)
        if degree == 2:
            yield from _tensor("anisotropy2", "anisotropic nonlinear diffusion", key, "m", power, space)


def _couplings(library: Library) -> Iterator[Group]:
    u, space = library.field, library.axes.replace("t", "")
    for n, v in enumerate(library.others, 1):
        yield Group(f"lap {v}", f"cross-diffusion of {v}", (Slot(f"h{n}", f"lap({v})"),))
        yield Group(
            f"grad {v}", f"the gradient of {v}", tuple(Slot(f"p{a}{n}", f"{v}_{a}", -1) for a in space)
        )
        slots = tuple(Slot(f"q{a}{n}", f"{v}*{u}_{a}", -1) for a in space)
        yield Group(f"{v} grad", f"convection by {v}", slots, needs=("convection",) * (v in library.offset))


def _extra(library: Library) -> Iterator[Group]:
    for n, text in enumerate(library.extra, 1):
        bracketed = f"({text})" if set(text) & set("+-") else text
        yield Group(f"own {text}", text, (Slot(f"k{n}", bracketed),))


def _tensor(key: str, words: str, isotropic: str, name: str, of: str, space: str) -> Iterator[Group]:
    """The part of a tensor with no trace."""

    def second(a: str, b: str) -> str:
        return f"{of}_{a}{b}" if of.isidentifier() else f"d{a}(d{b}({of}))"

    first, rest = space[0], space[1:]
    mixed = [Slot(f"{name}{a}{b}", f"2*{second(a, b)}") for a, b in combinations(space, 2)]
    uneven = [Slot(f"{name}{a}", f"({second(a, a)} - {second(first, first)})") for a in rest]
    written = [Slot(f"{name}{a}{a}", second(a, a)) for a in space]
    if rest:
        yield Group(key, words, (*uneven, *mixed), 0, needs=(isotropic,), written=(*written, *mixed))


def _monomial(factors: Sequence[str]) -> str:
    powers = {name: factors.count(name) for name in factors}
    return "*".join(name if power == 1 else f"{name}**{power}" for name, power in powers.items()) or "1"


def _without(factors: Sequence[str], name: str) -> list[str]:
    place = factors.index(name)
    return [*factors[:place], *factors[place + 1 :]]
