"""A linear law with constant coefficients, in the waves that it leaves their shape. Each evolves exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import scipy  # Its parts are slow to load, and do so on first use.

from pdeid.equations.expression import Expression, field
from pdeid.equations.law import Law
from pdeid.equations.terms import terms_of

# An edge lies on the outer nodes or, for a wall, half a step beyond them, as at the rim of a picture.
PERIODIC, HELD, INSULATED, WALL, HELD_WALL = "periodic", "held", "insulated", "wall", "held wall"
# The transform, its type, the lowest mode's number, and the domain's steps less its nodes.
_REFLECTED = {
    INSULATED: ("dctn", 1, 0, -1),
    WALL: ("dctn", 2, 0, 0),
    HELD: ("dstn", 1, 1, 1),
    HELD_WALL: ("dstn", 2, 1, 0),
}


def linear_terms(law: Law) -> dict[str, Expression] | None:
    """The coefficient of each derivative, by its axes, if the law is no more than that, for one field."""
    name, *others = law.fields
    terms = terms_of(law.residuals[name])
    if others or not law.order(name) or any(term.function != field(name) for term in terms):
        return None
    return {term.axes: coefficient for term, coefficient in terms.items()}


@dataclass(frozen=True)
class Modes:
    """Those of the last axes of an array. With `HELD` edges it is without its outer nodes, which are zero."""

    edges: str
    steps: dict[str, float]

    def suit(self, terms: Mapping[str, object]) -> bool:
        """Sines and cosines keep their shape under even derivatives only."""
        return self.edges == PERIODIC or not any(
            axes.count(axis) % 2 for axes in terms for axis in self.steps
        )

    def amplitudes(self, values: np.ndarray) -> np.ndarray:
        if self.edges == PERIODIC:
            return scipy.fft.fftn(values, axes=self._axes, norm="ortho")
        return self._reflected("", values)

    def values(self, amplitudes: np.ndarray) -> np.ndarray:
        if self.edges == PERIODIC:
            return scipy.fft.ifftn(amplitudes, axes=self._axes, norm="ortho").real
        return self._reflected("i", amplitudes.real)

    def wavenumbers(self, shape: Sequence[int]) -> dict[str, np.ndarray]:
        """Each mode's, along each axis."""

        def along(count: int, step: float) -> np.ndarray:
            if self.edges == PERIODIC:
                return 2 * np.pi * np.fft.fftfreq(count, step)
            *_, lowest, more = _REFLECTED[self.edges]
            return np.pi * (lowest + np.arange(count)) / ((count + more) * step)

        meshes = np.meshgrid(*map(along, shape, self.steps.values()), indexing="ij")
        return dict(zip(self.steps, meshes, strict=True))

    def _reflected(self, prefix: str, values: np.ndarray) -> np.ndarray:
        name, kind, _, _ = _REFLECTED[self.edges]
        transform = getattr(scipy.fft, prefix + name)
        return transform(values, kind, axes=self._axes, norm="ortho", orthogonalize=kind == 2)

    @property
    def _axes(self) -> tuple[int, ...]:
        return tuple(range(-len(self.steps), 0))


def courses(terms: Mapping[str, float], k: Mapping[str, np.ndarray], t: np.ndarray) -> list[np.ndarray]:
    """The course (t, *modes) of each mode from a unit start and, at second order, from a unit velocity."""
    zero = np.zeros(next(iter(k.values())).shape, complex)
    stiffness, drag, mass = (
        sum(
            (
                size * prod(1j * k[a] for a in axes if a != "t")
                for axes, size in terms.items()
                if axes.count("t") == n
            ),
            zero,
        )
        for n in range(3)
    )
    t = t.reshape(-1, *[1] * zero.ndim)
    if not np.any(mass):
        rate = -stiffness / drag
        return [np.exp((rate if np.any(rate.imag) else rate.real) * t)]
    mean = -drag / (2 * mass)
    apart = np.sqrt(mean**2 - stiffness / mass)
    # At critical damping the two rates meet, and their difference would divide by zero.
    apart = np.where(np.abs(apart) * t.max() < 1e-5, 1e-5 / t.max(), apart)
    slow, fast = np.exp((mean + apart) * t), np.exp((mean - apart) * t)
    kicked = (slow - fast) / (2 * apart)
    return [(slow + fast) / 2 - mean * kicked, kicked]
