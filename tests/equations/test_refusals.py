"""Mistaken, hostile and oversized texts. The limit on time only tells a hang from an answer."""

import time
from contextlib import suppress

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from pdeid import InputError, Model
from pdeid.equations.parser import parse
from pdeid.equations.terms import terms_of


def refusal(text, axes="txy"):
    start = time.process_time()
    with pytest.raises(InputError) as caught:
        parse(text, axes)
    assert time.process_time() - start < 5
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("u_t = D*lapl(u)", "lapl(u)", "did you mean lap"),
        ("u_t = u_zz", "u_zz", "no z axis"),
        ("u_t = u_xxxxx", "u_xxxxx", "order"),
        ("u_t = v_xx", "v_xx", "no field"),
        ("u_t = uxx", "uxx", "underscore"),
        ("u_t = μ*grad(u)", "μ*grad(u)", "vector"),
        ("u_t = u/0", "u/0", "zero"),
        ("u_t = u**99", "u**99", "at most"),
        ("T_t = D*Txx", "Txx", "mean T_xx?"),
        ("u_t = nu*u_xx - u*ux", "ux", "mean u_x?"),
        ("u_t = D*Δu", "Δu", "mean lap(u)?"),
        ("u_t = lap(u) + a*v_x", "v_x", "no field"),
        ("u_t = ∇u", "∇u", "vector"),
        ("u_t = ∇²u²", "∇", "lap(u)"),
        ("u_t = D∇²u − u² + u^13", "u^13", "at most"),
        ("u_t = u² + ∂u", "∂", "dx("),
        ("u_t = r*u(1 - u)", "u(1 - u)", "product"),
        ("u_t = u.real", "u.real", "only numbers"),
        ("u_t = __import__(u)", "__import__(u)", "no function"),
        ("u_t = print('a')", "'", "no meaning"),
        ("u_t = [u][0]", "[", "no meaning"),
        ("u_t = lambda: u", ":", "no meaning"),
        ("u_t = sin(*u)", "*u", "only numbers"),
    ],
)
def test_a_refusal_points_at_the_place(text, place, cause):
    message, line, marks = refusal(text).splitlines()
    assert cause in message
    assert "".join(letter for letter, mark in zip(line, marks, strict=False) if mark == "^") == place


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("T_t = D*∇²T", "T_t = D*lap(T)"),
        ("T_t = D ∇^2 T - ∇²(T²)", "T_t = D*lap(T) - lap(T**2)"),
        ("u_t = ∇·((1 + u)∇u) + ∇u·∇u", "u_t = div((1 + u)*grad(u)) + u_x**2 + u_y**2"),
    ],
)
def test_nabla_is_read_where_its_reach_is_clear(typed, meant):
    assert parse(typed).residuals == parse(meant).residuals


def test_a_name_like_a_derivative_is_a_parameter_where_it_multiplies_one():
    assert set(parse("c_t = cxx*c_xx + 2*cxy*dx(dy(c)) - (ct + D_x)*c_x/K_y").parameters) == {
        *("cxx", "cxy", "ct", "D_x", "K_y")
    }


@pytest.mark.parametrize(
    "text", ["T_t = v_t + D_x*T_xx", "T_t = D_x*lap(T) - 2*v_t", "T_t = D_x*T_xx + v_xx"]
)
def test_a_model_takes_the_derivative_of_a_known_input(text):
    law = Model(text).law
    assert (law.fields, law.inputs, law.parameters) == (("T",), ("v",), ("D_x",))


def test_the_rate_of_a_known_input_drives_a_simulation():
    x, t = np.linspace(0, np.pi, 33), np.linspace(0, 1, 11)
    v = xr.DataArray(np.outer(t, np.cos(x)), {"t": t, "x": x})
    u = Model("u_t = v_t + u_xx", {"v": v}).simulate(xr.zeros_like(v.x), t)
    assert np.allclose(u, np.outer(1 - np.exp(-t), np.cos(x)), atol=2e-3)


SUM = "(" + "+".join(f"a{k}" for k in range(20)) + "+u)"


@pytest.mark.parametrize(
    "right",
    [
        "u+" * 10**6 + "u",
        "u+" * 900 + "u",
        "(" * 900 + "u" + ")" * 900,
        "-" * 1900 + "u",
        "9**9**9**9*u",
        "9" * 1900 + "*u",
        "u**12**12",
        "((u + 1)**12)**12",
        f"{SUM}**12",
        "*".join([SUM] * 12),
        "sin(" * 50 + "u" + ")" * 50,
        "lap(lap(sin(exp(tanh(cos(u*x*y + u**2))))))",
        "lap(lap(1/(1 + 1/(1 + 1/(x + 1/(y + u*x))))))",
        "lap(lap(u**u**u**u**u))",
        "+".join(f"(a{k}+b{k})*u" for k in range(30)),
        "u;" * 100,
    ],
    ids=lambda text: text[:30],
)
def test_an_oversized_text_is_refused_quickly_and_briefly(right):
    assert len(refusal(f"u_t = {right}")) < 400


WORDS = (
    "u v u_t u_x u_tt v_y x t a D(x) f(u) lap( grad( div( dt( dx( abs( sqrt( log( exp( ( ) ) 0 2 .5 1e308 1j"
)
TOKENS = st.sampled_from([*WORDS.split(), *"+-*/^,;= ", "**", "if", "None", "é", "²", "∇", "·", "１"])
OPERANDS = st.recursive(
    st.sampled_from(["u", "u_x", "u_t", "x", "a", "0", "-1", ".5", "1e308", "1j", "f(u)", "grad(u)", "v"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/^"), inner)
        | st.builds(
            "{}({})".format, st.sampled_from(["lap", "div", "dt", "abs", "sqrt", "log", "exp"]), inner
        )
    ),
    max_leaves=5,
)


@settings(max_examples=600)
@given(st.text(max_size=30) | (st.lists(TOKENS, max_size=9).map("".join) | OPERANDS).map("u_t = {}".format))
def test_any_text_is_a_model_or_an_input_error(text):
    with suppress(InputError):
        model = Model(text)
        assert Model(str(model)).law.residuals == model.law.residuals
        assert model.latex
        for residual in model.law.residuals.values():
            terms_of(residual)
