import pickle
from contextlib import suppress

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import pdeid
from benchmarks.limit import bound
from pdeid.inference import fitting
from testbed.laws import make_field
from testbed.recordings import BLOBS, SPARSE, blobs, heated_rod, noisy, scratch
from tests.identification.movies import heat, laplacian, movie, spot, stepped


def holds_truth(model, truth):
    return [model.intervals[name][0] <= value <= model.intervals[name][1] for name, value in truth.items()]


def unpolished(u, text, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "polish", lambda *_: None)
        return pdeid.fit(u, text)


@pytest.mark.parametrize("kind", BLOBS)
def test_blobs_come_near_the_cramer_rao_bound(kind):
    text, c, _ = BLOBS[kind]
    ratios, held = [], []
    for seed in range(16):
        u, amplitudes = blobs(kind, rng := np.random.default_rng(seed))
        model = pdeid.fit(noisy(u, 0.1, rng), text)
        ratios.append((model.parameters["c"] - c) / bound(kind, amplitudes, 0.1 * float(u.std())))
        held += holds_truth(model, {"c": c})
    # Sixteen fields measure the ratio to a fifth. benchmarks/limit.py does better.
    assert 0.5 < np.sqrt(np.mean(np.square(ratios))) < 1.5
    assert sum(held) >= 14


def test_held_edges_at_an_unknown_level(monkeypatch):
    u = noisy(300 + movie(heat(0.01)), 0.1, np.random.default_rng(0))
    model = pdeid.fit(u, 1)
    assert model.parameters != unpolished(u, 1, monkeypatch).parameters
    assert model.parameters["c"] == pytest.approx(0.01, rel=0.005)


@pytest.mark.parametrize(
    "u",
    [movie(spot(0.02, x0=0.2)), movie(heat(0.01)).isel(x=slice(2, None)), stepped(laplacian, 2e-5, steps=3)],
    ids=["a spot that leaves the picture", "a crop", "a coarse solver"],
)
def test_the_weak_form_stands_where_the_modes_are_wrong(u, monkeypatch):
    u = noisy(u, 0.02, np.random.default_rng(0))
    assert pdeid.fit(u, 1).parameters == unpolished(u, 1, monkeypatch).parameters


@pytest.mark.parametrize("make", SPARSE)
def test_sparse_recordings(make):
    u, text, truth = make(np.random.default_rng(0))
    clean = pdeid.fit(u, text)
    assert clean.parameters == pytest.approx(truth, rel=0.002)
    assert clean.holds
    models = [pdeid.fit(noisy(u, 0.02, np.random.default_rng(seed)), text) for seed in range(4)]
    assert np.mean([holds_truth(model, truth) for model in models]) >= 0.75
    assert sum(model.holds for model in models) >= 3
    name = next(iter(truth))
    assert all(np.ptp(model.intervals[name]) < 0.3 * truth[name] for model in models)
    assert set(pickle.loads(pickle.dumps(models[0])).residual.dims) == set(u.dims)


@pytest.mark.parametrize(("make", "left_out", "words"), [(heated_rod, 1e-3, "more"), (scratch, 1.5, "u_x")])
def test_a_term_that_is_left_out_is_asked_for(make, left_out, words):
    u, text, _ = make(rng := np.random.default_rng(0), left_out)
    model = pdeid.fit(noisy(u, 0.02, rng), text)
    assert not model.holds
    assert words in model.reason


def test_repeats_gaps_and_dates():
    u, text, truth = heated_rod(rng := np.random.default_rng(0))
    u = u.assign_coords(t=np.datetime64("2026-01-01") + u.t.values.astype("m8[s]"))
    repeats = [noisy(u, 0.05, rng).where(rng.random(u.shape) > 0.05) for _ in range(4)]
    one, four = pdeid.fit(repeats[0], text), pdeid.fit(repeats, text)
    assert 0.35 < np.ptp(four.intervals["D"]) / np.ptp(one.intervals["D"]) < 0.65
    assert four.parameters == pytest.approx(truth, rel=0.02)


def test_parameters_that_sparse_data_cannot_tell_apart():
    u, _, truth = heated_rod(rng := np.random.default_rng(0))
    model = pdeid.fit(noisy(u, 0.02, rng), "C*u_t = k*u_xx")
    assert model.intervals["k"] == (-np.inf, np.inf)
    assert model.derived["C/k"] == pytest.approx(1 / truth["D"], rel=0.02)


def test_a_few_frames_of_a_nonlinear_law_and_of_coupled_fields():
    field = make_field("burgers_1d", 0)
    u = noisy(field.data[:50:9, ::2], 0.02, rng := np.random.default_rng(0))
    assert pdeid.fit(u, field.equation).parameters == pytest.approx(field.parameters, rel=0.03)
    whole, _, _ = heated_rod(np.random.default_rng(1))
    same, _, truth = heated_rod(np.random.default_rng(1), loss=2e-3)
    pair = xr.Dataset({"u": noisy(same - 20, 0.01, rng), "v": noisy(whole - same, 0.01, rng)})
    model = pdeid.fit(pair, "u_t = D*u_xx - k*u; v_t = D*v_xx + k*u")
    assert model.parameters == pytest.approx(truth | {"k": 2e-3}, rel=0.02)


@settings(max_examples=25)
@given(
    st.sampled_from(
        [
            "u_t = D*u_xx",
            "u_tt = c*u_xx - g*u**3",
            "u_xx = a*u",
            "u_t = D*lap(u**2) - V*u/(K + u)",
            "u_t = -v*u_x",
            "u_t**2 = a*u_xx",
        ]
    ),
    st.tuples(st.integers(1, 7), st.integers(5, 9)),
    st.sampled_from([0, 1e-9, 1]),
    st.sampled_from([0, 0.2, 0.9]),
    st.integers(0, 99),
)
def test_any_small_table_gets_a_model_or_a_refusal(text, shape, spread, gaps, seed):
    rng = np.random.default_rng(seed)
    u = xr.DataArray(1 + spread * rng.standard_normal(shape), dims=("t", "x")).where(
        rng.random(shape) >= gaps
    )
    with suppress(pdeid.InputError):
        model = pdeid.fit(u, text)
        assert all(
            low <= model.parameters[name] <= high
            for name, (low, high) in model.intervals.items()
            if name in model.parameters
        )
