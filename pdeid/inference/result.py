"""What `identify` found, and how it shows as text, as LaTeX and as plain data."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

import xarray as xr

from pdeid.equations import EQUATIONS
from pdeid.equations.paper_form import equation_latex, equation_text
from pdeid.errors import InputError
from pdeid.inference.display import Summary, paper_rows, plain, verdict
from pdeid.inference.evidence import Evidence
from pdeid.inference.model import Model

Status = Literal["identified", "outside", "undetermined"]


@dataclass(frozen=True)
class OneOfEight:
    """One of the eight that fits. Where a whole range of coefficients does, these are one example."""

    equation: int
    coefficients: dict[str, float]

    @property
    def name(self) -> str:
        return EQUATIONS[self.equation].name

    @property
    def text(self) -> str:
        return equation_text(self.coefficients)

    @property
    def latex(self) -> str:
        return equation_latex(self.coefficients)


@dataclass(frozen=True, repr=False)
class Identification:
    """A verdict. `model` is the equation that the data single out, if any, and `models` are all that fit.

    `status` is "identified" for one of the paper's eight, "outside" for none of them, and else
    "undetermined"; `reason` says why. `equation`, `coefficients`, `intervals` and `derived` need one
    identified.

    `units` has a key for each coefficient and derived figure: "" for a pure number, None where the
    coordinates have no units. `evidence` has one for each of `equations.TERMS`, unless nothing was fitted.
    `misfit` is what the best fit leaves beyond the noise, as a share of its largest term.
    """

    status: Status
    reason: str
    equation: int | None = None
    coefficients: dict[str, float] | None = None
    intervals: dict[str, tuple[float, float]] | None = None
    derived: dict[str, float] | None = None
    units: dict[str, str | None] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    candidates: tuple[OneOfEight, ...] = ()
    rival: str | None = None
    assumptions: tuple[str, ...] = ()
    misfit: float | None = None
    model: Model | None = field(default=None, compare=False)
    models: tuple[Model, ...] = field(default=(), compare=False)

    @property
    def name(self) -> str | None:
        return None if self.equation is None else EQUATIONS[self.equation].name

    @property
    def text(self) -> str | None:
        """The equation with its numbers."""
        return None if self.coefficients is None else equation_text(self.coefficients)

    @property
    def latex(self) -> str | None:
        """The equation with its numbers, with no dollar signs around it."""
        return None if self.coefficients is None else equation_latex(self.coefficients)

    def replay(self) -> xr.Dataset:
        """The found equation, simulated from the field's own start and edges.

        The Dataset holds `data`, `replay`, `difference` and `error`: the root mean square of the difference,
        as a share of the data's standard deviation. A large field is averaged down first.
        """
        if self.model is None:
            raise InputError(f"There is no equation to replay. {self.reason}")
        return self.model.replay()

    def without_data(self) -> "Identification":
        """The same with models that hold no movie, and so take little memory."""
        models = tuple(replace(model, data=(), residuals=None) for model in self.models)
        return replace(self, model=self.model and models[0], models=models)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the data, in types that JSON takes. No number is NaN or infinite."""
        model = self.model.to_dict() if self.model else {}
        lead = {name: model.get(name) for name in ("model", "parameters", "model_intervals")}
        lead |= {f"model_{name}": model.get(name) for name in ("name", "units", "derived")}
        rest = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "model"}
        rest["evidence"] = {term: asdict(evidence) for term, evidence in self.evidence.items()}
        rest["candidates"] = [asdict(candidate) for candidate in self.candidates]
        return lead | plain(rest | {"models": list(map(str, self.models))})

    @property
    def headline(self) -> str:
        if self.equation is not None:
            return f"Identified: equation {self.equation}, {self.name}"
        if self.status == "undetermined":
            return "Undetermined"
        return "Outside the eight equations" + (
            f": {self.model.name}" if self.model and self.model.name else ""
        )

    @property
    def rows(self) -> list[tuple[str, str, str]]:
        """For each number: its name, its value with its unit, and its interval."""
        if self.coefficients and self.intervals:
            return paper_rows(self.coefficients, self.intervals, self.derived or {}, self.units)
        return self.model.shown.rows if self.model else []

    @property
    def shown(self) -> Summary:
        lead = self.model.shown if self.model else None
        others = [] if self.model else [("; ".join(model.shown.equations), "", "") for model in self.models]
        reason = " ".join([self.reason, verdict(None, self.misfit, "")]).strip()
        equations, latex = (lead.equations, lead.latex) if lead else ([], "")
        return Summary(self.headline, equations, latex, self.rows + others, reason, self.assumptions)

    def __repr__(self) -> str:
        return self.shown.text()

    def _repr_html_(self) -> str:
        return self.shown.html()

    def _repr_latex_(self) -> str | None:
        return self.model._repr_latex_() if self.model else None
