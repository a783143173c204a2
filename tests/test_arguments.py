"""An argument of the wrong type gets an InputError, and `progress=True` a bar."""

import datetime

import numpy as np
import pytest

import pdeid

STUDY = pdeid.Study(samples=2, frames=20, points=11, solver_points=21)
WRONG = [
    3.5,
    "text",
    np.array([1, 2]),
    [[1], [2, 3]],
    {"a": 1},
    np.timedelta64(1, "s"),
    datetime.timedelta(1),
    1j,
]


@pytest.fixture(scope="module")
def features():
    return pdeid.extract_features(pdeid.make_dataset(STUDY), "statistics")


@pytest.mark.parametrize("wrong", WRONG, ids=lambda wrong: type(wrong).__name__)
def test_wrong_types(wrong, features):
    calls = [
        lambda: pdeid.extract_features(wrong),
        lambda: pdeid.extract_features(pdeid.make_dataset(STUDY), wrong),
        lambda: pdeid.extract_features(pdeid.make_dataset(STUDY), progress=wrong),
        lambda: pdeid.make_dataset(wrong),
        lambda: pdeid.train(wrong),
        lambda: pdeid.train(features).predict(wrong),
        lambda: pdeid.importance(wrong),
        lambda: pdeid.leave_one_out(wrong),
        lambda: pdeid.leave_one_out(features, wrong),
        lambda: pdeid.leave_one_out(features, held_out=wrong),
        lambda: pdeid.split_test(features, seed=wrong),
        lambda: pdeid.ablation(features, protocols=wrong),
        lambda: pdeid.robustness(wrong),
        lambda: pdeid.robustness(STUDY, wrong),
        lambda: pdeid.robustness(STUDY, points=wrong),
        lambda: pdeid.robustness(STUDY, noise=[wrong, -1]),
        lambda: pdeid.Study(samples=wrong),
        lambda: pdeid.Study(setup=wrong),
        lambda: pdeid.Study(damping=(wrong, (1, 2))),
    ]
    for call in calls:
        with pytest.raises(pdeid.InputError):
            call()


def test_progress_true_shows_a_bar(features, capsys):
    sweep = {
        "family_sets": {"one": "statistics"},
        "noise": [0],
        "solver_points": [],
        "points": [],
        "held_out": 1,
    }
    for call, arguments in (
        (pdeid.extract_features, {"dataset": pdeid.make_dataset(STUDY), "families": "statistics"}),
        (pdeid.leave_one_out, {"features": features, "held_out": 1}),
        (pdeid.split_test, {"features": features}),
        (pdeid.ablation, {"features": features, "protocols": "split"}),
        (pdeid.importance, {"features": features}),
        (pdeid.robustness, {"study": STUDY, **sweep}),
    ):
        call(**arguments, progress=True)
        assert "%|" in capsys.readouterr().err
