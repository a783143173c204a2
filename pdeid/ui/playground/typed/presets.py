"""Equations to start from, each with a square and a start that show it well."""

from dataclasses import dataclass
from typing import Any

from pdeid.ui.playground.typed.sketch import Sketch


@dataclass(frozen=True)
class Preset:
    equation: str
    sliders: dict[str, tuple[float, float, float]]  # Each parameter's least, first and greatest value.
    about: str
    size: float
    until: float
    start: str = "paint"
    strokes: str = ""
    patches: str = ""
    boundary: str = "insulated"

    @property
    def settings(self) -> dict[str, Any]:
        same = ("equation", "start", "strokes", "patches", "size", "until", "boundary")
        values = {name: first for name, (_, first, _) in self.sliders.items()}
        return {name: getattr(self, name) for name in same} | {"values": values}

    def sketch(self, **changes: Any) -> Sketch:
        return Sketch.of(self.settings | {"noise": 0, "seed": 0} | changes)


PRESETS = {
    "Fisher": Preset(
        "u_t = D*lap(u) + r*u*(1 - u)",
        {"D": (0.1, 0.5, 2), "r": (0, 1, 2)},
        "Colonies fill up, and spread at a steady speed. Below zero, they blow up.",
        size=40,
        until=10,
        strokes="h30,35h68,62",
    ),
    "Allen–Cahn": Preset(
        "u_t = D*lap(u) + r*(u - u**3)",
        {"D": (0.2, 1, 3), "r": (0, 1, 2)},
        "The field settles at +1 or −1, and the borders between the two straighten out.",
        size=30,
        until=15,
        start="paint + random/5",
    ),
    "Burgers": Preset(
        "u_t = nu*lap(u) - a*u*u_x",
        {"nu": (0.03, 0.1, 0.4), "a": (-2, 1, 2)},
        "The field carries itself: hills go one way and hollows the other, and their fronts steepen.",
        size=10,
        until=8,
        strokes="h20,30,20,70,30,70,30,30o75,50",
    ),
    "Bending plate": Preset(
        "u_tt = -k*lap(lap(u)) - d*u_t",
        {"k": (0.1, 1, 2), "d": (0, 0, 1)},
        "Short ripples outrun long ones, so a tap makes no single ring.",
        size=20,
        until=5,
        strokes="h35,40",
        boundary="held",
    ),
    "Turing spots": Preset(
        "u_t = lap(u) + a - u + u**2*v; v_t = D*lap(v) + b - u**2*v",
        {"a": (0.02, 0.1, 0.3), "b": (0.6, 0.9, 1.5), "D": (5, 14, 30)},
        "u feeds on v, which spreads faster. Spots appear at a spacing of their own, and stay.",
        size=40,
        until=80,
        start="a + b + paint/2 + random/10; b/(a + b)**2 + random/50",
    ),
    "Spiral waves": Preset(
        "u_t = D*lap(u) + u - (u**2 + v**2)*(u - b*v); v_t = D*lap(v) + v - (u**2 + v**2)*(v + b*u)",
        {"D": (0.5, 1, 2), "b": (-2, 1.2, 2)},
        "Every point oscillates. Around the one place that cannot, the waves wind up.",
        size=40,
        until=30,
        start="tanh((x - L/2)/3) + paint; tanh((y - L/2)/3)",
    ),
    "Heat, paint c": Preset(
        "u_t = div(c(x,y)*grad(u))",
        {"c": (0.2, 1, 2)},
        "Hot and cold spots even out sooner where c is large.",
        size=20,
        until=2,
        start="paint + random/2",
        patches="h28,58,42,72o66,34",
    ),
    "Wave, paint c": Preset(
        "u_tt = div(c(x,y)*grad(u))",
        {"c": (0.2, 1, 2)},
        "A ring runs faster where c is large, and bends towards where it is small.",
        size=20,
        until=30,
        strokes="h20,20",
        patches="h28,58,42,72o66,34",
    ),
}


def preset_for(equation: str) -> Preset | None:
    return next((preset for preset in PRESETS.values() if preset.equation == equation), None)
