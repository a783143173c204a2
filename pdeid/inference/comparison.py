"""The score of one equation against another.

    score = χ² of what the fit leaves + a price for each group of terms

χ² is in units of τ, the variance of noise and model error together in the better of the two fits. The
difference in χ² comes from their score tests against each other's terms (encompassing, as in Davidson and
MacKinnon's tests of non-nested models), which chance in the many other rows does not disturb.
"""

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT
from pdeid.inference.solution import row_variance


def is_better(one: Candidate, other: Candidate) -> bool:
    """By the score, unless only one of them is a law at all."""
    if follows_from(one, other):
        return False
    if one.is_lawful != other.is_lawful and (one if one.is_lawful else other).holds:
        return one.is_lawful
    return follows_from(other, one) or is_ahead(one, other, one.price - other.price)


def is_ahead(one: Candidate, other: Candidate, by: float) -> bool:
    """Whether `one` fits better by more than this χ². Most fail without their own full test."""
    return advantage(one, other, one.solution.excess) > by and advantage(one, other, one.excess) > by


def advantage(one: Candidate, other: Candidate, excess: float) -> float:
    """By how much χ² `one` fits better than `other`, if it leaves this `excess`."""
    own_variance = row_variance(one.solution.problem, excess, one.solution.largest)
    variance = min(own_variance, other.variance)
    gain = other.gain(one.choice, variance) - one.gain(other.choice, variance)

    # A fit can be far off in a way that the other's terms do not show. That counts if it holds both against
    # the noise and against the terms' sizes, since an equation of noisy terms can be far off and cost little.
    sizes = (one.solution.largest / other.solution.largest) ** 2
    overall = np.array([other.excess - excess, other.excess * sizes - excess, other.excess - excess / sizes])
    if (overall > 0).all():
        gain = max(gain, overall.min() / variance)
    elif (overall < 0).all():
        gain = min(gain, overall.max() / variance)
    if one.choice <= other.choice or other.choice <= one.choice:
        return gain

    # Of two that fit, one whose terms stand far higher above the noise has passed a far harder test.
    sharper, usual = np.log(sizes * other.variance / own_variance), np.log(tolerances.AS_SHARP)
    return gain + tolerances.SHARPNESS * (sharper - np.clip(sharper, -usual, usual))


def follows_from(law: Candidate, other: Candidate) -> bool:
    """Whether `law` has u_tt only as every first-order law does, once it is differentiated in time."""
    if other.catalogue.lead(other.choice) != "u_t" or "u_tt" not in law.choice or law.choice <= EIGHT:
        return False
    if law.choice > other.choice and "viscosity" not in law.choice:
        return False
    return other.most_misfit < tolerances.CLOSE_MISFIT and other.is_well_posed and other.length <= law.length
