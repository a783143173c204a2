"""Chosen groups of terms, written as an equation with named parameters and as short as the data allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdeid.equations.library import Library, Slot
from pdeid.inference import tolerances
from pdeid.inference.catalogue import Choice


@dataclass(frozen=True)
class Written:
    """One field's equation. The first slot has the coefficient 1."""

    library: Library
    slots: dict[Slot, str]  # the group of each
    suffix: str = ""  # tells its parameters from those of other fields

    @classmethod
    def of(cls, library: Library, choice: Choice, suffix: str = "") -> "Written":
        groups = {key: group for key, group in library.groups.items() if key in choice}
        refined = {group.needs[0]: group for group in groups.values() if group.written}
        each = (
            (key, refined[key].written if key in refined else group.slots)
            for key, group in groups.items()
            if not group.written
        )
        return cls(library, {slot: key for key, slots in each for slot in slots}, suffix)

    def name(self, slot: Slot) -> str:
        """Of its parameter."""
        name = slot.name + self.suffix
        while name in (self.library.field, *self.library.others):
            name += "0"
        return name

    @property
    def text(self) -> str:
        lead, *others = self.slots

        def summand(slot: Slot, sign: int) -> str:
            return f" {'+-'[sign < 0]} {self.name(slot)}" + f"*{slot.text}" * (slot.text != "1")

        if self.slots[lead] == "diffusion":
            return lead.text + "".join(summand(slot, slot.sign) for slot in others) + " = 0"
        left = "".join(summand(slot, 1) for slot in others if self.slots[slot] == "u_t")
        right = "".join(summand(slot, slot.sign) for slot in others if self.slots[slot] != "u_t")
        return f"{lead.text}{left} = " + (right.removeprefix(" + ") if right[1] == "+" else f"-{right[3:]}")

    def without(self, names: Sequence[str]) -> "Written":
        return replace(
            self, slots={slot: key for slot, key in self.slots.items() if self.name(slot) not in names}
        )

    def spare(self, values: dict[str, float], covariance: np.ndarray) -> list[str]:
        """The parameters that came only with their group, and are zero within their error.

        A component of a vector or tensor must also be surely small beside the others, or not show at all.
        """
        names, at, covariance, spare = (
            list(values),
            np.array(list(values.values())),
            covariance.copy(),
            list[str](),
        )
        needed = {need for key in self.slots.values() for need in self.library.groups[key].needs}
        groups = {self.name(slot): key for slot, key in list(self.slots.items())[1:]}
        while True:
            errors, doubts = np.sqrt(np.abs(np.diag(covariance))), {}
            for name, key in groups.items():
                n, siblings = (
                    names.index(name),
                    [names.index(other) for other in groups if groups[other] == key],
                )
                small = abs(at[n]) + 2 * errors[n] < tolerances.SMALL_COMPONENT * np.linalg.norm(at[siblings])
                unseen = len(siblings) > 1 and errors[n] > 100 * np.linalg.norm(at[siblings])
                if (small or unseen or key in needed) and at[n] ** 2 < tolerances.COMMON_PRICE * errors[
                    n
                ] ** 2:
                    doubts[name] = abs(at[n]) / errors[n]
            if not doubts:
                return spare
            spare.append(name := min(doubts, key=doubts.__getitem__))
            del groups[name]
            # The others as they would be with this one at zero.
            pull = covariance[names.index(name)] / covariance[names.index(name), names.index(name)]
            at, covariance = (
                at - pull * at[names.index(name)],
                covariance - np.outer(pull, covariance[names.index(name)]),
            )
