"""Recoveries after photobleaching, from a Fourier solver that shares nothing with their fit."""

import json
from functools import partial

import numpy as np
import pytest

import pdeid
from pdeid.cli import main
from testbed.instruments import effects, scenes
from testbed.instruments.trials import Trial
from testbed.maps.fields import Box, noisy

EQUATION = "u_t = c*lap(u) - k*u + s(x,y)"


def recorded(light=10, seed=0, **options):
    scene = partial(scenes.recovery, **{"fading": 0.3, "immobile": 0.1} | options)
    trial = Trial.made(scene, [effects.photons(light, dark=100)], np.random.default_rng(seed))
    return trial.data, trial.scene.parameters


def holds(model, name, truth, widest):
    """Within one and a half times its interval, which is no wider than this share."""
    low, high = model.intervals[name]
    return abs((low + high) / 2 - truth) < 0.75 * (high - low) < 0.75 * widest * truth


@pytest.mark.parametrize(("before", "fading"), [(5, 0.3), (0, 0.3), (5, 0)])
def test_ten_photons_give_c_and_the_mobile_fraction(before, fading):
    u, truth = recorded(before=before, fading=fading)
    equation = EQUATION if fading else EQUATION.replace(" - k*u", "")
    for model in (pdeid.identify(u).model, pdeid.fit(u, equation)):
        assert (model.equation, model.holds) == (equation, True)
        assert holds(model, "c", truth["c"], 0.3)
        assert holds(model, "mobile_fraction", 0.9, 0.1)


def test_the_source_is_that_of_the_immobile_dye():
    u, truth = recorded(1000, fading=0)
    model = pdeid.fit(u, "u_t = w**2*lap(u) + s(x,y)")
    start = 1000 * np.exp(-1.5 * np.exp(-((scenes.X - 36) ** 2 + (scenes.Y - 36) ** 2) / 100))
    source = 0.1 * truth["c"] * np.fft.ifft2(scenes.K2 * np.fft.fft2(start)).real
    assert holds(model, "w", truth["c"] ** 0.5, 0.02)
    low, high = model.intervals["s"]
    assert float(((low < source) & (source < high))[8:-8, 8:-8].mean()) > 0.9
    core = np.s_[31:42, 31:42]  # The map is smoothed, so one pixel may be off by its band.
    assert float(model.parameters["s"][core].mean()) == pytest.approx(source[core].mean(), rel=0.05)
    assert float(model.replay().error) < 0.5


def test_an_equation_that_lacks_a_part_is_told_which():
    u, truth = recorded(100)
    assert "Add + s(x,y)" in pdeid.fit(u, "u_t = c*lap(u) - k*(u - dark)").reason
    model = pdeid.fit(u, "u_t = c*lap(u) + s(x,y)")
    assert not model.holds
    assert "Add - k*u" in model.reason
    assert holds(model, "c", truth["c"], 0.1)


def test_a_short_record_does_not_claim_to_know_c():
    u, truth = recorded(30)
    model = pdeid.fit(u[:15], EQUATION)
    assert model.intervals["c"][0] < truth["c"] < model.intervals["c"][1]
    assert "too short" in model.reason


def test_a_spot_that_recovers_wholly_has_no_map():
    found = pdeid.identify(recorded(fading=0, immobile=0)[0])
    assert found.equation == 1
    assert holds(found.model, "mobile_fraction", 1, 0.06)


def test_a_dark_spot_that_fills_by_another_law_is_no_recovery():
    box = Box(48)
    u = box.run(lambda u, _: 0.6 * box.lap(u**2), 1 - 0.8 * box.blob([23, 25], 5), 50, 60)
    assert pdeid.identify(noisy(u, 0.05)).model.equation == "u_t = m2*lap(u**2)"


def test_the_command_reports_the_mobile_fraction(tmp_path, capsys):
    np.save(tmp_path / "frap.npy", recorded()[0].values.astype(np.uint16))
    main(["identify", str(tmp_path / "frap.npy"), "--dims", "t,y,x", "--json"])
    assert json.loads(capsys.readouterr().out)["model_derived"]["mobile_fraction"] == pytest.approx(
        0.9, abs=0.05
    )
