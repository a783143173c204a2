"""The sixth family: which combination of the terms comes nearest to zero, in the weak form."""

from functools import cache, partial

import numpy as np

from pdeid.equations import FURTHER
from pdeid.features.balance_columns import BX, BY, C, D, Rows, Terms, rows_of
from pdeid.features.balance_fit import Sums, term_sizes, weighted_sums
from pdeid.features.balance_search import search
from pdeid.features.family import Family, Movies
from pdeid.inference.tolerances import NOISE_ERROR
from pdeid.weak_form.rows import STANDS_OUT, standing_out

FEATURES = {
    "u_tt_share": "The size of e·u_tt, as a share of all four terms' sizes.",
    "u_t_share": "The size of d·u_t, as a share of all four terms' sizes.",
    "laplacian_share": "The size of c∇²u, as a share of all four terms' sizes.",
    "convection_share": "The size of B·∇u, as a share of all four terms' sizes.",
    "u_tt_significance": "By how many standard errors the fit worsens without u_tt, as z/(z + 10).",
    "u_t_significance": "The same without u_t, as z/(z + 10).",
    "convection_significance": "The same without B·∇u, as z/(z + 10).",
    "peclet": "The Péclet number |B|·L/c, as Pe/(Pe + 4).",
    "change": "Whether anything changes in time beyond the noise, from 0 to 1.",
    "pattern": "Whether anything varies in space beyond the noise, from 0 to 1.",
    "misfit": "What the terms leave unexplained beyond the noise, as a share of all their sizes.",
}
# A tree takes any feature that separates the training equations, so each gets just one that transfers.
_FEEDS = {"u_tt": "u_tt_share", "u_t": "change", "damping": "u_t_share", "convection": "peclet"}
_NO_FIT = ("change", "pattern")
_PAPERS = Terms(())


@cache
def balance_of(further: tuple[str, ...]) -> Family:
    """With further terms there is a second fit, whose features start with "wide_" and feed the models.

    The first fit's stay as they are, so a name means the same in every study.
    """
    features, feeds = dict(FEATURES), _FEEDS
    if further:
        own = {name: about.replace("four", "the") for name, about in FEATURES.items() if name not in _NO_FIT}
        for term in further:
            own[f"{term}_share"] = f"The size of the {term}, as a share of all the terms' sizes."
            own[f"{term}_significance"] = f"How far the fit worsens without {term}, as z/(z + 10)."
            own[term] = (
                f"The size s of the {term}'s coefficients over c, as s/(s + {FURTHER[term].typical:g})."
            )
        features |= {
            f"wide_{name}": f"{about} Fitted with {' and '.join(further)}." for name, about in own.items()
        }
        feeds = feeds | {term: term for term in further}
        feeds = {model: name if name in _NO_FIT else f"wide_{name}" for model, name in feeds.items()}
    return Family(
        name="balance",
        about="Each term's share of the balance, found by integrating the movie against smooth bumps.",
        features=features,
        measure=partial(_measure, terms=Terms(further), names=tuple(features)),
        feeds={model: (name,) for model, name in feeds.items()},
    )


def _measure(movies: Movies, terms: Terms, names: tuple[str, ...]) -> np.ndarray:
    """Zeros for a constant, and for a movie with no room for a bump."""
    values = np.zeros((len(movies.values), len(names)))
    if not (groups := list(rows_of(movies, terms))):
        return values
    beyond_noise = [_beyond_noise(rows) for rows in groups]
    moving = [z[:, 0] > STANDS_OUT for z in beyond_noise]
    features = dict(zip(_NO_FIT, _saturated(np.concatenate(beyond_noise).T ** 2, 100), strict=True))
    features |= _fitted([rows.of_the_paper() for rows in groups], moving, _PAPERS)
    if terms.further:
        features |= {f"wide_{name}": own for name, own in _fitted(groups, moving, terms).items()}
    varies = np.concatenate([rows.varies for rows in groups]) | np.concatenate(moving)
    samples = [sample for rows in groups for sample in rows.samples]
    values[samples] = np.column_stack([features[name] for name in names]) * varies[:, None]
    return values


def _beyond_noise(rows: Rows) -> np.ndarray:
    """By how many standard errors each movie varies in time, and in space."""
    shown = [D, BX, BY]
    z = standing_out(rows.columns[:, shown], rows.noise.of_each()[shown], rows.variance[:, None]).clip(0)
    return np.column_stack([z[:, 0], z[:, 1:].max(axis=1)])


def _fitted(groups: list[Rows], moving: list[np.ndarray], terms: Terms) -> dict[str, np.ndarray]:
    """Once their rows are summed, movies with different outlines can be fitted together."""
    allowed = [own[:, None] | ~(terms.members["u_tt"] | terms.members["u_t"]) for own in moving]
    sums = Sums.joined(map(weighted_sums, groups, allowed))
    variance = np.concatenate([rows.variance for rows in groups])
    best, cost, error, significance = search(sums, terms, np.concatenate(allowed), variance)
    signal = sums.gram - (sums.count * np.minimum(error, variance))[:, None, None] * sums.scatter
    sizes = term_sizes(best, signal, terms)
    total, left = sum(sizes.values()), np.sqrt((cost - (1 + NOISE_ERROR) * sums.count * variance).clip(0))

    def beside_c(term: str, typical: float) -> np.ndarray:
        size = np.linalg.norm(best[:, terms.members[term] & ~terms.constant], axis=1)
        return _saturated(size, typical * np.abs(best[:, C]))

    return (
        {f"{term}_share": _saturated(size, total - size) for term, size in sizes.items()}
        | {f"{term}_significance": _saturated(z, 10) for term, z in significance.items()}
        | {term: beside_c(term, FURTHER[term].typical) for term in terms.further}
        | {"peclet": beside_c("convection", 4), "misfit": _saturated(left, total)}
    )


def _saturated(size: np.ndarray, half: np.ndarray | float) -> np.ndarray:
    """From 0 to 1, and a half where the two are equal."""
    return size / np.where(size > 0, size + half, 1)


BALANCE = balance_of(())
