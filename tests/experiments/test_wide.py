import numpy as np
import pytest

import pdeid
from pdeid import Study
from pdeid.equations import ALL_EQUATIONS, ALL_TERMS
from pdeid.experiments import folds, study_features


@pytest.fixture(scope="module")
def features():
    return study_features(Study.wide(samples=8), ["balance"])


def test_each_of_32_equations_is_named_unseen(features):
    result = pdeid.leave_one_out(features)
    assert result.accuracy > 0.97
    assert result.confusion.sum("predicted").to_series().to_dict() == dict.fromkeys(range(1, 33), 8)
    assert result.predictions.term.values.tolist() == list(ALL_TERMS)
    assert pdeid.leave_one_out(features, held_out=1).confusion.shape == (32, 32)


def test_a_study_of_one_further_term_keeps_the_numbers():
    features = study_features(Study.wide(samples=3, further=["anisotropy"]), ["balance"])
    result = pdeid.leave_one_out(features)
    assert list(result.by_equation) == [*range(1, 9), *range(17, 25)]
    assert result.accuracy > 0.9


def test_ablation_and_importance_have_the_further_terms(features):
    bars = pdeid.ablation(features, held_out=27)
    assert bars.all_families[0] == pdeid.leave_one_out(features, held_out=27).accuracy
    assert pdeid.importance(features).sel(model=["decay", "anisotropy"]).values.tolist() == [[1], [1]]


def test_eight_equations_teach_the_other_24(features):
    curve = pdeid.transfer(features, seen=[2, 8], choices=6)
    assert curve.sel(seen=8) > 0.95
    assert ((curve.lowest <= curve) & (curve <= curve.highest)).all()
    assert curve.sel(seen=8) == pdeid.transfer(features, seen=8, choices=6).item()
    shuffled = np.random.default_rng(0).permutation(features.equation)
    assert pdeid.transfer(features.assign_coords(equation=("sample", shuffled)), 8, choices=3) < 0.1


@pytest.mark.parametrize("seen", [2, 3, 8, 31])
def test_each_choice_shows_every_term_both_ways(seen):
    equations = np.tile(list(ALL_EQUATIONS), 2)
    tests = folds.all_but_a_few(equations, seen, 10, seed=0)
    assert len({fold.tobytes() for fold in tests}) > 5
    for fold in tests:
        trained = set(equations[~fold])
        assert len(trained) == seen
        assert trained.isdisjoint(equations[fold])
        for term in ALL_TERMS:
            assert {term in ALL_EQUATIONS[number].terms for number in trained} == {True, False}


def test_too_few_equations_get_a_sentence(features):
    for chosen, seen, cause in [
        (range(33), 32, "at most 31"),
        ([1, 2], None, "Too few"),
        ([1, 2, 9, 17], 2, "Too few"),
    ]:
        with pytest.raises(pdeid.InputError, match=cause):
            pdeid.transfer(features[features.equation.isin(list(chosen))], seen)
