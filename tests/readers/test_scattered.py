"""Mesh nodes and random points: the grid must be accurate, and holes must stay holes."""

import numpy as np
import pandas as pd
import pytest
import skfem

import pdeid
from testbed.saving import BX, BY, C, comsol, drop

TIMES = np.arange(24) * 0.25


def random_points():
    x, y = np.random.default_rng(0).random((2, 3000)) * [[20], [16]]
    return x, y, lambda x, y: x > -1


def random_around_a_hole():
    x, y, _ = random_points()
    outside = np.hypot(x - 13, y - 6) > 2.5
    return x[outside], y[outside], lambda x, y: np.hypot(x - 13, y - 6) > 2.3


def graded_annulus():
    """Fine at the hole and coarse far from it, as a mesher would make it."""
    radius, turn = np.meshgrid(1.5 * 1.06 ** np.arange(31), np.arange(90) / 90)
    angle = 2 * np.pi * (turn + np.arange(31) / 180)
    inside = lambda x, y: abs(np.hypot(x - 10, y - 8) - 5.05) < 3.7  # noqa: E731
    return (10 + radius * np.cos(angle)).ravel(), (8 + radius * np.sin(angle)).ravel(), inside


def turned_l_shape():
    turn = np.array([[0.8, -0.6], [0.6, 0.8]])
    x, y = 8 * turn @ skfem.MeshTri.init_lshaped().refined(4).p + [[10], [8]]
    return x, y, lambda x, y: np.minimum(0.8 * (x - 10) + 0.6 * (y - 8), 0.8 * (y - 8) - 0.6 * (x - 10)) < 0.6


def disc():
    x, y = 8 * skfem.MeshTri.init_circle(5).p + [[10], [8]]
    return x, y, lambda x, y: np.hypot(x - 10, y - 8) < 8.01


@pytest.mark.parametrize(
    ("points", "area"),
    [
        (random_points, 320),
        (random_around_a_hole, 300),
        (graded_annulus, 226),
        (turned_l_shape, 192),
        (disc, 201),
    ],
)
def test_the_domain_and_the_coefficients_survive(points, area, tmp_path):
    x, y, inside = points()
    comsol(tmp_path / "a.txt", x, y, {f"c @ t={t:g}": drop(x, y, t) for t in TIMES})
    u = pdeid.load(tmp_path / "a.txt")
    known = u[0].notnull()
    assert not (known & ~inside(u.x, u.y)).any()
    assert float(known.sum() * (u.x[1] - u.x[0]) * (u.y[1] - u.y[0])) == pytest.approx(area, rel=0.09)
    assert float((u - drop(u.x, u.y, u.t)).std() / u.std()) < 3e-4
    assert pdeid.identify(u).coefficients == pytest.approx(
        {"e": 0, "d": 1, "c": C, "bx": BX, "by": BY}, rel=1e-3
    )


def test_a_missing_value_spoils_only_its_own_place(tmp_path):
    x, y, _ = disc()
    columns = {f"c @ t={t:g}": drop(x, y, t) for t in TIMES[:3]}
    columns["c @ t=0"][0] = np.nan
    comsol(tmp_path / "a.txt", x, y, columns)
    u = pdeid.load(tmp_path / "a.txt")
    assert u[0].isnull().sum() - u[1].isnull().sum() <= 4
    assert float(abs(u - drop(u.x, u.y, u.t)).max()) < 2e-3


def test_points_that_move_from_frame_to_frame(tmp_path):
    x, y = np.random.default_rng(1).random((2, 6000)) * [[14], [14]]
    t = TIMES[:5].repeat(1200)
    pd.DataFrame({"x": x, "y": y, "t": t, "u": drop(x, y, t)}).to_csv(tmp_path / "a.csv", index=False)
    u = pdeid.load(tmp_path / "a.csv")
    assert u.t.values.tolist() == TIMES[:5].tolist()
    assert u.notnull().mean() > 0.85
    assert float((u - drop(u.x, u.y, u.t)).std() / u.std()) < 5e-3


def test_scan_lines_far_apart(tmp_path):
    x, y = np.random.default_rng(3).random(4000) * 20, np.arange(4000) % 10 * 2.0
    np.savetxt(tmp_path / "a.txt", np.column_stack([x, y, 5 + 2 * x - 3 * y]))
    u = pdeid.load(tmp_path / "a.txt", dims="x,y")
    assert u.notnull().mean() > 0.8
    assert float(abs(u - (5 + 2 * u.x - 3 * u.y)).max()) < 1e-3


def test_noise_is_not_amplified(tmp_path):
    x, y, _ = random_points()
    np.savetxt(tmp_path / "a.txt", np.column_stack([x, y, np.random.default_rng(2).normal(size=len(x))]))
    assert pdeid.load(tmp_path / "a.txt", dims="x,y").std() < 1.1


def test_points_on_a_slanted_line_are_a_profile(tmp_path):
    np.savetxt(tmp_path / "a.txt", np.linspace([0, 0, 0], [3, 4, 10], 100))
    u = pdeid.load(tmp_path / "a.txt", dims="x,y")
    assert u.dims == ("x",) and np.allclose(u, 2 * u.x) and "x along (0.6, 0.8)" in u.assumptions
