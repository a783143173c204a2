"""Whether a model has exactly a field's true terms.

Both sides are expanded into monomials of the fields and their derivatives, so that lap(u**2) and
2*div(u*grad(u)) are the same terms. The truth is read here, not by pdeid, whose parser is under test.
"""

import sympy
import xarray as xr
from sympy.core.function import AppliedUndef

from testbed.laws.terms import evaluate, split


def has_true_terms(model, field):
    """`model` is a pdeid.Model, and `field` a Field of a law."""
    return monomials(model.to_sympy()) == monomials(true_equations(field))


def true_equations(field):
    """The field's law as SymPy equations, with its parameters' values."""
    data = field.data if isinstance(field.data, xr.Dataset) else field.data.to_dataset()
    axes = {dim: sympy.Symbol(dim) for dim in data.u.dims}
    names = {name: sympy.Function(name)(*axes.values()) for name in data} | field.parameters

    def symbolic(text):
        known = names | {"sin": sympy.sin}
        return evaluate(text, known, set(axes) - {"t"}, lambda value, axis, n: value.diff(axes[axis], n))

    return [sympy.Eq(symbolic(left), sum(map(symbolic, right))) for left, right in split(field.equation)]


def monomials(equations):
    """The set of terms of each equation, as a set.

    The fields are numbered in the order of their equations, and a complex one counts as its two parts.
    """
    fields = [min(equation.lhs.atoms(AppliedUndef), key=str) for equation in equations]
    is_complex = any(equation.has(sympy.I) for equation in equations)

    def jet(field, counts=()):
        axes = "".join(sorted(str(axis) * order for axis, order in counts))
        number = fields.index(field) * (1 + is_complex)
        real, imaginary = (sympy.Symbol(f"u{n}_{axes}", real=True) for n in (number, number + 1))
        return real + sympy.I * imaginary if is_complex else real

    found = set()
    for equation in equations:
        balance = (equation.lhs - equation.rhs).doit()
        derivatives = [d for d in balance.atoms(sympy.Derivative) if d.expr in fields]
        symbols = {d: jet(d.expr, d.variable_count) for d in derivatives} | {f: jet(f) for f in fields}
        balance = sympy.expand(balance.xreplace(symbols))
        for part in balance.as_real_imag() if is_complex else [balance]:
            found.add(frozenset(sympy.expand(part).as_coefficients_dict()))
    return found
