"""For a whole batch of movies, the combination of their columns that is nearest to zero.

It is the estimator of `inference.solving`, cut down to what thousands of small movies can afford.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pdeid.features.balance_columns import BX, BY, FIVE, FLOW, PAPERS, C, D, E, Rows, Terms
from pdeid.inference.columns import LEAK
from pdeid.inference.solving import spectrum
from pdeid.weak_form.rows import signal_to_noise, standing_out, usefulness


@dataclass(frozen=True)
class Sums:
    gram: np.ndarray  # (movie, column, column)
    scatter: np.ndarray  # the same for one row of unit noise
    count: np.ndarray  # of rows, in effect

    @classmethod
    def joined(cls, parts: Iterable["Sums"]) -> "Sums":
        return cls(
            *map(np.concatenate, zip(*((own.gram, own.scatter, own.count) for own in parts), strict=True))
        )

    def nearest_to_zero(self, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least cost θᵀ·gram·θ with θᵀ·scatter·θ = 1, and that θ, which is zero where not `allowed`."""
        kept = allowed[..., None] & allowed[..., None, :]
        gains, vectors = spectrum(np.where(kept, self.gram, np.eye(allowed.shape[-1])), self.scatter * kept)
        return 1 / gains[..., 0], vectors[..., 0] * allowed / np.sqrt(gains[..., :1])

    def unlikeness(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The share of one combination's noise that the other does not have."""
        both = np.stack([one, other], axis=-2)
        shared = both @ self.scatter @ both.swapaxes(-1, -2)
        return (1 - shared[..., 0, 1] ** 2 / shared[..., 0, 0] / shared[..., 1, 1]).clip(0)


def weighted_sums(rows: Rows, allowed: np.ndarray) -> Sums:
    """Under weights for equal shares of the paper's `allowed` columns, then those that the fit asks for."""
    _, columns, noise, variance, _ = rows
    each = noise.of_each()
    papers, their_noise = columns[:, FIVE], each[FIVE]
    useful = usefulness(signal_to_noise(papers, their_noise) / variance[:, None, None])
    count = useful.sum(axis=(1, 2))
    gram = _products(papers, useful / (their_noise / their_noise[:, :1, :1]).sum(axis=0))
    unit = np.zeros(allowed.shape)
    unit[:, FIVE] = allowed[:, FIVE] / (_column_sizes(gram) ** 2 + variance[:, None] * their_noise[:, 0, 0])

    # A flow along straight level lines would balance all by itself, so it is made as dear as one across.
    steepness, ways = np.linalg.eigh(gram[:, FLOW, FLOW])
    slope = np.einsum("mp,mpij->mij", ways[..., 0], columns[:, FLOW])
    its_noise = np.einsum("mp,pij->mij", ways[..., 0] ** 2, each[FLOW])
    level = (steepness[:, 0] < 1e-6 * steepness[:, 1]) | (standing_out(slope, its_noise, variance) < 3)
    along = (ways[..., 0] * level[:, None]) @ np.eye(len(each))[FLOW]

    def sums(weights: np.ndarray) -> Sums:
        gram = _products(columns, weights)
        gram += along[:, None] * along[..., None] * (gram[:, BX, BX] + gram[:, BY, BY])[:, None, None]
        return Sums(gram, noise.summed(weights) / count[:, None, None], count)

    _, best = sums(useful / np.einsum("mp,pij->mij", unit, each)).nearest_to_zero(allowed)
    # Every term gets a small share, or rows in which it is all noise would decide whether it is there.
    largest = (best**2 / np.where(unit > 0, unit, np.inf)).max(axis=-1, keepdims=True)
    apart = np.eye(len(each)) * (LEAK * best**2 + 0.03 * largest * unit)[..., None]
    return sums(useful / noise.of_product(best[..., None] * best[:, None] + apart))


def term_sizes(combination: np.ndarray, gram: np.ndarray, terms: Terms) -> dict[str, np.ndarray]:
    """For each term, its size in each movie's combination (movie, column)."""
    parts = combination[:, FIVE] * _column_sizes(gram)
    sizes = {term: np.linalg.norm(parts[:, terms.members[term][FIVE]], axis=1) for term in PAPERS}
    for term in terms.further:
        own = combination * terms.members[term]
        sizes[term] = np.sqrt(np.einsum("mp,mpq,mq->m", own, gram, own).clip(0))
    return sizes


def _column_sizes(gram: np.ndarray) -> np.ndarray:
    """The size (movie, column) of each of the paper's. Lengths are in sides of the region, times in movies.

    A column that vanishes is given the size that its term has for the same field in general. Otherwise ∇²u
    would be no part of Laplace's equation, and any flow along the level lines of a field would count as none.
    """
    squares = np.einsum("mpp->pm", gram).clip(0)
    slope = (squares[BX] + squares[BY]) / 2
    sizes = [np.maximum(squares[E], squares[D]), squares[D], np.maximum(squares[C], 16 * slope), slope, slope]
    return np.sqrt(np.stack(sizes, axis=-1))


def _products(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    flat = columns.reshape(*columns.shape[:2], -1)
    return (flat * weights.reshape(len(flat), 1, -1)) @ flat.swapaxes(-1, -2)
