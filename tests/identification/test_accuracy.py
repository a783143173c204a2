"""A seeded part of the accuracy benchmark, held to the first release's rates with room for chance."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.accuracy import ours, trial
from testbed.reference import CAMERAS, family_cases, noisy, outside_cases

# How seldom a method with just the documented rate would break one bound.
CHANCE = 0.01


class Documented(NamedTuple):
    right: int  # Of 400.
    wrong: int  # Of 400.
    refused: int  # Of 120 fields outside the family.
    coverage: float
    error: float  # The median, of the worst coefficient.


DOCUMENTED = {
    0.0: Documented(400, 0, 118, 759 / 800, 0.0001),
    0.1: Documented(399, 0, 117, 779 / 799, 0.0035),
    0.5: Documented(386, 4, 108, 732 / 767, 0.0133),
    "blur of 1.5 pixels, 2% noise": Documented(387, 1, 116, 703 / 777, 0.0023),
    "10% noise correlated over 1.5 pixels": Documented(393, 1, 111, 736 / 781, 0.015),
    "all four": Documented(370, 8, 107, 673 / 714, 0.0207),
}
each_condition = pytest.mark.parametrize("condition", DOCUMENTED)


def fewest(trials, rate):
    return binom.ppf(CHANCE, trials, rate)


def measured(case, condition):
    if condition in CAMERAS:
        return CAMERAS[condition](case.u, case.seed)
    return noisy(case.u, condition, case.seed)


@cache
def family(condition):
    """A rectangle, a disc and an L of each equation."""
    return [trial(ours, measured(case, condition), case) for case in family_cases(per_equation=3)]


@each_condition
def test_most_answers_are_right_and_few_are_wrong(condition):
    trials, documented = family(condition), DOCUMENTED[condition]
    misses = [(t.description, t.equation, t.reason) for t in trials if not t.right]
    assert sum(t.right for t in trials) >= fewest(len(trials), documented.right / 400), misses
    assert sum(not t.wrong for t in trials) >= fewest(len(trials), 1 - documented.wrong / 400), misses


@each_condition
def test_intervals_hold_the_truth(condition):
    held = [
        t.intervals[name][0] <= t.truth[name] <= t.intervals[name][1]
        for t in family(condition)
        if t.right
        for name in t.free
    ]
    assert held
    assert sum(held) >= fewest(len(held), min(DOCUMENTED[condition].coverage, 0.95))


@each_condition
def test_coefficients_are_close(condition):
    errors = np.array([t.worst_error for t in family(condition) if t.right and t.free])
    assert errors.size
    # Half lie below the median, which the docs round to the nearest 0.01%.
    assert np.sum(errors <= DOCUMENTED[condition].error + 0.00005) >= fewest(errors.size, 0.5), errors


@pytest.mark.parametrize(("level", "called_outside"), [(0.0, 117), (0.1, 99), (0.5, 86)])
def test_fields_outside_the_family_get_none_of_the_eight(level, called_outside):
    trials = [trial(ours, measured(case, level), case) for case in outside_cases(per_rival=1)]
    misses = [(t.description, t.equation, t.reason) for t in trials if t.status != "outside"]
    assert sum(t.right for t in trials) >= fewest(len(trials), DOCUMENTED[level].refused / 120), misses
    assert len(trials) - len(misses) >= fewest(len(trials), called_outside / 120), misses
