"""For and against each of the paper's terms, beside an equation that holds."""

from dataclasses import dataclass

import numpy as np

from pdeid.equations import TERM_TEXT
from pdeid.inference import tolerances
from pdeid.inference.balance import Balance
from pdeid.inference.candidate import Candidate


@dataclass(frozen=True)
class Evidence:
    """For and against one term.

    `share` is its size as a part of the whole balance, from 0 to 1, and `bound` the largest share that the
    data allow. `significance` is by how many standard errors the fit worsens without it, where noise,
    sampling and a solver's error all count as error. `present` is None if the data do not tell.
    """

    present: bool | None
    share: float
    bound: float
    significance: float
    sentence: str


def evidence_for(fit: Candidate, key: str) -> Evidence:
    text = TERM_TEXT[key]
    if key not in fit.catalogue.groups:
        return Evidence(False, 0.0, 0.0, 0.0, f"Nothing changes in time, so {text} is zero.")
    with_it = fit.extended(key)
    size, error = with_it.size(key), with_it.error(key)
    rest = sum(fit.balance.size(other) for other in fit.choice - {key})
    share, bound = size / (size + rest), (size + 2 * error) / (size + 2 * error + rest)
    gain = with_it.significance(key) if key in fit.choice else fit.gain([key], fit.variance)
    z = float(np.sqrt(gain))
    if key in fit.reported:
        return Evidence(
            True, share, bound, z, f"{text} carries {share:.1%} of the balance, at {z:,.0f} standard errors."
        )
    if is_open(fit, key):
        sentence = f"{text} is not needed, but could carry {bound:.0%} of the balance."
        return Evidence(None, share, bound, z, sentence)
    if key == "u_t" and "u_tt" in fit.reported and _damping_ratio(with_it) > tolerances.MOST_DAMPING:
        return Evidence(
            None, 0.0, bound, z, f"{text} is not needed, but the movie is too brief to show damping."
        )
    return Evidence(
        False, 0.0, bound, z, f"{text} is not needed, and carries at most {bound:.1%} of the balance."
    )


def is_open(fit: Candidate, key: str) -> bool:
    """Whether the data leave the odds on a group that it lacks above OPEN.

    They are the prior odds times the Bayes factor (Kass and Raftery) for a size s that is log-uniform over
    USUAL_SHARES. With χ² for k coefficients and λ = (s/error)², the likelihood ratio is that of a noncentral
    χ², about exp(−λ/2)·cosh(z)/(1 + z²)^((k − 1)/4) for z² = λχ².
    """
    catalogue, need = fit.catalogue, fit.wanted.get(key, 0.0)
    added = catalogue.closed(frozenset([key])) - fit.choice
    prior = tolerances.RARE ** sum(not catalogue.groups[one].common for one in added - {"1"} or added)
    if key in fit.choice or need / 2 + np.log(prior) < np.log(tolerances.OPEN):
        return False
    wider = fit.extended(key)
    root = np.geomspace(*tolerances.USUAL_SHARES, 12) * fit.solution.largest / (wider.error(key) + 1e-150)
    z, count = root * np.sqrt(need), len(catalogue.columns(added))
    logs = np.logaddexp(z, -z) - np.log(2) - root**2 / 2 - (count - 1) / 2 * np.log(np.hypot(1, z))
    return bool(prior * np.exp(logs.clip(max=100)).mean() > tolerances.OPEN)


def variances_from_absent(fit: Candidate) -> dict[str, float]:
    """What the groups that the data could not rule out add to the variance of each of its parameters.

    Each counts by its posterior probability, for a prior as wide as a third of the largest term.
    """
    catalogue, numbers = fit.catalogue, fit.numbers
    added = dict.fromkeys(numbers, 0.0)
    for key, gain in fit.wanted.items():
        group, rarity = catalogue.groups[key], catalogue.price([key]) - catalogue.margin([key])
        if group.common or gain > catalogue.margin([key]) / 2:
            wider = fit.extended(key)
            # One that the data say nothing about is left to the verdict, which lists it.
            if (width := 3 * wider.error(key) / fit.solution.largest) < 3:
                odds = min(1.0, min(1, width) ** len(group.slots) * np.exp(min(gain - rarity, 50) / 2))
                for name, (value, error) in wider.numbers(fit.lead).items():
                    own, own_error = numbers.get(name, (value, error))
                    spread = (value - own) ** 2 + max(error**2 - own_error**2, 0)
                    added[name] = added.get(name, 0.0) + odds / (1 + odds) * spread
    return added


def _damping_ratio(wave: Balance) -> float:
    """Its bound. A wave that has hardly begun to move has little u_t, however damped it is."""
    problem, sizes, numbers = wave.solution.problem, wave.solution.sizes, wave.numbers()
    if "c" not in numbers:
        return 0.0
    wavenumber = np.linalg.norm(sizes[problem.curvatures > 0]) / np.linalg.norm(sizes[problem.slopes])
    return float(
        (abs(numbers["d"][0]) + 2 * numbers["d"][1]) / (2 * np.sqrt(abs(numbers["c"][0])) * wavenumber)
    )
