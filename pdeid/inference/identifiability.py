"""Parameters that the data cannot tell apart, from the near-null directions of their information."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

# A combination is open if its standard error is this many times its size, or its natural size.
OPEN = 30.0
_INVOLVED = 0.02  # The least part that a parameter has in an open direction, for it to be open too.


@dataclass(frozen=True)
class Identifiability:
    inverse: np.ndarray  # (parameter, row): the pseudo-inverse of the Jacobian, along what the data fix
    open_: np.ndarray  # a root (parameter, direction) of the huge covariance along the rest
    names: tuple[str, ...]  # of the parameters that have a part in it
    # For each combination of them that the data do fix: its value, and its gradient by all the parameters.
    combinations: dict[str, tuple[float, np.ndarray]]

    @property
    def sentence(self) -> str:
        if not self.names:
            return ""
        if not self.combinations:
            return f"The data do not fix {listed(self.names)}."
        return (
            f"The data cannot tell {listed(self.names)} apart: they fix only "
            f"{listed(tuple(self.combinations))}."
        )


def identifiability(
    jacobian: Callable[[Mapping[str, float]], np.ndarray],
    values: Mapping[str, float],
    sizes: Mapping[str, float],
) -> Identifiability:
    """`jacobian` gives that of the data, in standard errors, by the parameters."""
    names, at = np.array(list(values), str), np.array(list(values.values()))
    scales = np.maximum(np.abs(at), [sizes[name] for name in values])

    def directions(where: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scaled = jacobian(dict(zip(values, where.tolist(), strict=True))) * scales
        rows, gains, ways = np.linalg.svd(
            np.vstack([scaled, np.zeros((len(at), len(at)))]), full_matrices=False
        )
        fixed = gains > max(1 / OPEN, 1e-11 * gains.max(initial=0))
        return ways[fixed].T / gains[fixed] @ rows[: len(scaled), fixed].T, ways[~fixed].T, fixed

    inverse, null, _ = directions(at)
    involved = np.linalg.norm(null, axis=1) > _INVOLVED
    combinations = {}
    if involved.any():
        # A sum stays open along the same direction at other values, and a product does not.
        elsewhere = directions(at * (1 + np.sqrt(np.arange(2, len(at) + 2)) % 1 / 2))[1]
        is_sum = elsewhere.shape == null.shape and np.allclose(
            null @ null.T, elsewhere @ elsewhere.T, atol=1e-3
        )
        stretch = np.ones(len(at)) if is_sum else scales / np.where(at, at, 1)
        for row in _echelon((null * stretch[:, None])[involved]):
            factors = np.zeros(len(at))
            factors[involved] = row
            text, *fixed = _sum(names, at, factors / scales) if is_sum else _product(names, at, factors)
            combinations[text] = (fixed[0], fixed[1])
    return Identifiability(
        inverse * scales[:, None],
        null * (scales * involved)[:, None] * 1e4,
        tuple(names[involved].tolist()),
        combinations,
    )


def listed(words: tuple[str, ...] | list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _echelon(null: np.ndarray) -> np.ndarray:
    """Rows with few entries that span what is orthogonal to these columns."""
    rows = np.linalg.svd(null)[0][:, np.linalg.matrix_rank(null, 1e-9 * np.abs(null).max()) :].T
    for n in range(len(rows)):
        pivot = np.argmax(np.abs(rows[n]) > 0.1 * np.abs(rows[n]).max())
        rows[n] /= rows[n, pivot]
        rows -= np.outer(rows[:, pivot] * (np.arange(len(rows)) != n), rows[n])
    return np.where(np.abs(rows) > 1e-3, rows, 0)


def _sum(names: np.ndarray, at: np.ndarray, factors: np.ndarray) -> tuple:
    factors = np.array([float(f"{one:.4g}") for one in factors / factors[np.flatnonzero(factors)[0]]])
    parts = [f"{factor:g}*{name}" for name, factor in zip(names, factors, strict=True) if factor]
    return (
        f" {' + '.join(parts)}".replace("+ -", "- ").replace(" 1*", " ").strip(),
        float(factors @ at),
        factors,
    )


def _product(names: np.ndarray, at: np.ndarray, powers: np.ndarray) -> tuple:
    powers = powers.round(2)
    parts = (
        f"{'*' if power > 0 else '/'}{name}" + f"**{abs(power):g}" * (abs(power) != 1)
        for name, power in zip(names, powers.tolist(), strict=True)
        if power
    )
    value = float(np.prod(np.abs(at) ** powers * np.where(powers % 2 == 1, np.sign(at), 1)))
    return "".join(parts).lstrip("*"), value, value * powers / np.where(at, at, 1)
