"""A law's numbers, maps and curves from the weak form: first coarsely, to weigh the rows, and then finely."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from pdeid.equations.expression import Call, Expression, Symbol
from pdeid.equations.law import Law
from pdeid.errors import InputError
from pdeid.inference.estimation import Estimation, orders_of
from pdeid.inference.maps.design import Design
from pdeid.inference.maps.regression import Regression
from pdeid.inference.maps.rows import Rows
from pdeid.weak_form.layout import BUMPS_PER_WAVE, basis_for
from pdeid.weak_form.system import WeakForm

COARSE, FINE = 64, 500  # coefficients of a map
BUMPS = {1: 100, 2: 26, 3: 12}  # along each axis, at least
MOST_ROWS = 3000
COPIES = 3  # of the noise. Their own chance adds a third to that of the movie's noise in the columns.
COARSE_STEPS, FINE_STEPS = 3, 4
REVISIONS = 4, 8  # of the smoothness, in a coarse and in a fine step


def estimate(law: Law, forms: Sequence[WeakForm], sizes: Mapping[str, float]) -> Regression:
    """`sizes` are the unknowns' natural ones."""
    _refuse_shared_factors(law)
    finer = [_finer(form, orders_of(law)) for form in forms]
    repeats = [Rows(form, law.fields, MOST_ROWS, COPIES, n) for n, form in enumerate(finer)]
    design = Design(law, repeats, COARSE)
    start = sizes if design.is_linear else _as_numbers(law, forms, sizes)
    if design.is_homogeneous:
        start = {**start, next(iter(law.unknowns)): 1.0}
    theta = np.concatenate(
        [np.full(spline.size, start.get(name, 0.0)) for name, spline in design.splines.items()]
    )
    for _ in range(COARSE_STEPS * (1 if design.is_linear else 2)):
        theta = Regression(design, theta, REVISIONS[0]).theta

    fine = Design(law, repeats, FINE)
    theta = fine.taken_from(design, theta)
    for _ in range(1 if design.is_linear else FINE_STEPS):
        fit = Regression(fine, theta, REVISIONS[1])
        step, theta = fit.theta - theta, fit.theta
        if all(np.std(step[place]) < 0.03 * fit.sizes[name] for name, place in fine.places.items()):
            break
    return fit


def _refuse_shared_factors(law: Law) -> None:
    """In k·D(x), neither can be told from the other."""
    terms = [Expression([part]) for residual in law.residuals.values() for part in residual.parts.items()]
    for number, (name, call) in product(law.parameters, law.unknowns.items()):
        own = [term for term in terms if call in term.atoms]
        plain = all(atom == call or not isinstance(atom, Call) for term in own for atom in term.atoms)
        if plain and own == [term for term in terms if number in term.names("parameter")]:
            raise InputError(
                f"{number} only multiplies {name}, so the data cannot tell them apart. Leave it out."
            )


def _finer(form: WeakForm, orders: tuple[int, int]) -> WeakForm:
    """With test functions that can follow a fine map."""
    movie = form.movie
    waves = {axis: max(movie.waves[axis], BUMPS[len(movie.space)] / BUMPS_PER_WAVE) for axis in movie.space}
    fixed = any(own.fixed for own in form.noise.values())
    return replace(
        form, basis=basis_for(replace(movie, waves=movie.waves | waves), orders, form.correlation, fixed)
    )


def _as_numbers(law: Law, forms: Sequence[WeakForm], sizes: Mapping[str, float]) -> Mapping[str, float]:
    """The best fit with every unknown function level."""
    residuals = {
        name: one.mapped(
            lambda atom: (
                Symbol(atom.name, "parameter")
                if isinstance(atom, Call) and atom.name in law.unknowns
                else atom
            )
        )
        for name, one in law.residuals.items()
    }
    return {**sizes, **Estimation(replace(law, residuals=residuals), forms, sizes).values}
