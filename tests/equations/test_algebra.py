"""The parser, the algebra and integration by parts, against SymPy's reading of the same formula."""

import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pdeid import InputError, Model
from pdeid.equations.calculus import chain_rule, partial
from pdeid.equations.dimensions import dimensions
from pdeid.equations.evolution import rates_of
from pdeid.equations.export import to_sympy
from pdeid.equations.expression import Symbol, total
from pdeid.equations.law import Law
from pdeid.equations.parser import parse
from pdeid.equations.syntax import with_numbers
from pdeid.equations.terms import terms_of

t, x, y, a, b = sympy.symbols("t x y a b")
u, v, D = sympy.Function("u")(t, x, y), sympy.Function("v")(t, x, y), sympy.Function("D")(x, y)
EXAMPLES = {u: 2 + sympy.sin(x + t) * y, v: sympy.exp(x * y / 2 - t), D: 1 + x**2 * y}
POINT = {t: 0.3, x: 0.7, y: 0.4, a: 1.3, b: -0.6}


def value(formula, examples=EXAMPLES):
    return complex(sympy.sympify(formula).subs(examples).doit().subs(POINT))


def in_sympy(expression):
    (equation,) = to_sympy(Law("", {"u": expression}, "xy"), {}, "txy") if expression.parts else [None]
    return 0 if equation is None else equation.lhs - equation.rhs


def either(pairs):
    return st.sampled_from(pairs)


LEAVES = either(
    [("u", u), ("v", v), ("u_x", u.diff(x)), ("v_y", v.diff(y)), ("x", x), ("a", a), ("b", b), ("D(x,y)", D)]
    + [(str(number), sympy.Rational(number)) for number in (2, 0.5)]
)
UNARY = either(
    [
        ("-({})", lambda f: -f),
        ("({})**2", lambda f: f**2),
        ("({})^3", lambda f: f**3),
        ("1/(3 + ({})**2)", lambda f: 1 / (3 + f**2)),
        ("sqrt(u)*({})", lambda f: sympy.sqrt(u) * f),
        ("u**a*({})", lambda f: u**a * f),
        ("log(u)*({})", lambda f: sympy.log(u) * f),
        ("sin({})", sympy.sin),
        ("tanh({})", sympy.tanh),
        ("exp(cos({}))", lambda f: sympy.exp(sympy.cos(f))),
        ("dx(u*({}))", lambda f: (u * f).diff(x)),
        ("x*dy(v + {})", lambda f: x * (v + f).diff(y)),
        ("div(({})*grad(u))", lambda f: (f * u.diff(x)).diff(x) + (f * u.diff(y)).diff(y)),
    ]
)
BINARY = either([("+", sympy.Add), ("*", sympy.Mul), ("-", lambda f, g: f - g)])
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(lambda op, f: (op[0].format(f[0]), op[1](f[1])), UNARY, inner)
        | st.builds(lambda op, f, g: (f"({f[0]}) {op[0]} ({g[0]})", op[1](f[1], g[1])), BINARY, inner, inner)
    ),
    max_leaves=3,
)


def right_side(text):
    try:
        return -(parse(f"u_t = {text}", variables=["v"]).residuals["u"] - parse("u_t = 0").residuals["u"])
    except InputError as error:
        assert any(
            limit in str(error) for limit in ("at most", "go to order", "Multiplied out", "is constant")
        )
        return None


@settings(max_examples=80)
@given(FORMULAS)
def test_every_form_of_an_expression_has_sympy_s_value(formula):
    text, truth = formula
    if (read := right_side(text)) is None:
        return
    by_parts = total(term.expression * factor for term, factor in terms_of(read).items())
    for form in (read, chain_rule(read), by_parts, pickle.loads(pickle.dumps(read))):
        assert value(in_sympy(form)) == pytest.approx(value(truth), rel=1e-8, abs=1e-9)
    slope = in_sympy(partial(read, Symbol("a", "parameter")))
    assert value(slope) == pytest.approx(value(truth.diff(a)), rel=1e-8, abs=1e-9)


@given(FORMULAS, st.floats(-3, 3).filter(lambda number: abs(number) > 1e-3), st.sampled_from([-2, 1e-7, 3]))
def test_a_text_with_its_numbers_reads_back(formula, first, second):
    if (read := right_side(formula[0])) is None:
        return
    numbers = {"a": first, "b": second}
    again = right_side(with_numbers(f"u_t = {formula[0]}", numbers, 17).removeprefix("u_t = "))
    expected = value(in_sympy(read.substituted(numbers)))
    assert value(in_sympy(again)) == pytest.approx(expected, rel=1e-8, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u*u_x", {"dx(u**2)": 0.5}),
        ("div(u*grad(u))", {"dx(dx(u**2))": 0.5, "dy(dy(u**2))": 0.5}),
        ("x*u_x", {"dx(u*x)": 1, "u": -1}),
        ("u_x**2", {"u_x**2": 1}),
    ],
)
def test_derivatives_move_outside_where_they_can(text, expected):
    assert {repr(term): factor.number for term, factor in terms_of(right_side(text)).items()} == expected


@pytest.mark.parametrize(
    "text", ["1j*lap(u) + abs(u)**2*u", "conj(u)*u_x/u", "exp(1j*x)*u**3", "(1 + 2j)*u/(1 + abs(u)**2)"]
)
def test_a_complex_equation_is_its_two_parts(text):
    law = parse(f"u_t = {text}")
    real, imaginary = (sympy.Function(name)(t, x, y) for name in "pq")
    examples = {real: EXAMPLES[u], imaginary: EXAMPLES[v], u: EXAMPLES[u] + sympy.I * EXAMPLES[v]}
    p, q = (value(in_sympy(one), examples) for one in law.in_parts({"u": ("p", "q")}).residuals.values())
    assert p + 1j * q == pytest.approx(value(in_sympy(law.residuals["u"]), examples))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u_t = D*lap(u) + r*u*(1 - u/K)", {"D": {"t": -1, "x": 2}, "r": {"t": -1}, "K": {"u": 1}}),
        ("u_tt = c**2*lap(u) - B*lap(lap(u))", {"c": {"t": -1, "x": 1}, "B": {"t": -2, "x": 4}}),
        ("u_t = -V*u/(K + u)", {"V": {"t": -1, "u": 1}, "K": {"u": 1}}),
        (
            "u_t = A*sin(w*t) + div(D(x,y)*grad(u))",
            {"A": {"t": -1, "u": 1}, "w": {"t": -1}, "D": {"t": -1, "x": 2}},
        ),
        ("rho*u_t = k*lap(u)", {"rho": None, "k": None}),
    ],
)
def test_dimensions(text, expected):
    assert dimensions(parse(text)) == expected


def test_a_change_of_units_by_those_dimensions_scales_every_term_alike():
    law = parse("u_t = D*lap(u**2) - a*u*u_x + V*u/(K + u) + A*exp(-x/ell)")
    units = {"t": 2.0, "x": 3.0, "u": 5.0}
    sizes = {name: np.prod([units[k] ** p for k, p in own.items()]) for name, own in dimensions(law).items()}
    stretched = 5 * EXAMPLES[u].subs({t: t / 2, x: x / 3, y: y / 3}, simultaneous=True)
    there = {t: 2 * POINT[t], x: 3 * POINT[x], y: 3 * POINT[y]}
    before = value(in_sympy(law.residuals["u"].substituted(dict.fromkeys(sizes, 1))))
    after = in_sympy(law.residuals["u"].substituted(sizes)).subs(u, stretched).doit().subs(there)
    assert complex(after) == pytest.approx(before * 5 / 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*u_tt + u_t = u_xxt", {"u": "u_t", "u_t": "-0.5*u_t + 0.5*u_t_xx"}),
        ("dt(u**2) = u_xx", {"u": "0.5*u**-1*u_xx"}),
        ("u_t = m_xx; m = u**3 - u_xx", {"u": "dx(dx(u**3)) - u_xxxx"}),
        ("u_t + v_t = u; v_t = -v", {"u": "u + v", "v": "-1*v"}),
    ],
)
def test_rates(text, expected):
    rates, _ = rates_of(parse(text, "tx", "uvm" if ";" in text else "u"))
    assert {name: set(repr(rate).split(" + ")) for name, rate in rates.items()} == {
        name: set(rate.split(" + ")) for name, rate in expected.items()
    }


def test_a_negative_number_keeps_its_meaning_wherever_it_stands():
    model = Model("u_t = -a*u - a**2*u_x + u/a - 2**a + (-a)**2*u_xx", {"a": -2})
    assert Model(str(model)).to_sympy() == model.to_sympy()


def test_a_parameter_of_zero_reads_back_under_a_derivative():
    assert (
        Model(str(Model("u_t = div(D*grad(u)) - u", {"D": 0}))).to_sympy()
        == Model("u_t = 0*lap(u) - u").to_sympy()
    )
