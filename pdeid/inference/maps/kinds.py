"""The equations with a map that `identify` tries."""

from dataclasses import dataclass, replace

from pdeid.equations.library import Library
from pdeid.inference import tolerances

COEFFICIENT, FLOW, SOURCE = (f"a {what} that varies in space" for what in ("coefficient c", "flow", "source"))
STEADY = "diffusion"  # the lead of an equation with no derivative in time
# The library's groups that may stand beside a map, as numbers.
USUAL = frozenset({"u_t", "convection", "1", "decay"})


@dataclass(frozen=True)
class Guess:
    """`kind` is the map in words, or "" for none. `groups` are further ones of the library, by their keys.

    A coefficient is `outside` in c∇²u, and else inside ∇·(c∇u).
    """

    library: Library
    lead: str
    kind: str = ""
    groups: frozenset[str] = frozenset()
    outside: bool = False

    @classmethod
    def widest(cls, library: Library, lead: str, kind: str = "", outside: bool = False) -> "Guess":
        """With every usual group that the lead and the map leave room for."""
        taken = (
            {FLOW: "convection", SOURCE: "1"}.get(kind, ""),
            "u_t" * (lead == "u_t" or "t" not in library.axes),
        )
        return cls(library, lead, kind, USUAL - set(taken), outside)

    def numbers(self, key: str) -> list[str]:
        """The parameters of one of its groups."""
        return ["k"] if key == "decay" else [slot.name for slot in self.library.groups[key].slots]

    @property
    def price(self) -> float:
        """In χ², as the library's groups pay. Of a coefficient's two forms, the conserving one is usual."""
        paid = self.groups - ({"1"} if "decay" in self.groups else set())
        paid |= {"convection"} if self.kind == FLOW else set()
        each = (
            tolerances.PRICE + tolerances.PRICE_PER_COEFFICIENT * (len(self.numbers(key)) - 1) for key in paid
        )
        return sum(each) + tolerances.MARGIN * ((self.kind == SOURCE) + self.outside / 3)

    def having(self, groups: frozenset[str]) -> "Guess":
        return replace(self, groups=groups)

    @property
    def text(self) -> str:
        u, at = self.library.field, f"({','.join(self._space)})"
        if self.kind == COEFFICIENT:
            right = f"c{at}*lap({u})" if self.outside else f"div(c{at}*grad({u}))"
        else:
            right = f"lap({u})" if self.lead == STEADY else f"c*lap({u})"
        right += "".join(f" - b{axis}{at}*{u}_{axis}" for axis in self._space if self.kind == FLOW)
        right += f" - k*{u}" * ("decay" in self.groups)
        for key, group in self.library.groups.items():
            for slot in group.slots if key in self.groups - {"u_t"} else ():
                right += f" {'+-'[slot.sign < 0]} {slot.name}" + f"*{slot.text}" * (slot.text != "1")
        right += f" + s{at}" * (self.kind == SOURCE)
        if self.lead == STEADY:
            return f"{right} = " + (f"d*{u}_t" if "u_t" in self.groups else "0")
        return f"{u}{self.lead[1:]}" + f" + d*{u}_t" * ("u_t" in self.groups) + f" = {right}"

    @property
    def _space(self) -> str:
        return self.library.axes.replace("t", "")
