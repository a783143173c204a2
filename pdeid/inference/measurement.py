"""A user's data as real, named fields, and an equation's names bound to them."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import xarray as xr

from pdeid import fields
from pdeid.equations.eight import EQUATIONS
from pdeid.equations.law import Law
from pdeid.equations.parser import NAMED_FUNCTIONS, OPERATORS, parse, parse_term
from pdeid.errors import InputError
from pdeid.units import compound

_RESERVED = {*fields.AXES, *OPERATORS, *NAMED_FUNCTIONS, "pi"}


@dataclass(frozen=True)
class Measurement:
    """Repeats that share one equation."""

    repeats: list[xr.Dataset]
    assumptions: tuple[str, ...]

    @classmethod
    def of(cls, data: fields.Data) -> "Measurement":
        repeats = fields.repeats_of(data)
        first, assumed = repeats[0], [line for one in repeats for line in fields.assumptions(one)]
        units = {
            fields.unit(first, axis) for axis in fields.axes_of(first).lstrip("t") if axis in first.coords
        }
        if len(units := units - {None}) > 1:
            raise InputError(
                f"The axes of space are in different units, {' and '.join(sorted(map(str, units)))}. "
                "Convert one."
            )
        assumed += [
            f"No {axis} coordinate given: it is counted in {'frames' if axis == 't' else 'pixels'}."
            for axis in fields.axes_of(first)
            if axis not in first.coords
        ]
        if len({one.sizes.get("t", 1) == 1 for one in repeats}) > 1:
            raise InputError("Some repeats are snapshots and some are movies. Pass one kind.")
        assumed += ["One snapshot: the field is taken as steady."] * (first.sizes.get("t", 1) == 1)
        return cls(repeats, tuple(dict.fromkeys(assumed)))._with_plain_names()

    @property
    def names(self) -> list[str]:
        return list(map(str, self.repeats[0]))

    @property
    def axes(self) -> str:
        """Without t for a snapshot."""
        axes = fields.axes_of(self.repeats[0])
        return axes if self.repeats[0].sizes.get("t", 1) > 1 else axes.lstrip("t")

    @property
    def parts(self) -> dict[str, tuple[str, str]]:
        """The names of each complex field's real and imaginary part."""
        complex_ = (name for name in self.names if any(one[name].dtype.kind == "c" for one in self.repeats))
        return {name: (f"{name}_re", f"{name}_im") for name in complex_}

    def real(self) -> "Measurement":
        """With each complex field as its two parts."""

        def split(one: xr.Dataset) -> xr.Dataset:
            each = (
                zip(self.parts[name], (one[name].real, one[name].imag), strict=True)
                if name in self.parts
                else [(name, one[name])]
                for name in self.names
            )
            return xr.Dataset(dict(pair for pairs in each for pair in pairs), attrs=one.attrs)

        return replace(self, repeats=list(map(split, self.repeats))) if self.parts else self

    def renamed(self, names: dict[str, str]) -> "Measurement":
        """With these variables alone, under new names."""
        return replace(self, repeats=[one[list(names)].rename_vars(names) for one in self.repeats])

    def bound(self, equation: str | int) -> tuple[str, Law, "Measurement"]:
        """The equation's text, its real law, and the data that it needs under its own names."""
        text, measurement = self._text(equation), self
        law = parse(text, self.axes, self.names)
        if not set(law.fields) <= set(self.names):
            # The equation's fields have names of their own, and stand for the data's in order.
            if len(self.names) == 1:
                law = parse(text, self.axes)
                measurement = self.real() if len(law.fields) == 2 else self
            rest = [name for name in measurement.names if name not in law.inputs]
            if len(rest) != len(law.fields) or (len(rest) > 1 and set(rest) & set(law.fields)):
                raise InputError(
                    f"The equation is for {', '.join(law.fields)}, and the data hold "
                    f"{', '.join(self.names)}. "
                    "Use the data's names, or pass a Dataset with one variable for each equation."
                )
            pairs = dict(zip(rest, law.fields, strict=True)) | {name: name for name in law.inputs}
            if any(old != new for old, new in pairs.items()) and len(rest) > 1:
                note = ", ".join(f"{new} is {old}" for old, new in pairs.items())
                measurement = replace(
                    measurement, assumptions=(*self.assumptions, f"In the equation, {note}.")
                )
            measurement = measurement.renamed(pairs)
        measurement = measurement.renamed({name: name for name in (*law.fields, *law.inputs)})
        is_complex = any(factor.imag for one in law.residuals.values() for factor in one.parts.values())
        if is_complex and not set(law.fields) & set(measurement.parts):
            raise InputError("The equation is complex, and the field is real. Pass a complex field.")
        return text, law.in_parts(measurement.parts) if measurement.parts else law, measurement.real()

    def with_terms(self, terms: Sequence[str]) -> tuple["Measurement", tuple[str, ...]]:
        """The user's own terms, checked. In them, u may stand for a lone field of any name."""
        calls_it_u = any(re.search(r"\bu(_[txyz]+)?\b", str(term)) for term in terms)
        measurement = self.renamed({self.names[0]: "u"}) if calls_it_u and len(self.names) == 1 else self
        for term in terms:
            parse_term(term, self.axes, measurement.names)
        return measurement, tuple(dict.fromkeys(term.strip() for term in terms))

    def unit(self, powers: dict[str, float] | None) -> str | None:
        """Of a product of powers of t, x and the fields; None if one of them has no known unit."""
        first, summed = self.repeats[0], dict[str, float]()
        for base, power in (powers or {}).items():
            axes = self.axes.lstrip("t") if base == "x" else base
            known = (
                [first[base].attrs.get("units")]
                if base in first.data_vars
                else [fields.unit(first, a) for a in axes]
            )
            if not (name := next(filter(None, known), None)):
                return None
            summed[str(name)] = summed.get(str(name), 0) + power
        return None if powers is None else compound(summed)

    def _text(self, equation: str | int) -> str:
        if isinstance(equation, str):
            return (
                re.sub(r"\b[iIj]\b", "1j", equation)
                if self.parts and not {*"iIj"} & {*self.names}
                else equation
            )
        if isinstance(equation, bool) or equation not in list(EQUATIONS):
            raise InputError(
                f'An equation is text, such as "u_t = D*lap(u)", or a number 1–8, not {equation!r}.'
            )
        return EQUATIONS[equation].preset(self.axes.lstrip("t"))

    def _with_plain_names(self) -> "Measurement":
        """A name that could not stand in an equation gives way to u, v, w, u4, …"""
        given = list(self.repeats[0])
        spare = (
            name
            for name in ("u", "v", "w", *(f"u{n}" for n in range(4, 4 + len(given))))
            if name not in given
        )
        names = {name: name if _is_plain(name) else next(spare) for name in given}
        if all(old == new for old, new in names.items()):
            return self
        notes = [f"{new} stands for {old}." for old, new in names.items() if old != new and len(given) > 1]
        return replace(self.renamed(names), assumptions=(*self.assumptions, *notes))  # type: ignore[arg-type]


def _is_plain(name: object) -> bool:
    return (
        isinstance(name, str)
        and bool(re.fullmatch(r"[^\W\d_]\w{0,23}", name))
        and name.isidentifier()
        and not (name in _RESERVED or keyword.iskeyword(name) or re.search(r"_[txyz]+$", name))
    )
