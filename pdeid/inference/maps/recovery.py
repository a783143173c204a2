"""The source that an immobile fraction gives after photobleaching.

If a share f of the start u₀ stays where it is, then u_t = c∇²(u − f·u₀): a source −c·f·∇²u₀. So every steady
source has ∇²u₀ beside its splines. One number is seen through noise that hides a free map.
"""

from dataclasses import replace

import numpy as np

from pdeid.equations.calculus import partial
from pdeid.equations.expression import Call, Derivative, Expression, Symbol, field
from pdeid.equations.law import Law
from pdeid.preparation.movie import Movie
from pdeid.weak_form.bumps import ORDERS
from pdeid.weak_form.rows import CHANCE, pooled
from pdeid.weak_form.system import WeakForm

# No equation of a user's can hold these names.
START, IMMOBILE = Symbol("∇²u₀", "axis"), Symbol("immobile part", "parameter")


def source_of(law: Law) -> Call | None:
    """The map over all of space that stands alone in one field's equation of first order in time."""
    if len(law.fields) > 1 or law.order(law.fields[0]) != 1:
        return None
    (residual,) = law.residuals.values()
    for call in law.unknowns.values():
        others = (Expression([part]) for part in residual.parts.items() if part[0] != ((call, 1),))
        if sorted(map(str, call.arguments)) == list(law.space) and all(
            call not in one.atoms for one in others
        ):
            return call
    return None


def with_immobile_part(law: Law) -> Law:
    if not (source := source_of(law)):
        return law
    ((name, residual),) = law.residuals.items()
    return replace(law, residuals={name: residual + partial(residual, source) * IMMOBILE * START})


def immobile_fraction(law: Law, source: Call) -> Expression | None:
    """In the law's numbers, if it has c∇²u."""
    ((name, residual),) = law.residuals.items()
    c, *others = (partial(residual, Derivative(field(name), 2 * axis)) for axis in law.space)
    if c.varies or not c.parts or any(one != c for one in others):
        return None
    return -partial(residual, source) * IMMOBILE / c


def start_in_modes(form: WeakForm, name: str) -> np.ndarray:
    """∇²u₀ in the data's own units, from the first frame, with each mode kept as far as it is signal."""
    basis, noise = replace(form.basis, time=np.eye(ORDERS, 1)[..., None]), form.noise[name]
    curvatures = [2 * axis for axis in form.movie.space]
    modes = basis.integrals(form.movie.values[name][:1], curvatures).sum(axis=0)
    variance = basis.noise(curvatures).of_product(np.ones((len(curvatures),) * 2)) * (
        noise.long_wave + noise.fixed
    )
    signal = (pooled(modes**2 / variance) - CHANCE).clip(0)
    return (modes * signal / (1 + signal))[0] * form.movie.scales[name].spread


def start_of(form: WeakForm, name: str) -> np.ndarray:
    """The same on the movie's points."""
    basis = replace(form.basis, time=np.eye(ORDERS, 1)[..., None])
    return basis.synthesis(start_in_modes(form, name)[None], {"": 1.0})[0]


def is_a_dark_spot(movie: Movie) -> bool:
    """Whether the first frames dip further below their usual level than they rise above it."""
    first = next(iter(movie.values.values()))[:3, movie.valid].mean(axis=0)
    return bool(np.mean((first - np.median(first)) ** 3) < 0)
