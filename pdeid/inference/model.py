"""`Model`: an equation with its numbers."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import xarray as xr

from pdeid.equations.law import Law
from pdeid.equations.parser import axes_named, parse
from pdeid.equations.syntax import with_numbers


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """One equation for each field. `pdeid.fit` and `pdeid.identify` make one from data.

    equation: its text, such as "u_t = D*lap(u) + u*(1 - u)".
    parameters: a value for each name in it; for an unknown function, a DataArray.
    """

    equation: str
    parameters: dict[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    intervals: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    units: dict[str, str | None] = field(default_factory=dict)  # of the parameters and the derived figures
    derived: dict[str, float] = field(default_factory=dict)  # what people quote, such as a front's speed
    name: str | None = None  # its usual one
    misfit: float | None = None
    holds: bool | None = None
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    data: tuple[
        xr.Dataset, ...
    ] = ()  # the repeats, from `fields.repeats_of`, with variables named as in `law`
    bound: Law | None = None  # the equation as read for those data: real, and with their axes
    residuals: Callable[[], list[xr.Dataset]] | None = None  # one for each repeat

    def __post_init__(self) -> None:
        self.law  # noqa: B018 (a mistake in the text shows at once)

    @cached_property
    def law(self) -> Law:
        return self.bound or parse(self.equation, "".join(sorted({*"txy", *axes_named(self.equation)})))

    def __str__(self) -> str:
        return with_numbers(self.equation, _numbers(self.parameters))


def _numbers(parameters: Mapping[str, Any]) -> dict[str, float]:
    return {name: value for name, value in parameters.items() if not isinstance(value, xr.DataArray)}
