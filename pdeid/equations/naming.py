"""The usual name of an equation from the library, and the figures that people quote for it."""

from collections.abc import Iterator, Mapping, Set

import numpy as np

from pdeid.equations.dimensions import Powers

# By its groups, with u for the field and no constant. A parameter that follows must have the sign shown.
_NAMES = {
    "u_t diffusion u": "diffusion with a linear reaction",
    "u_t diffusion convection u": "convection-diffusion with a linear reaction",
    "u_t diffusion anisotropy": "anisotropic diffusion",
    "u_t convection": "advection",
    "u_t diffusion u u**2 -r2": "Fisher–KPP",
    "u_t diffusion u u**3 -r3": "Allen–Cahn",
    "u_t diffusion u u**2 u**3 -r3": "Nagumo",
    "u_t diffusion convection2": "Burgers",
    "u_t convection2": "inviscid Burgers",
    "u_t diffusion2": "porous medium",
    "u_t diffusion3": "porous medium",
    "u_t diffusion2 anisotropy2": "anisotropic porous medium",
    "u_t convection2 third": "Korteweg–de Vries",
    "u_t convection3 third": "modified Korteweg–de Vries",
    "u_t convection2 third diffusion": "Korteweg–de Vries–Burgers",
    "u_t convection2 diffusion fourth -c": "Kuramoto–Sivashinsky",
    "u_t diffusion fourth u u**3 -c": "Swift–Hohenberg",
    "u_t diffusion fourth u u**2 u**3 -c": "Swift–Hohenberg",
    "u_t diffusion diffusion3 fourth -c": "Cahn–Hilliard",
    "u_tt diffusion u -r1": "Klein–Gordon",
    "u_tt diffusion u u**3": "nonlinear Klein–Gordon",
    "u_tt diffusion anisotropy": "anisotropic wave",
    "u_tt diffusion viscosity": "viscous wave",
    "u_tt fourth": "bending plate",
    "u_tt u_t fourth": "damped bending plate",
    "diffusion": "Poisson",
    "diffusion u -r1": "screened Poisson",
    "diffusion u +r1": "Helmholtz",
}


def usual_name(groups: Set[str], values: Mapping[str, float]) -> str | None:
    """`values` are the parameters by the library's own names."""
    for pattern, name in _NAMES.items():
        signed = [word for word in pattern.split() if word[0] in "+-"]
        signs_agree = all(float(f"{word[0]}1") * values.get(word[1:], 0) > 0 for word in signed)
        if set(pattern.split()) - set(signed) == groups - {"1"} and signs_agree and (len(groups) > 1):
            return name
    return None


def figures(
    groups: Set[str], values: Mapping[str, float], field: str, space: str
) -> Iterator[tuple[str, float, Powers]]:
    """Each figure's name, value and dimension."""
    order = 2 if "u_tt" in groups else int("u_t" in groups)
    c, s, r1, r2 = values.get("c", float(not order)), *(values.get(name, 0.0) for name in ("s", "r1", "r2"))
    reactions = groups & {"u", "u**2", "u**3"}
    if order == 2 and c > 0:
        yield "wave_speed", c**0.5, {"x": 1, "t": -1}
    if reactions == {"u"} and r1 < 0 < c:
        yield "decay_length", (-c / r1) ** 0.5, {"x": 1}
    if reactions == {"u"} and r1 < 0 and order == 1:
        yield "decay_time", -1 / r1, {"t": 1}
    if reactions == {"u"} and s:
        yield "ambient_level", -s / r1, {field: 1}
    if reactions == {"u", "u**2"} and order == 1 and c > 0 > r2 and (square := r1**2 - 4 * s * r2) > 0:
        yield "growth_rate", square**0.5, {"t": -1}
        yield "carrying_capacity", (r1 + square**0.5) / (-2 * r2), {field: 1}
        yield "front_speed", 2 * (c * square**0.5) ** 0.5, {"x": 1, "t": -1}
    if "anisotropy" in groups:
        values = {f"c{space[0] * 2}": 1.0} | dict(values)
        tensor = [[values.get(f"c{min(a, b)}{max(a, b)}", 0.0) for a in space] for b in space]
        principal, ways = np.linalg.eigh(tensor)
        labels = ("minor", "middle", "major") if len(space) == 3 else ("minor", "major")
        for label, value in reversed(list(zip(labels, principal.tolist(), strict=True))):
            yield f"c_{label}", value, {"x": 2, "t": -order} if order else {}
        if len(space) == 2:
            yield "major_angle_in_degrees", float(np.degrees(np.arctan2(ways[1, -1], ways[0, -1])) % 180), {}
