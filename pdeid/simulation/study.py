"""A study: how many samples of each equation, drawn from which ranges."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdeid.checks import number, one_of, whole
from pdeid.equations import FURTHER, TERMS, Equation, equations_from
from pdeid.equations.further import checked_further
from pdeid.errors import InputError

Range = tuple[float, float]

DT = 1e-4
# Each range's name in a sentence, and its limits. The upper ones bound the steps that a sample takes.
_RANGES: dict[str, tuple[str, dict[str, float]]] = {
    "diffusivity": ("diffusivity", {"above": 0, "most": 1_000}),
    "stiffness": ("wave stiffness c", {"above": 0, "most": 1_000_000}),
    "damping": ("damping", {"above": 0, "most": 1_000_000}),
    "peclet": ("Péclet number", {"above": 0}),
    "direction": ("direction", {}),
    "edge_value": ("edge value", {"least": -1_000_000, "most": 1_000_000}),
    "decay": ("decay k/c", {"above": 0, "most": 10_000}),
    "anisotropy": ("anisotropy", {"above": 1, "most": 8}),
}


@dataclass(frozen=True)
class Study:
    """The defaults are the paper's experiment. Each range is (low, high), and draws from it are uniform.

    samples, seed: how many of each equation, and which.
    noise: white, as a share of the field's standard deviation.
    points, frames, solver_points: the movie's size, and the solver's points a side.
    diffusivity, stiffness, damping: the ranges of c without u_tt, of c with it, and of d with it.
    peclet, direction: those of |B|/c, and of B's angle in radians.
    edge_value: that of the left and the bottom side's values.
    setup: the starts, sides and shapes, "paper" or "varied".
    further, decay, anisotropy: the terms beyond the paper's, as in `Study.wide`, and their ranges.

    >>> len(pdeid.Study(samples=64, noise=0.1, damping=(50, 100)).equations)
    8
    """

    samples: int = 384  # per equation
    noise: float = 0.0  # white, as a share of the field's standard deviation
    seed: int = 0
    solver_points: int = 41
    points: int = 21
    frames: int = 500
    diffusivity: Range = (3.0, 11.0)  # c of equations 1 and 2
    stiffness: Range = (100.0, 300.0)  # c of the waves
    damping: Range = (150.0, 300.0)  # d of the damped waves
    peclet: Range = (8.0, 16.0)  # |B|/c
    direction: Range = (0.3, 1.27)  # of B, in radians from the x axis
    edge_value: Range = (1.0, 10.0)
    setup: str = "paper"  # or "varied": which starts, edges and outlines
    further: tuple[str, ...] = ()  # optional terms beyond the paper's three: "decay", "anisotropy"
    decay: Range = (10.0, 100.0)  # k/c
    anisotropy: Range = (1.5, 4.0)  # the greatest diffusivity over the least, in any direction

    @classmethod
    def varied(cls, **changes: Any) -> "Study":
        """Random smooth starts; fixed, insulated and driven edges; masks; wide ranges; noise."""
        varied = cls(
            setup="varied",
            noise=0.1,
            diffusivity=(0.5, 8.0),
            stiffness=(100.0, 1500.0),
            damping=(20.0, 200.0),
            peclet=(2.0, 16.0),
            direction=(0.0, 6.28),
        )
        return replace(varied, **changes)

    @classmethod
    def wide(cls, **changes: Any) -> "Study":
        """The varied study with a decay k·u and anisotropy as further terms, for 32 equations.

        changes: any of the study's fields.

        >>> print(pdeid.Study.wide(samples=4).equations[13].text)
        u_tt − c∇²u + k·u = 0
        """
        return cls.varied(**{"further": ("decay", "anisotropy")} | changes)

    def __post_init__(self) -> None:
        checked = {
            "further": checked_further(self.further),
            "samples": whole("samples", self.samples, 1, 100_000),
            "noise": number("noise", self.noise, 0, 100),
            "seed": whole("seed", self.seed, 0),
            "solver_points": whole("solver_points", self.solver_points, 5, 641),
            "points": whole("points", self.points, 5, 161),
            "frames": whole("frames", self.frames, 5, 5_000),
            "setup": one_of("setup", self.setup, ("paper", "varied")),
        } | {name: _checked_range(name, getattr(self, name)) for name in _RANGES}
        for name, value in checked.items():
            object.__setattr__(self, name, value)

        if self.edge_value == (0, 0):
            raise InputError("With every edge value at zero nothing moves. Give a range such as 1 to 10.")
        cells = self.solver_points - 1
        if cells % (self.points - 1):
            choices = ", ".join(str(k * (self.points - 1) + 1) for k in (1, 2, 3, 4))
            raise InputError(
                f"The movie's {self.points} points must lie on the solver's grid: "
                f"solver_points must be one of {choices}, …, not {self.solver_points}."
            )
        if self.peclet[1] > cells:
            raise InputError(
                f"A Péclet number of {self.peclet[1]:g} is too steep for a solver grid of "
                f"{self.solver_points} points. Keep it at most {cells}, or raise solver_points."
            )

    @property
    def terms(self) -> tuple[str, ...]:
        """Those that an equation may have or lack."""
        return TERMS + self.further

    @property
    def equations(self) -> dict[int, Equation]:
        return equations_from(self.further)

    @property
    def coords(self) -> dict[str, np.ndarray]:
        side = np.linspace(0, 1, self.points)
        return {"t": DT * np.arange(self.frames), "x": side, "y": side}

    def bearing_on(self, equation: Equation) -> "Study":
        """This study with all that cannot affect one equation's samples set to fixed values: a cache key."""
        used = {
            "diffusivity": equation.u_t and not equation.u_tt,
            "stiffness": equation.u_tt,
            "damping": equation.u_t and equation.u_tt,
            "peclet": equation.convection,
            "direction": equation.convection,
        } | {term: term in equation.further for term in FURTHER}
        unused: dict[str, Any] = {name: (2.0, 2.0) for name, needed in used.items() if not needed}
        return replace(self, samples=1, **unused)


def study_or(study: Any, **defaults: Any) -> Study:
    """`study`, checked to be one; for None, the study with these `defaults`."""
    if study is not None and not isinstance(study, Study):
        raise InputError(f"study must be a Study, such as pdeid.Study(samples=32), not {study!r:.80}.")
    return study or Study(**defaults)


def _checked_range(name: str, value: Any) -> Range:
    label, limits = _RANGES[name]
    ends = list(value) if np.iterable(value) and not isinstance(value, str | dict) else []
    if len(ends) != 2:
        raise InputError(f"{name} must be a range (low, high), not {value!r:.80}.")
    low, high = (number(f"The {label}", end, **limits) for end in ends)
    if low > high:
        raise InputError(f"The {label} range, {low:g} to {high:g}, is empty. Put the lower end first.")
    return low, high
