from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid import Study
from pdeid.equations import TERMS
from pdeid.experiments import published, study_features
from pdeid.experiments.protocols import term_probabilities
from pdeid.features import Family
from pdeid.models.table import Table


@pytest.fixture(scope="module")
def features():
    return study_features(Study(samples=48))


def test_the_papers_families_recognise_unseen_equations(features):
    result = pdeid.leave_one_out(features)
    assert result.accuracy >= published.AUTHORS_RESULTS_FILE
    assert result.confusion.sum("predicted").values.tolist() == [48] * 8
    assert result.confusion.true.values.tolist() == list(range(1, 9))


@pytest.mark.parametrize(
    ("study", "target"),
    [
        (Study(samples=96), 0.998),
        (Study(samples=96, noise=0.1), 0.995),
        (Study(samples=48, solver_points=61), 0.995),
        (Study.varied(samples=96), 0.98),
    ],
)
def test_balance_recognises_unseen_equations(study, target):
    assert pdeid.leave_one_out(study_features(study, ["balance"])).accuracy >= target


def test_the_papers_families_fail_on_the_varied_study():
    assert pdeid.leave_one_out(study_features(Study.varied(samples=16))).accuracy < 0.5


def test_one_held_out_equation_is_one_row_of_the_whole(features):
    one = pdeid.leave_one_out(features, held_out=6).confusion
    assert one.sum() == 48
    xr.testing.assert_equal(one.sel(true=6), pdeid.leave_one_out(features).confusion.sel(true=6))


@pytest.mark.parametrize("held_out", range(1, 9))
def test_a_held_out_label_cannot_influence_its_prediction(held_out):
    # With noise the models err, so a leak would have something to correct.
    features = study_features(Study(samples=16, noise=0.1))
    reported = pdeid.leave_one_out(features, held_out=held_out).predictions.probability
    fold = features.equation.values == held_out
    unlabelled = features[fold].drop_vars(["equation", "e", "d", "c", "bx", "by"])
    xr.testing.assert_equal(reported, pdeid.train(features[~fold]).predict(unlabelled).probability)
    for false_label in range(1, 9):
        labels = np.where(fold, false_label, features.equation)
        assert (term_probabilities(Table.of(features), labels, TERMS, fold) == reported.values).all()


@pytest.mark.parametrize("model", ["xgboost", "eight_class"])
def test_the_split_is_stratified_and_seeded(features, model):
    first, again, other = (pdeid.split_test(features, model, seed) for seed in (0, 0, 1))
    assert first.confusion.sum("predicted").values.tolist() == [10] * 8
    assert first.accuracy > 0.95
    xr.testing.assert_equal(first.predictions, again.predictions)
    assert set(first.predictions.sample.values) != set(other.predictions.sample.values)


def test_shuffled_labels_score_at_chance(features):
    shuffled = features.assign_coords(
        equation=("sample", np.random.default_rng(0).permutation(features.equation))
    )
    assert pdeid.split_test(shuffled).accuracy < 0.3


def test_a_trained_pipeline_names_a_new_observation(features):
    pipeline = pdeid.train(features)
    u = pdeid.simulate(e=1, d=200, c=200, sides={"left": 3, "bottom": 8}, dt=1e-4, refine=2)
    assert pipeline.predict(pdeid.extract_features(u)).predicted.item() == 7
    with pytest.raises(pdeid.InputError, match="missing"):
        pipeline.predict(pdeid.extract_features(u, ["motion"]))


def test_ablation_is_the_protocols_on_fewer_families(features):
    bars = pdeid.ablation(features, held_out=4, seed=3)
    symmetry = features.family == "symmetry"
    without = pdeid.leave_one_out(features[:, ~symmetry], held_out=4).accuracy
    assert bars.loc["leave_one_out", "without", "symmetry"] == without < bars.all_families[0]
    assert bars.loc["split", "alone", "symmetry"] == pdeid.split_test(features[:, symmetry], seed=3).accuracy
    assert pdeid.ablation(features[:, symmetry]).sel(mode="without").isnull().all()


def test_importance_is_gain_over_the_feature_count(features):
    shares = pdeid.importance(features)
    assert shares.sum("family").values == pytest.approx(1)
    assert shares.loc["convection", "symmetry"] == shares.loc["u_t", "statistics"] == 1
    # Nine idle features beside `motion` add no gain, so they cut its importance tenfold.
    idle = features.sel(feature=["motion_magnitude"] * 9) * 0
    padded = xr.concat([features, idle.assign_coords(feature=list("abcdefghi"))], "feature")
    before, after = (
        float(each.loc["eight_class", "motion"] / each.loc["eight_class", "symmetry"])
        for each in (shares, pdeid.importance(padded))
    )
    assert after == pytest.approx(before / 10)
    assert before > 0


def test_one_sample_each_runs_or_gets_a_sentence():
    features = study_features(Study(samples=1))
    assert pdeid.leave_one_out(features).confusion.sum() == 8
    with pytest.raises(pdeid.InputError, match="two samples"):
        pdeid.split_test(features)


def test_bad_arguments_are_refused(features):
    for call, cause in [
        (lambda: pdeid.leave_one_out(features, held_out=9), "one of 1, 2"),
        (lambda: pdeid.leave_one_out(features, model="forest"), "xgboost, cnn"),
        (lambda: pdeid.leave_one_out(features[features.equation == 1]), "two equations"),
        (lambda: pdeid.leave_one_out(pdeid.make_dataset(Study(samples=1))), "extract_features"),
        (lambda: pdeid.leave_one_out(features.values), "equation"),
        (lambda: pdeid.train(features.drop_vars("equation")), "equation"),
    ]:
        with pytest.raises(pdeid.InputError, match=cause):
            call()


def test_a_change_recomputes_only_the_equations_that_it_touches():
    measured = []

    def level(movies):
        measured.append(len(movies.values))
        return movies.values[:, -1].mean(axis=(1, 2))

    family, study = Family("level", "", {"mean": ""}, level), Study(samples=16, frames=20)
    for changes, new_movies in [({}, 128), ({}, 0), ({"damping": (10, 20)}, 32), ({"samples": 17}, 8)]:
        measured.clear()
        changed = replace(study, **changes)
        kept = study_features(changed, family)
        assert sum(measured) == new_movies
        xr.testing.assert_identical(kept, pdeid.extract_features(pdeid.make_dataset(changed), family))


def test_robustness_is_leave_one_out_on_changed_studies():
    study = Study(samples=8, frames=100)
    curves = pdeid.robustness(study, noise=[0, 0.3], solver_points=[21], points=[11])
    for variable, changes in {
        "noise": {"noise": 0.3},
        "solver_points": {"solver_points": 21},
        "points": {"points": 11},
    }.items():
        expected = pdeid.leave_one_out(study_features(replace(study, **changes))).accuracy
        assert curves[f"against_{variable}"].sel(families="paper", **changes) == expected
