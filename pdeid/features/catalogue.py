"""The families by name."""

from collections.abc import Iterable, Mapping

from pdeid.checks import one_of, several
from pdeid.errors import InputError
from pdeid.features.amplitude import AMPLITUDE
from pdeid.features.balance import BALANCE, balance_of
from pdeid.features.family import Family
from pdeid.features.motion import MOTION
from pdeid.features.spectrum import SPECTRUM
from pdeid.features.statistics import STATISTICS
from pdeid.features.symmetry import SYMMETRY

_PAPER = (STATISTICS, AMPLITUDE, SPECTRUM, MOTION, SYMMETRY)
PAPER_FAMILIES = tuple(family.name for family in _PAPER)
FAMILIES = {family.name: family for family in (*_PAPER, BALANCE)}
FAMILY_SETS = {"paper": PAPER_FAMILIES, "balance": (BALANCE.name,)}

Choice = Iterable[str | Family] | str | Family | None


def chosen(families: Choice, further: tuple[str, ...] = ()) -> tuple[Family, ...]:
    """The families asked for: the built-in ones in their usual order, then any of the user's own.

    `balance` weighs the `further` terms beside the paper's.
    """
    if isinstance(families, str | Family):
        families = [families]
    elif isinstance(families, Mapping):
        families = list(families)
    asked = dict.fromkeys(
        family if isinstance(family, Family) else FAMILIES[one_of("A family", family, FAMILIES)]
        for family in (PAPER_FAMILIES if families is None else several("families", families, '["motion"]'))
    )
    if not asked:
        raise InputError(f"No feature family is chosen. Choose at least one of {', '.join(FAMILIES)}.")
    if len({family.name for family in asked}) < len(asked):
        raise InputError("Two different families have the same name. Rename one.")
    # Trees break ties by column, so a fixed order keeps results independent of the order of asking.
    built_in = [family for family in FAMILIES.values() if family in asked]
    ordered = (*built_in, *(family for family in asked if family not in built_in))
    return tuple(balance_of(further) if family is BALANCE else family for family in ordered)
