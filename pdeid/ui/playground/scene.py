"""What the Playground's controls describe, as a call of `simulate`."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from pdeid.equations import Coefficients, Equation, equation_with
from pdeid.errors import InputError
from pdeid.simulation import simulate
from pdeid.simulation.scenery import painted, shaken, walled
from pdeid.simulation.square import INSULATED, SIDES

# Every other point of these gives the 21 × 21 × 500 that the paper's features are made for.
POINTS, FRAMES = 41, 500
# The sliders' first steps. Closer to zero, the solver would need minutes.
LEAST_E, LEAST_D = 0.1, 10

EDGES: dict[str, dict[str, Any]] = {
    "zero": {},
    "insulated": dict.fromkeys(SIDES, INSULATED),
    "raised": {"left": 1, "bottom": 0.6},
    "shaken": {"left": shaken},
}
# A stroke is its brush's letter and then x,y,x,y,… in hundredths, which keeps a painting short in a link.
BRUSHES = {"hill": "h", "hollow": "o", "wall": "w"}
MOST_PAINT = 3000
_PAIR = r"(?:100|\d\d?),(?:100|\d\d?)"
PAINTING = rf"(?a)\A(?=.{{0,{MOST_PAINT}}}\Z)(?:[how]{_PAIR}(?:,{_PAIR})*)*\Z"

# Coefficients matter only up to a common factor, so one c serves all eight. The ratios are the paper's.
PRESETS = {
    2 * row + column + 1: {"e": e, "d": d, "c": 200, "bx": bx, "by": by}
    for row, (e, d) in enumerate(((0, 40), (0, 0), (1, 0), (1, 200)))
    for column, (bx, by) in enumerate(((0, 0), (1600, 1200)))
}
SETTINGS_OF_SCENES = {
    "Double slit": {
        "edges": "shaken",
        "paint": "w30,0,30,26w30,46,30,54w30,74,30,100",
        "duration": 0.1,
        "grid": 0,
    },
    "Pond": {"edges": "insulated", "paint": "h35,40", "duration": 0.15, "grid": 0},
    "Face": {
        "edges": "zero",
        "paint": "h35,68h65,68o25,40,37,28,50,25,63,28,75,40",
        "duration": 0.05,
        "grid": 0,
    },
    "Paper's square": {"edges": "raised", "paint": "", "duration": 0.05, "grid": POINTS},
}


@dataclass(frozen=True)
class Scene:
    e: float
    d: float
    c: float
    bx: float
    by: float
    edges: str
    paint: str
    duration: float
    grid: int  # The solver's points a side, or 0 to suit the equation.
    noise: float
    seed: int

    @property
    def coefficients(self) -> Coefficients:
        return Coefficients(self.e, self.d, self.c, self.bx, self.by)

    @property
    def equation(self) -> Equation:
        return equation_with(self.e > 0, self.d > 0, bool(self.bx or self.by))

    @property
    def refine(self) -> int:
        """A wave keeps its fine detail, and its steps are cheap."""
        return self.grid // (POINTS - 1) or (4 if self.e else 2)

    @property
    def numbers(self) -> dict[str, Any]:
        """The arguments of `simulate` that are plain numbers."""
        sampling = {"nx": POINTS, "ny": POINTS, "frames": FRAMES, "dt": round(self.duration / FRAMES, 12)}
        return self.coefficients._asdict() | sampling | {"refine": self.refine}

    def strokes(self, brush: str) -> list[list[int]]:
        if brush != "wall" and self.equation.steady:  # It has no start.
            return []
        return strokes_in(self.paint, brush)

    def simulated(self, **changes: Any) -> xr.DataArray:
        """The movie without its noise."""
        if 0 < self.e < LEAST_E or (not self.e and 0 < self.d < LEAST_D):
            raise InputError(
                f"This is over too fast to film. Make e at least {LEAST_E} or d at least {LEAST_D}, or zero."
            )
        hills, hollows, walls = map(self.strokes, BRUSHES)
        u = simulate(
            **self.numbers | changes,
            initial=painted(hills, hollows) if hills or hollows else None,
            mask=walled(walls) if walls else None,
            sides=EDGES[self.edges],
        )
        if np.isnan(u.values[0]).all():
            raise InputError("The walls cover the whole square. Undo a stroke, or clear them.")
        return u


def strokes_in(painting: str, brush: str) -> list[list[int]]:
    found = re.findall(f"{BRUSHES[brush]}([0-9,]+)", painting)
    return [[int(number) for number in stroke.split(",")] for stroke in found]


def stroke_text(brush: str, points: list[list[float]]) -> str:
    """A path on the unit square, without the points that lie too near the last one to matter."""
    first, *others = np.rint(100 * np.clip(points, 0, 1)).astype(int)
    kept = [first]
    for point in others:
        if np.hypot(*(point - kept[-1])) >= 4:
            kept.append(point)
    return BRUSHES[brush] + ",".join(map(str, np.ravel(kept)))
