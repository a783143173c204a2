"""Which samples each protocol tests. A fold is a mask of the tested samples; all others train."""

import numpy as np

from pdeid.checks import one_of, whole
from pdeid.equations import ALL_TERMS
from pdeid.errors import InputError
from pdeid.models.terms import terms_in

TEST_SHARE = 0.2
# One pair in 31 of the wide study's equations shows every term both ways; so many draws miss none that exist.
_DRAWS = 10_000


def each_equation(equations: np.ndarray, held_out: int | None) -> list[np.ndarray]:
    present = np.unique(equations).tolist()
    if len(present) < 2:
        raise InputError(
            "Leave-one-out needs samples of at least two equations: one to test, one to train on."
        )
    tested = present if held_out is None else [one_of("held_out", held_out, present)]
    return [equations == number for number in tested]


def stratified(equations: np.ndarray, seed: int) -> list[np.ndarray]:
    """One fold with a random fifth of each equation's samples."""
    rng = np.random.default_rng(whole("seed", seed, 0))
    tested = np.zeros(equations.size, bool)
    for number in np.unique(equations):
        members = np.flatnonzero(equations == number)
        if members.size < 2:
            raise InputError(
                "The 80/20 split needs at least two samples per equation: one to train on, one to test."
            )
        tested[rng.choice(members, max(1, round(TEST_SHARE * members.size)), replace=False)] = True
    return [tested]


def all_but_a_few(equations: np.ndarray, seen: int, count: int, seed: int) -> list[np.ndarray]:
    """`count` folds that each leave `seen` random equations to train on; none if so few are not enough.

    Those show each term both present and absent, if the samples do.
    """
    present = np.unique(equations)
    has = terms_in(present, ALL_TERMS)
    has = has[:, has.any(axis=0) & ~has.all(axis=0)]
    draws = np.random.default_rng([seed, seen]).random((_DRAWS, present.size)).argsort(axis=1)[:, :seen]
    serving = draws[np.ptp(has[draws].astype(int), axis=1).all(axis=1)]
    if not has.size or not serving.size:
        return []
    return [~np.isin(equations, present[draw]) for draw in np.resize(serving, (count, seen))]
