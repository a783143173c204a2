"""A fitted recovery as a Model, or as what it adds to another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations.dimensions import dimensions
from pdeid.equations.law import Law
from pdeid.equations.parser import parse
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.estimate import Z
from pdeid.inference.examination import notes_on
from pdeid.inference.maps.suspicion import may_mimic
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.recovery.equation import Equation, Power
from pdeid.inference.recovery.fitted import LEAST_MISFIT, SURE, Recovery
from pdeid.inference.recovery.record import STEADY
from pdeid.inference.recovery.spot import Spot
from pdeid.inference.result import Identification
from pdeid.inference.verdict import Verdict
from pdeid.weak_form.system import WeakForm

ENDS = np.array([0, -Z, Z])  # a value and its 95% interval, in standard errors
DRAWS = 64
VAGUE = 0.2  # a standard error of log c
MOBILE = "mobile_fraction"


@dataclass(frozen=True)
class Recovered:
    fit: Recovery
    forms: Sequence[WeakForm]

    @classmethod
    def of(cls, forms: Sequence[WeakForm], spots: Sequence[Spot]) -> "Recovered | None":
        return cls(fit, forms) if (fit := Recovery.of(forms, spots)).holds else None

    @property
    def fades(self) -> bool:
        """With the dark offset unknown, a level that falls fixes k poorly, and yet shows that it is there."""
        return bool(self.fit.decay > (1 if self.fit.dims else np.sqrt(tolerances.PRICE)))

    def instead_of(self, best: Candidate, measurement: Measurement) -> Identification | None:
        """The verdict, if the dye fades or is partly immobile, and the `best` constant law does no better."""
        (u,), space = measurement.names, ",".join(measurement.axes.lstrip("t"))
        is_immobile = self._is_immobile(best.misfit if best.holds and not may_mimic(best) else 1)
        # Without immobile dye or a bleach in the record, a decay that the search found stands.
        plain = {"u_t", "diffusion", "1", *[u] * (self.forms[0].movie.set_off is not None)}
        only_fades = self.fades and self.fit.misfit <= LEAST_MISFIT and best.reported <= plain
        if not (is_immobile or (only_fades and self._agrees_with(best, u))):
            return None
        # A fading too slight to report still counts in the intervals.
        text = f"{u}_t = c*lap({u})" + f" - k*{u}" * self.fades + " + s" + f"({space})" * is_immobile
        model = self._model(text, parse(text, measurement.axes, [u]), measurement)
        rival = " and ".join(
            ["an immobile fraction"] * is_immobile + ["bleaching while imaging"] * self.fades
        )
        reason = f"A dark spot fills by diffusion, with {rival}. {model.reason}".strip()
        found = Identification(
            "outside", reason, rival=rival, assumptions=model.assumptions, misfit=model.misfit
        )
        return replace(found, model=model, models=(model,))

    def settled(self, verdict: Verdict) -> Verdict:
        """Diffusion wins a tie if the record shows the bleach, and the likelihood finds nothing more."""
        is_plain = verdict.fits and verdict.best.reported == {"u_t", "diffusion"}
        if is_plain and self.forms[0].movie.set_off is not None and self.fit.misfit <= LEAST_MISFIT:
            return replace(verdict, fits=verdict.fits[:1], doubt="")
        return verdict

    def added_to(self, found: Identification) -> Identification:
        """With its model as `beside` makes it, if that is diffusion."""
        if not (found.model and Equation.of(found.model.law) and (model := self.beside(found.model)).holds):
            return found
        intervals = found.intervals and found.intervals | {"c": model.intervals["c"]}
        return replace(found, model=model, models=(model,), intervals=intervals)

    def fitted(self, text: str, law: Law, measurement: Measurement) -> Model:
        """Of an `Equation` with a map."""
        if _equation(law).k:
            return self._model(text, law, measurement)
        if not self.fades:
            return replace(self, fit=self.fit.without_decay())._model(text, law, measurement)
        reason = (
            f"The data ask for more: the light fades at a rate of {self._decay[0]:.3g}. The parameters allow "
            f"for that. Add - k*{law.fields[0]} to the equation."
        )
        return replace(self._model(text, law, measurement), holds=False, reason=reason)

    def beside(self, model: Model) -> Model:
        """A model with no map, with the mobile fraction, and with c as uncertain as that leaves it."""
        equation = _equation(model.law)
        (mobile, low, high), name = self._mobile, equation.c.name
        reach = [*equation.c.solved(self._diffusivity), *model.intervals[name]]
        model = replace(
            model,
            derived=model.derived | {MOBILE: mobile},
            units=model.units | {MOBILE: ""},
            intervals=model.intervals | {MOBILE: (low, high), name: (float(min(reach)), float(max(reach)))},
        )
        if not self._is_immobile(model.misfit or 0):
            return model
        reason = (
            f"The data ask for more: {1 - mobile:.0%} of the dye does not move, and {name} is then "
            f"{reach[0]:.3g}. Add + s({','.join(model.law.space)}) to the equation."
        )
        return replace(model, holds=False, reason=reason)

    def _agrees_with(self, best: Candidate, u: str) -> bool:
        """Whether the weak form allows its decay. That assumes nothing of the edges, nor white noise."""
        if "u_t" not in best.choice:
            return True
        (rate, error), (_, low, high) = best.extended(u).numbers("d")["r1"], self._decay
        is_seen = not self.forms[0].correlation or -rate > SURE * error
        return bool(is_seen and low - SURE * error < -rate < high + SURE * error)

    def _is_immobile(self, misfit: float) -> bool:
        """Beside a constant law that leaves this `misfit`. Immobile dye comes close to many another."""
        return bool(self.fit.is_partly_immobile and self.fit.misfit <= max(misfit / 4, LEAST_MISFIT))

    def _model(self, text: str, law: Law, measurement: Measurement) -> Model:
        equation = _equation(law)
        units = {name: measurement.unit(powers) for name, powers in dimensions(law).items()}
        figures = {}
        for power, values in ((equation.c, self._diffusivity), (equation.k, self._decay)):
            if power:
                value, *ends = power.solved(values).tolist()
                figures[power.name] = [value, *sorted(ends)]
        name, factor, _ = equation.source or Power("s", 1, 1)
        value, error = (one / factor for one in self._source(bool(equation.k)))
        if equation.source:
            source, spread = (self._on(measurement.repeats[0], one).rename(name) for one in (value, error))
            attrs = {"units": units[name]} if units[name] else {}
            figures[name] = [(source + end * abs(spread)).assign_attrs(attrs) for end in ENDS]
        else:
            figures[name] = (np.nanmedian(value) + ENDS * np.nanmedian(error)).tolist()
        vague = "The record is too short or too dim to tell slow diffusion from dye that does not move."
        return Model(
            text,
            {name: value for name, (value, *_) in figures.items()},
            intervals={
                name: (low, high) for name, (_, low, high) in (figures | {MOBILE: self._mobile}).items()
            },
            units=units | {MOBILE: ""},
            derived={MOBILE: self._mobile[0]},
            name="recovery after photobleaching",
            misfit=self.fit.misfit,
            holds=True,
            reason=vague * bool(self.fit.covariance[0, 0] > VAGUE**2),
            assumptions=tuple(dict.fromkeys([*measurement.assumptions, *self._notes(measurement)])),
            data=tuple(measurement.repeats),
            bound=law,
            residuals=partial(list, self._residuals(law.fields[0])),
        )

    @property
    def _diffusivity(self) -> np.ndarray:
        return np.exp(self.fit.theta[0] + ENDS * np.sqrt(self.fit.covariance[0, 0])) / self.fit.duration

    @property
    def _decay(self) -> np.ndarray:
        return (self.fit.theta[1] + ENDS * np.sqrt(self.fit.covariance[1, 1])) / self.fit.duration

    @property
    def _mobile(self) -> list[float]:
        return np.exp(min(self.fit.mobile[0], 0) + ENDS * self.fit.mobile[1]).clip(max=1).tolist()

    def _source(self, with_decay: bool) -> tuple[np.ndarray, np.ndarray]:
        """Its mean over time on the first record's points, and its standard error, from draws."""
        one, random = self.fit.posteriors[0], np.random.default_rng(0)
        record, count, pattern = one.record, len(one.record.modes), one.prior.pattern
        shifts = random.multivariate_normal(np.zeros(3), self.fit.covariance, DRAWS)
        scale = np.sqrt(np.diag(one.covariance))
        root = np.linalg.cholesky(one.covariance / scale / scale[:, None] + 1e-9 * np.eye(len(scale)))
        changes = random.normal(size=(DRAWS, len(scale))) @ root.T * scale - shifts @ one.pulls
        sources = []
        for shift, change in [(0, 0), *zip(shifts, changes, strict=True)]:
            theta, amplitudes = one.theta + shift, one.amplitudes + change
            (c, _, mobile), k = np.exp(theta), theta[1]
            first, light = record.courses(theta, pattern)[0] * amplitudes, np.exp(-k * record.t).mean()
            rates = c * record.modes.wavenumbers**2
            source = rates * (1 - mobile) * light * first[:count]
            if pattern:
                source += (rates + k if pattern == STEADY else rates * light) * first[count : 2 * count]
            level = record.scale.level / record.scale.spread
            source[0] = amplitudes[one.source] + k * (level if with_decay else -first[0] * light)
            sources.append(source * record.scale.spread / self.fit.duration)
        # The curvature of modes that the data hardly fix would drown the rest. The band keeps them.
        sources[0][1:] *= one.shares[1:count] ** 2
        value, *drawn = np.where(record.valid, record.modes.synthesis(np.array(sources)), np.nan)
        return value, np.sqrt(np.mean((drawn - value) ** 2, axis=0))

    def _on(self, data: xr.Dataset, values: np.ndarray) -> xr.DataArray:
        """From the first record's points to the data's."""
        movie = self.fit.posteriors[0].record.movie
        own = xr.DataArray(values, {axis: movie.points[axis] for axis in movie.space})
        found = own.interp({axis: fields.coordinate(data, axis) for axis in movie.space})
        coords = {axis: data[axis].variable for axis in movie.space if axis in data.coords}
        order = [dim for dim in next(iter(data.values())).dims if dim in found.dims]
        return xr.DataArray(found.variable.transpose(*order, ...), coords)

    def _residuals(self, name: str) -> list[xr.Dataset]:
        """The frames less the fit."""
        return [
            xr.DataArray(
                np.where(one.record.valid, own * one.record.scale.spread, np.nan), one.record.movie.points
            ).to_dataset(name=name)
            for one, own in zip(self.fit.posteriors, self.fit.residuals, strict=True)
        ]

    def _notes(self, measurement: Measurement) -> list[str]:
        notes = notes_on(measurement.repeats, self.forms)
        notes.append("For the mobile fraction, the first frame is taken as the one just after the bleach.")
        if self.fades and self.fit.is_partly_immobile:
            notes.append("The immobile part fades with the rest, and the source is its mean over time.")
        if self.fit.posteriors[0].prior.pattern:
            notes.append("A pattern lies still beside the spot, which makes the mobile fraction less sure.")
        return notes


def _equation(law: Law) -> Equation:
    equation = Equation.of(law)
    assert equation
    return equation
