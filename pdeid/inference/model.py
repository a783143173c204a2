"""`Model`: an equation with its numbers. The solvers and the plots load on first use, as they are slow to."""

import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from pdeid import fields
from pdeid.checks import one_of, whole
from pdeid.equations import export
from pdeid.equations.binding import checked_values, numbers_of, unbound
from pdeid.equations.latex import latex_of
from pdeid.equations.law import Law
from pdeid.equations.parser import axes_named
from pdeid.equations.syntax import with_numbers
from pdeid.errors import InputError
from pdeid.inference import display
from pdeid.outputs import check_target, write_whole
from pdeid.plots.functions import function_panels
from pdeid.plots.panels import Panel, model_panels


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """One equation for each field. `pdeid.fit` and `pdeid.identify` make one from data.

    equation: its text, such as "u_t = D*lap(u) + u*(1 - u)".
    parameters: a value for each name in it; for an unknown function, a DataArray.

    A fitted model also has `intervals` (95%) and `units` by the same names, `derived` figures, a usual
    `name`, its `misfit`, whether it `holds` and the `reason`, and its `assumptions`.

    >>> print(pdeid.Model("u_t = D*lap(u) + u*(1 - u)", {"D": 0.5}))
    u_t = 0.5*lap(u) + u*(1 - u)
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
    data: tuple[xr.Dataset, ...] = ()  # the repeats, from `fields.repeats_of`, named as in `law`
    bound: Law | None = None  # the equation as read for those data: real, and with their axes
    residuals: Callable[[], list[xr.Dataset]] | None = None  # one for each repeat

    def __post_init__(self) -> None:
        if self.bound is None:
            object.__setattr__(self, "parameters", checked_values(self.equation, self.parameters))
        if self.holds is not None:
            object.__setattr__(self, "holds", bool(self.holds))

    @cached_property
    def law(self) -> Law:
        return self.bound or unbound(self.equation, self.parameters)

    @property
    def latex(self) -> str:
        """The equation with its numbers, with no dollar signs around it."""
        return latex_of(self._text(digits=4))

    @cached_property
    def residual(self) -> xr.DataArray:
        """Where and when the equation misfits. Coupled fields lie along an axis `field`.

        Repeats on one grid lie along an axis `repeat`. If their grids differ, this is the first one's.
        """
        if self.residuals is None:
            raise InputError("Only a model that was fitted to data has a residual. Use pdeid.fit.")
        first, *others = each = [fields.stacked(one).rename("residual") for one in self.residuals()]
        if others and all(one.coords.equals(first.coords) and one.shape == first.shape for one in others):
            return xr.concat(each, fields.REPEAT).assign_coords({fields.REPEAT: range(len(each))})
        return first.assign_coords({fields.REPEAT: 0}) if others else first

    def simulate(
        self,
        initial: xr.DataArray | xr.Dataset,
        t: Any = None,
        edges: str = "insulated",
        velocity: Any = None,
        budget: float | None = None,
    ) -> xr.DataArray | xr.Dataset:
        """The movie that the equation makes, in the units of `initial` and on its points.

        initial: the start, over one to three of x, y and z, with NaN in holes. For coupled fields or known
            inputs, a Dataset. For a steady equation it gives the edges' values and a first guess.
        t: the times of the frames. The first is the start's, unless that has an earlier `t` of its own.
        edges: "insulated", "held" at the start's values, or "periodic".
        velocity: u_t at the start, for an equation with u_tt. By default the field starts at rest.
        budget: about how many seconds of one core it may take; by default 120. A longer run is refused early,
            and a finer grid is tried only if there is room for it.

        >>> x = np.linspace(0, np.pi, 33)
        >>> start = xr.DataArray(np.sin(x), {"x": x})
        >>> u = pdeid.Model("u_t = u_xx").simulate(start, [0, 1, 2], edges="held")
        >>> u.max("x").values.round(3)
        array([1.   , 0.368, 0.135])
        """
        from pdeid.simulation.initial import simulate_from

        return simulate_from(self.equation, self.parameters, initial, t, edges, velocity, budget)

    def replay(self, repeat: int = 0) -> xr.Dataset:
        """The equation simulated from the data's own start, with the edges following the data.

        The Dataset holds `data`, `replay`, `difference` and `error`: the root mean square of the difference,
        as a share of the data's standard deviation. A large field is averaged down first.

        repeat: which of the repeats.

        >>> model = pdeid.fit(pdeid.load("data/colony.mat"), "u_t = D*lap(u) + r*u*(1 - u/K)")
        >>> model.replay().difference.dims
        ('t', 'x', 'y')
        """
        from pdeid.simulation.replay import replay

        return replay(self.law, self.parameters, self._repeat(repeat))

    def forecast(self, t: Any, edges: str | None = None, repeat: int = 0) -> xr.DataArray | xr.Dataset:
        """The field at later times, on from the data's last frame.

        t: those times, as the data's own t gives them.
        edges: as for `simulate`. By default, the kind that best reproduces the data's last frames.
        repeat: which of the repeats.

        >>> model = pdeid.fit(pdeid.load("data/colony.mat"), "u_t = D*lap(u) + r*u*(1 - u/K)")
        >>> model.forecast([20, 30]).mean(["x", "y"]).values.round(1)  # It fills the dish.
        array([1., 1.])
        """
        from pdeid.simulation.forecast import forecast

        return forecast(self.equation, self.law, self.parameters, self._repeat(repeat), t, edges)

    def plot(self) -> Any:
        """A HoloViews layout of any maps, the data, their replay, the difference and the residual.

        >>> model = pdeid.fit(pdeid.load("data/colony.mat"), "u_t = D*lap(u) + r*u*(1 - u/K)")
        >>> type(model.plot()).__name__
        'Layout'
        """
        from pdeid.plots.verdict import layout

        return layout(self._panels())

    def save_figure(self, path: str | PathLike[str]) -> None:
        """Write what `plot` shows, under the equation, as a figure two columns wide.

        path: its name, which ends in .pdf, .svg or .png.

        >>> model = pdeid.fit(pdeid.load("data/colony.mat"), "u_t = D*lap(u) + r*u*(1 - u/K)")
        >>> model.save_figure("fit.pdf")
        """
        from pdeid.plots.printed import FORMATS, printed

        kind = one_of("The figure's suffix", Path(path).suffix.lower().removeprefix("."), FORMATS)
        check_target(path)
        write_whole(path, printed(self._panels(), list(map(latex_of, self.shown.equations)), kind))

    def to_sympy(self) -> list[Any]:
        """A SymPy `Eq` for each field, with the numbers in place. A name with no value stays a symbol.

        >>> pdeid.Model("u_t = D*u_xx").to_sympy()
        [Eq(Derivative(u(t, x), t), D*Derivative(u(t, x), (x, 2)))]
        """
        timed = "t" in (fields.axes_of(self.data[0]) if self.data else axes_named(self.equation))
        axes = "t" * timed + self.law.space
        return export.to_sympy(self.law, numbers_of(self.parameters), axes)

    def to_pde(self, **options: Any) -> Any:
        """A py-pde `PDE`. With u_tt it has two fields, u and u_t.

        options: keywords of `PDE`, such as `bc`.

        >>> pdeid.Model("u_tt = 4*lap(u)").to_pde(bc={"value": 0}).variables
        ('u', 'u_t')
        """
        return export.to_pde(self.law, numbers_of(self.parameters), **options)

    def to_dict(self) -> dict[str, Any]:
        """In types that JSON takes. A map is described in words, and an unbounded interval ends in None.

        >>> pdeid.Model("u_t = D*u_xx", {"D": 0.5}).to_dict()["parameters"]
        {'D': 0.5}
        """
        named = {"model": str(self), "model_intervals": self.intervals}
        same = ("equation", "name", "parameters", "units", "derived", "misfit", "holds", "reason")
        return display.plain(named | {name: getattr(self, name) for name in (*same, "assumptions")})

    def summary(self) -> str:
        """The equation, its parameters with their units and intervals, and whether it holds.

        >>> print(pdeid.Model("u_t = D*u_xx", {"D": 0.5}).summary())
        u_t = 0.5*u_xx
          D   0.5
        """
        return self.shown.text()

    @property
    def shown(self) -> display.Summary:
        derived = display.figures(self.derived, self.units, self.intervals)
        rows = display.figures(self.parameters, self.units, self.intervals)
        rows += [(name.replace("_", " "), value, note) for name, value, note in derived]
        verdict = display.verdict(self.holds, self.misfit, self.reason)
        equations = self._text(digits=4).split("; ")
        return display.Summary(self.name, equations, self.latex, rows, verdict, self.assumptions)

    def _repeat(self, repeat: int) -> xr.Dataset:
        if not self.data:
            raise InputError("This model has no data. Use model.simulate, or get a model from pdeid.fit.")
        return self.data[whole("repeat", repeat, 0, len(self.data) - 1)]

    def _panels(self) -> list[list[Panel]]:
        u = self._repeat(0)
        try:
            replay = self.replay()
        except InputError as error:
            warnings.warn(f"The figure has no replay. {error}", stacklevel=3)
            replay = None
        functions = function_panels(self.parameters, self.intervals, self.law)
        return model_panels(u, replay, self.residual if self.residuals else None, functions)

    def _text(self, digits: int) -> str:
        return with_numbers(self.equation, numbers_of(self.parameters), digits)

    def __str__(self) -> str:
        return self._text(digits=10)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self.shown.html()

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def __getstate__(self) -> dict[str, Any]:
        """A function that an estimator made cannot be pickled, so its values go instead."""
        return vars(self) | {"residuals": self.residuals and partial(list, self.residuals())}
