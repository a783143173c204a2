"""The paper's five columns for a whole batch of movies, and their combination nearest to zero.

It is the estimator of `inference.solving`, cut down to what thousands of small movies can afford.
"""

from dataclasses import dataclass

import numpy as np

from pdeid.inference.columns import LEAK
from pdeid.inference.solving import spectrum
from pdeid.weak_form.basis import Basis, RowNoise
from pdeid.weak_form.rows import signal_to_noise, standing_out, usefulness

# What each coefficient multiplies, as a sum of derivatives.
COLUMNS = {"e": {"tt": 1}, "d": {"t": 1}, "c": {"xx": -1, "yy": -1}, "bx": {"x": 1}, "by": {"y": 1}}
GROUPS = {"u_tt": ("e",), "u_t": ("d",), "diffusion": ("c",), "convection": ("bx", "by")}
MEMBERS = {key: np.isin(list(COLUMNS), names) for key, names in GROUPS.items()}
_DERIVATIVES = [axes for own in COLUMNS.values() for axes in own]
_SUMS = np.array([[own.get(axes, 0) for axes in _DERIVATIVES] for own in COLUMNS.values()], float)
_FLOW = MEMBERS["convection"]


def columns_of(basis: Basis, values: np.ndarray) -> tuple[np.ndarray, RowNoise]:
    """(movie, column, time mode, space mode), and their noise if the movies' is 1."""
    integrals, noise = basis.integrals(values, _DERIVATIVES, values.dtype), basis.noise(_DERIVATIVES)
    columns = (_SUMS @ integrals.reshape(*integrals.shape[:2], -1)).reshape(
        len(values), -1, *integrals.shape[2:]
    )
    # A snapshot's derivatives in time get a nominal noise, which keeps ratios finite.
    in_time = noise.in_time + np.eye(len(_DERIVATIVES))[..., None] * (noise.in_time == 0) * (
        values.shape[1] == 1
    )
    firsts = np.argmax(_SUMS != 0, axis=1)
    return columns, RowNoise(
        in_time[np.ix_(firsts, firsts)], np.einsum("pa,qb,abj->pqj", _SUMS, _SUMS, noise.in_space)
    )


@dataclass(frozen=True)
class Sums:
    gram: np.ndarray  # (movie, column, column)
    scatter: np.ndarray  # the same for one row of unit noise
    count: np.ndarray  # of rows, in effect

    def nearest_to_zero(self, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least cost θᵀ·gram·θ with θᵀ·scatter·θ = 1, and that θ, which is zero where not `allowed`."""
        kept = allowed[..., None] & allowed[..., None, :]
        gains, vectors = spectrum(np.where(kept, self.gram, np.eye(len(COLUMNS))), self.scatter * kept)
        return 1 / gains[:, 0], vectors[..., 0] * allowed / np.sqrt(gains[:, :1])

    def unlikeness(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The share of one combination's noise that the other does not have."""
        both = np.stack([one, other], axis=-2)
        shared = both @ self.scatter @ both.swapaxes(-1, -2)
        return (1 - shared[:, 0, 1] ** 2 / shared[:, 0, 0] / shared[:, 1, 1]).clip(0)


def weighted_sums(columns: np.ndarray, noise: RowNoise, variance: np.ndarray, allowed: np.ndarray) -> Sums:
    """Under weights for equal shares of the `allowed` columns, and then those that their fit asks for."""
    each = noise.of_each()
    useful = usefulness(signal_to_noise(columns, each) / variance[:, None, None])
    count, gram = useful.sum(axis=(1, 2)), _products(columns, useful / (each / each[:, :1, :1]).sum(axis=0))
    unit = allowed / (column_sizes(gram) ** 2 + variance[:, None] * each[:, 0, 0])

    # A flow along straight level lines would balance all by itself, so it is made as dear as one across.
    steepness, ways = np.linalg.eigh(gram[:, _FLOW][..., _FLOW])
    slope = np.einsum("mp,mpij->mij", ways[..., 0], columns[:, _FLOW])
    its_noise = np.einsum("mp,pij->mij", ways[..., 0] ** 2, each[_FLOW])
    level = (steepness[:, 0] < 1e-6 * steepness[:, 1]) | (standing_out(slope, its_noise, variance) < 3)
    along = (ways[..., 0] * level[:, None]) @ np.eye(len(COLUMNS))[_FLOW]

    def sums(weights: np.ndarray) -> Sums:
        gram = _products(columns, weights)
        gram += along[:, None] * along[..., None] * (np.einsum("mpp->mp", gram) @ _FLOW)[:, None, None]
        return Sums(gram, noise.summed(weights) / count[:, None, None], count)

    _, best = sums(useful / np.einsum("mp,pij->mij", unit, each)).nearest_to_zero(allowed)
    # Every term gets a small share, or rows in which it is all noise would decide whether it is there.
    largest = (best**2 / np.where(unit > 0, unit, np.inf)).max(axis=-1, keepdims=True)
    apart = np.eye(len(COLUMNS)) * (LEAK * best**2 + 0.03 * largest * unit)[..., None]
    return sums(useful / noise.of_product(best[..., None] * best[:, None] + apart))


def column_sizes(gram: np.ndarray) -> np.ndarray:
    """The size (movie, column) of each. Lengths are in sides of the region, and times in movies.

    A column that vanishes is given the size that its term has for the same field in general. Otherwise ∇²u
    would be no part of Laplace's equation, and any flow along the level lines of a field would count as none.
    """
    squares = dict(zip(COLUMNS, np.einsum("mpp->pm", gram).clip(0), strict=True))
    slope = (squares["bx"] + squares["by"]) / 2
    squares |= {"e": np.maximum(squares["e"], squares["d"]), "c": np.maximum(squares["c"], 16 * slope)}
    return np.sqrt(np.stack(list((squares | {"bx": slope, "by": slope}).values()), axis=-1))


def _products(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    flat = columns.reshape(*columns.shape[:2], -1)
    return (flat * weights.reshape(len(flat), 1, -1)) @ flat.swapaxes(-1, -2)
