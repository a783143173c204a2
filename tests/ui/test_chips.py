"""The equation that each chip leads to."""

import pytest

from pdeid.equations.parser import parse
from pdeid.ui.your_data.chips import chips

FLOW = "u_t = c*lap(u) - bx*u_x - by*u_y"
FISHER = "u_t = D*lap(u) + r*u*(1 - u/K)"


def chips_of(text, axes="txy", variables=("u",)):
    each = chips(parse(text, axes, variables), axes, variables)
    return {(field, chip.label): chip for field, own in each.items() for chip in own}


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        (FLOW, "∇u", "u_t = c*lap(u)"),
        (FLOW, "lap(u)", "u_t = -bx*u_x - by*u_y"),
        (FLOW, "u_tt", "u_tt + d*u_t = c*lap(u) - bx*u_x - by*u_y"),
        (FLOW, "u_t", "lap(u) - bx*u_x - by*u_y = 0"),
        (FLOW, "B(x,y)", "u_t = c*lap(u) - bx(x,y)*u_x - by(x,y)*u_y"),
        ("u_tt + d*u_t = c*lap(u)", "u_tt", "u_t = c*lap(u)"),
        ("lap(u) + k*u = 0", "u_t", "u_t = c*lap(u) + k*u"),
        ("u_t - a*(u_xx + u_yy) + c*u = 0", "c(x,y)", "u_t = div(c0(x,y)*grad(u)) - c*u"),
        ("u_t = div(D(x, y)*grad(u))", "c(x,y)", "u_t = c*lap(u)"),
        ("u_t = c*lap(u)", "anisotropic lap(u)", "u_t = cxx*u_xx + cyy*u_yy + cxy*2*u_xy"),
        ("u_t = c*lap(u)", "lap(u)", ""),
        (FISHER, "r*u*(1 - u/K)", "u_t = D*lap(u)"),
        (FISHER, "source", "u_t = D*lap(u) + s + r*u*(1 - u/K)"),
        ("ρ*u_t = -(κ*u - κ*lap(u)) + u**n", "u", "ρ*u_t = κ*lap(u) + u**n"),
    ],
)
def test_a_click(text, label, result):
    assert chips_of(text)["u", label].leads_to == result


def test_what_a_typed_term_holds_is_not_offered_again():
    offered = {label: chip.on for (_, label), chip in chips_of(FISHER).items()}
    assert [label for label, on in offered.items() if on] == ["u_t", "lap(u)", "r*u*(1 - u/K)"]
    assert "u**3" in offered and not {"u", "u**2"} & set(offered)


@pytest.mark.parametrize(
    ("text", "axes", "variables"),
    [
        ("u_tt + d*u_t = c*lap(u) + r1*u", "txyz", ["u"]),
        ("lap(T) + s = 0", "x", ["T"]),
        ("u_t = c_1*lap(u) + r01_1*v; v_t = c_2*lap(v) + r10_2*v", "tx", ["u", "v"]),
    ],
)
def test_each_chip_that_is_off_adds_its_term_and_then_takes_it_away(text, axes, variables):
    present = {key for key, chip in chips_of(text, axes, variables).items() if chip.on}
    assert len(present) > 1
    for key, chip in chips_of(text, axes, variables).items():
        # A map or a tensor leaves its plain term behind.
        if not chip.on and not key[1].startswith(("B(", "s(", "anisotropic lap(u**")):
            then = chips_of(chip.leads_to, axes, variables)[key]
            assert then.on and then.leads_to == text
