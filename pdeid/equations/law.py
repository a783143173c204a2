"""A law: one equation for each field, with named parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pdeid.equations.calculus import real_and_imaginary
from pdeid.equations.expression import FUNCTIONS, Call, Derivative, Expression, total


@dataclass(frozen=True)
class Law:
    """`residuals` maps each field to its equation's left side less its right. `parse` makes one."""

    text: str
    residuals: dict[str, Expression]
    space: str  # the axes that lap, grad and div run over

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(self.residuals)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The known fields, which have no equation."""
        return tuple(name for name in self._names("field") if name not in self.residuals)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self._names("parameter")

    @property
    def unknowns(self) -> dict[str, Call]:
        """The unknown functions, such as D(x, y), by name."""
        calls = (atom for one in self.residuals.values() for atom in one.atoms if isinstance(atom, Call))
        return {call.name: call for call in calls if call.name not in FUNCTIONS}

    def order(self, field: str) -> int:
        """The highest derivative in time of a field, in its own equation."""
        derivatives = (atom for atom in self.residuals[field].atoms if isinstance(atom, Derivative))
        return max((one.axes.count("t") for one in derivatives if field in one.of.names("field")), default=0)

    def in_parts(self, parts: Mapping[str, tuple[str, str]]) -> "Law":
        """With two real equations for each complex field, whose `parts` get these names."""
        residuals = {}
        for name, residual in self.residuals.items():
            real, imaginary = real_and_imaginary(residual, parts)
            if name not in parts:
                residuals[name] = real
                continue
            # With 1j*u_t on the left, the imaginary equation is the real part's.
            in_time = (a.of for a in real.atoms if isinstance(a, Derivative) and "t" in a.axes)
            swapped = total(in_time).names("field") == parts[name][1:]
            residuals |= zip(parts[name], (imaginary, real) if swapped else (real, imaginary), strict=True)
        return replace(self, residuals=residuals)

    def _names(self, kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for one in self.residuals.values() for name in one.names(kind)))
