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
