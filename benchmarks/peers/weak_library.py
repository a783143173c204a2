"""PySINDy's weak form with a library of the same reach as `identify`'s.

It gets every help that a user could give it: the true left-hand side, Laplacians as single columns,
normalised columns, no subdomain that touches a hole, and the threshold and ridge that turn out best.
"""

import warnings
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pysindy as ps
import sympy
import xarray as xr

from testbed.laws.comparison import monomials, true_equations
from testbed.laws.terms import split

# How many subdomains, and their half-width as a share of each axis. The second is the best of four choices on
# the tuning seeds, by the number of right answers.
DEFAULTS, MOST_ACCURATE = (100, 1 / 20), (300, 1 / 7)
# STLSQ's threshold and ridge.
SETTINGS = list(
    product([0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3], [1e-10, 1e-4, 1e-3, 1e-2])
)

# A term is a sum of derivatives of a product of fields: (the fields' numbers, ((axes, weight), …)).


def right_by_setting(field, recordings):
    """For each recording of this field, whether each of SETTINGS gives exactly the true terms."""
    recordings = [_real_parts(data) for data in recordings]
    dims = recordings[0][0].dims
    space = [dim for dim in dims if dim != "t"]
    time = split(field.equation)[0][0].partition("_")[2]
    numbers = range(len(recordings[0]))
    lefts = [((n,), _plain(time) if time else _laplacian(space)) for n in numbers]
    rights = library(numbers, space, time)
    truth = monomials(true_equations(field))

    @cache
    def is_right(supports):
        # Distinct numbers, so that no two terms cancel.
        sides = [sum((n + 1) * _symbolic(rights[n], dims) for n in support) for support in supports]
        equations = [sympy.Eq(_symbolic(left, dims), side) for left, side in zip(lefts, sides, strict=True)]
        return monomials(equations) == truth

    return [
        [is_right(_supports(columns[:, len(lefts) :], columns[:, : len(lefts)], *one)) for one in SETTINGS]
        for columns in weak_columns(recordings, lefts + rights, field.seed)
    ]


def discover(data, time, subdomains):
    """The terms of each field's equation, at one threshold. `time` is the left side's axes."""
    parts = _real_parts(data)
    numbers, space = range(len(parts)), [dim for dim in parts[0].dims if dim != "t"]
    lefts = [((n,), _plain(time)) for n in numbers]
    (columns,) = weak_columns([parts], lefts + library(numbers, space, time), 0, subdomains)
    return _supports(columns[:, len(lefts) :], columns[:, : len(lefts)], 0.05, 1e-4)


def library(numbers, space, time):
    """The right-hand terms, where the left has `time` for its axes: "t", "tt" or, if steady, ""."""
    lap = _laplacian(space)
    slopes = [_plain(axis) for axis in space]
    anisotropy = [_plain(a + b) for a, b in combinations(space, 2)]
    anisotropy += [((space[0] * 2, 1), (axis * 2, -1)) for axis in space[1:]]
    linear = slopes + anisotropy
    # A steady law's own derivatives would fit as well as it does, so it is spared the higher ones.
    if time:
        linear += [lap, *(_plain(axis * 3) for axis in space)]
        linear += [tuple((a * 2 + b * 2, 1) for a, b in product(space, space))]
    if time == "tt":
        linear += [_plain("t"), tuple((axes + "t", 1) for axes, _ in lap)]
    polynomial = [
        factors for degree in range(4) for factors in combinations_with_replacement(numbers, degree)
    ]
    return [
        *((factors, _plain("")) for factors in polynomial),
        *(((n,), operator) for n in numbers for operator in linear),
        *(((n,) * power, operator) for n in numbers for power in (2, 3) for operator in [*slopes, lap]),
    ]


def weak_columns(recordings, terms, seed, subdomains=MOST_ACCURATE):
    """For each recording, the terms' integrals over the subdomains, as columns of unit length."""
    first, (count, half_width) = recordings[0][0], subdomains
    span = float(first.x[-1] - first.x[0])  # One unit for all of space keeps a Laplacian isotropic.
    axes = [
        np.linspace(0, 1 if d == "t" else float(first[d][-1] - first[d][0]) / span, n)
        for d, n in first.sizes.items()
    ]

    def orders(along):
        return tuple(along.count(dim) for dim in first.dims)

    derivatives = sorted({orders(along) for _, operator in terms for along, _ in operator})
    products = sorted({factors for factors, _ in terms})
    np.random.seed(seed)  # PySINDy places its subdomains with NumPy's global generator.
    weak = ps.WeakPDELibrary(
        function_library=ps.IdentityLibrary(),
        spatiotemporal_grid=np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1),
        derivative_order=1,
        implicit_terms=True,
        include_interaction=False,
        K=1,
        H_xt=np.array([half_width * axis[-1] for axis in axes]),
    )
    # PySINDy 2.1 raises on its `multiindices` argument, and all derivatives to fourth order cost too much.
    # The plain integrals come first without being asked for.
    weak.K, weak.multiindices, weak.num_derivatives = (
        count,
        np.array(derivatives[1:]),
        len(derivatives) - 1,
    )
    weak._set_up_weights()
    holes = np.isnan(first.values)
    whole = [not holes[np.ix_(*subdomain)].any() for subdomain in weak.inds_k]
    stack = np.ones((*first.shape, len(recordings), len(products)))
    for (r, parts), (p, factors) in product(enumerate(recordings), enumerate(products)):
        for n in factors:
            stack[..., r, p] *= np.nan_to_num(parts[n].values)
    integrals = np.asarray(weak.fit_transform(stack.reshape(*first.shape, -1)))
    integrals = integrals.reshape(count, len(derivatives), len(recordings), len(products))[whole]
    columns = np.array(
        [
            sum(
                w * integrals[:, derivatives.index(orders(a)), :, products.index(factors)]
                for a, w in operator
            )
            for factors, operator in terms
        ]
    ).T
    return columns / np.linalg.norm(columns, axis=1, keepdims=True)


def _supports(right, left, threshold, ridge):
    with warnings.catch_warnings(action="ignore"):  # A threshold may leave no term.
        fit = ps.STLSQ(threshold=threshold, alpha=ridge, unbias=False).fit(right, left)
    return tuple(tuple(np.flatnonzero(row).tolist()) for row in fit.coef_)


def _real_parts(data):
    if isinstance(data, xr.Dataset):
        return list(data.values())
    return [data.real, data.imag] if np.iscomplexobj(data) else [data]


def _plain(axes):
    return ((axes, 1),)


def _laplacian(space):
    return tuple((axis * 2, 1) for axis in space)


@cache
def _symbolic(term, dims):
    factors, operator = term
    value = sympy.Mul(*(sympy.Function(f"u{n}")(*sympy.symbols(dims)) for n in factors))
    return sum(w * (value.diff(*map(sympy.Symbol, axes)) if axes else value) for axes, w in operator)
