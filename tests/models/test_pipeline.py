import json
import pickle

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid import Study
from pdeid.experiments import study_features
from pdeid.features import PAPER_FAMILIES

SIDE = np.linspace(0, 1, 21)
DROP = xr.DataArray(
    0.6 * np.exp(-((SIDE[:, None] - 0.4) ** 2 + (SIDE - 0.5) ** 2) / 0.03), {"x": SIDE, "y": SIDE}
)


@pytest.mark.parametrize(("study", "families"), [(Study, PAPER_FAMILIES), (Study.varied, ["balance"])])
def test_only_samples_like_the_training_ones_are_familiar(study, families):
    pipeline = pdeid.train(study_features(study(samples=32), families))

    def familiar(u):
        return pipeline.predict(pdeid.extract_features(u, families)).familiar

    assert familiar(pdeid.make_dataset(study(samples=12, seed=1))).mean() > 0.94
    noise = np.random.default_rng(0).normal(size=(20, 500, 21, 21))
    assert not familiar(xr.DataArray(noise, dims=("sample", "t", "x", "y"))).any()
    for text in ("u_t = 0.002*lap(u) + u*(1 - u)", "u_tt = -0.0001*lap(lap(u))"):
        assert not familiar(pdeid.Model(text).simulate(DROP, np.linspace(0, 4, 500))).any()


@pytest.fixture(scope="module")
def wide():
    return study_features(Study.wide(samples=8), ["balance"])


def test_a_further_term_is_unfamiliar_to_a_pipeline_of_the_eight(wide):
    familiar = pdeid.train(study_features(Study.varied(samples=32), ["balance"])).predict(wide).familiar
    assert familiar[wide.equation <= 8].mean() > 0.9
    assert familiar[wide.equation > 8].mean() < 0.1


def test_own_movies_on_any_grids_train_a_pipeline():
    def recorded(text, size, points):
        side = np.linspace(0, 1, points)
        start = DROP.interp(x=side, y=side, method="cubic")
        return pdeid.Model(text.format(size)).simulate(start, np.linspace(0, 1, 3 * points), edges="held")

    laws = {
        "diffusion": "u_t = {}*lap(u)",
        "wave": "u_tt = {}*lap(u)",
        "diffusion, decay": "u_t = {0}*lap(u) - 50*{0}*u",
    }
    movies = [recorded(text, c, n) for text in laws.values() for c, n in ((0.02, 24), (0.06, 32))]
    pipeline = pdeid.train(movies, np.repeat(list(laws), 2))
    fresh = [recorded(text, 0.04, 28) for text in (*laws.values(), "u_tt = {0}*lap(u) - 50*{0}*u")]
    assert pipeline.predict(fresh).predicted.values.tolist() == [1, 5, 9, 13]
    assert pipeline.predict(pdeid.extract_features(fresh[2], ["balance"])).predicted.item() == 9
    labelled = [u.assign_coords(equation=n) for u, n in zip(movies, [1, 1, 5, 5, 9, 9], strict=True)]
    xr.testing.assert_equal(pdeid.train(labelled).predict(fresh), pipeline.predict(fresh))
    for equations, cause in [
        (None, "`equation`"),
        ([1, 5], "6 samples and 2"),
        (["heat"] * 6, "'heat'"),
        ("wave", "a list"),
    ]:
        with pytest.raises(pdeid.InputError, match=cause):
            pdeid.train(movies, equations)


def test_a_saved_pipeline_answers_the_same(wide, tmp_path):
    paper = study_features(Study(samples=16, noise=0.1))
    for features, trained_on in [(wide, wide[::3]), (paper, paper[::3]), (paper, paper[::8])]:
        pipeline = pdeid.train(trained_on)
        pipeline.save(path := tmp_path / "pipeline.json")
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True))
        xr.testing.assert_identical(pdeid.load_pipeline(path).predict(features), pipeline.predict(features))


def test_a_bad_file_gets_a_sentence(wide, tmp_path):
    pdeid.train(wide).save(path := tmp_path / "pipeline.json")
    text = path.read_text()
    for content, cause in [
        (text[:-100].encode(), "damaged"),
        (text.replace('"left_children": [1', '"left_children": [9', 1).encode(), "damaged"),
        (text.replace('"version": 1', '"version": 2', 1).encode(), "newer pdeid"),
        (b"[]", "not a pipeline"),
        (pickle.dumps(wide), "not a pipeline"),
    ]:
        path.write_bytes(content)
        with pytest.raises(pdeid.InputError, match=cause):
            pdeid.load_pipeline(path)
    with pytest.raises(pdeid.InputError, match="no file"):
        pdeid.load_pipeline(tmp_path)
