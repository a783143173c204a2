"""From equations to their terms, and from term probabilities back to equations."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from pdeid.equations import ALL_EQUATIONS, ALL_TERMS

_HAS = np.array([[term in equation.terms for term in ALL_TERMS] for equation in ALL_EQUATIONS.values()])
_BITS = 2 ** np.arange(len(ALL_TERMS))
_NUMBER = np.argsort(_HAS @ _BITS) + 1


def terms_in(equations: np.ndarray, terms: Sequence[str]) -> np.ndarray:
    """Whether each equation has each term: (sample, term)."""
    return _HAS[:, _places(terms)][equations - 1]


def likeliest_equations(probability: np.ndarray, terms: Sequence[str]) -> np.ndarray:
    return _NUMBER[(probability > 0.5) @ _BITS[_places(terms)]]


def predictions(probability: np.ndarray, terms: Sequence[str], samples: np.ndarray) -> xr.Dataset:
    """The `predicted` equation and each term's `probability`, along sample."""
    return xr.Dataset(
        {
            "predicted": ("sample", likeliest_equations(probability, terms)),
            "probability": (("sample", "term"), probability),
        },
        coords={"sample": samples, "term": list(terms)},
    )


def _places(terms: Sequence[str]) -> list[int]:
    return [ALL_TERMS.index(term) for term in terms]
