"""A few sensors on a line, of which two are swapped or one is stuck or loose.

Under any law a field is smooth in space. So a fault is what, once mended, leaves it far smoother.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from pdeid.preparation.differences import stencils

SENSORS = range(8, 33)
FEWEST_FRAMES = 16
ORDER = 4
SMOOTHER = 10.0  # times less roughness, squared, in exchanged order,
SMOOTHER_WITHOUT = 30.0  # or without one, which also takes the edge off a true kink, as at a heater
SMOOTH = 0.03  # The roughness that may be left, beside the changes themselves.


def without_faulty_leads(
    values: np.ndarray, points: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, str] | None:
    if values.ndim != 2 or values.shape[1] not in SENSORS:
        return None
    live = np.flatnonzero(np.isfinite(values).any(axis=0))
    later = values[len(values) // 10 :, live].astype(float)  # A sharp start is rough in any case.
    if len(later := later[np.isfinite(later).all(axis=1)]) < FEWEST_FRAMES or len(live) not in SENSORS:
        return None
    axis, x = list(points.items())[1]
    if not (faulty := live[_stuck(later) or _out_of_line(later, x[live])]).size:
        return None
    values, places = values.copy(), f"{axis} = {' and '.join(f'{place:.4g}' for place in x[faulty])}"
    if len(faulty) == 1:
        values[:, faulty] = np.nan
        return values, f"The sensor at {places} does not follow its neighbours, and was left out."
    values[:, faulty] = values[:, faulty[::-1]]
    return values, f"The readings at {places} suit each other's places, as if swapped, and were exchanged."


def _stuck(readings: np.ndarray) -> list[int]:
    """One that never changes, between two whose noise shows in most frames."""
    steps = np.diff(readings, axis=0)
    noisy = np.median(steps[1:] * steps[:-1], axis=0) < 0
    return (1 + np.flatnonzero((np.ptp(readings, axis=0)[1:-1] == 0) & noisy[2:] & noisy[:-2]))[:1].tolist()


def _out_of_line(readings: np.ndarray, x: np.ndarray) -> list[int]:
    """Two to exchange, one to leave out, or none. A constant offset is no such fault."""
    changes, every = readings - readings.mean(axis=0), np.arange(len(x))
    # Noise drops out of the products of successive frames, but for chance.
    products = changes[1:].T @ changes[:-1] / len(changes)
    chance = np.median(np.diff(changes, 2, axis=0).var(axis=0)) / 6 / np.sqrt(len(changes))

    def roughness(places: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """Squared, for each of the `orders` (order, sensor) of the readings at these places."""
        own, weights = products[orders[:, :, None], orders[:, None]], stencils(x[places], ORDER)
        return np.abs(np.tensordot(own, weights.T @ weights)) / len(weights) + chance

    pairs = np.array(list(combinations(every, 2)))
    orders = np.tile(every, (len(pairs), 1))
    np.put_along_axis(orders, pairs, pairs[:, ::-1], axis=1)
    swapped = roughness(every, orders)
    # A steep edge is as rough as a faulty sensor at the end, so those stay.
    without = np.concatenate([roughness(rest := np.delete(every, k), rest[None]) for k in every[1:-1]])
    faulty, after, gain = (
        (pairs[swapped.argmin()].tolist(), swapped.min(), SMOOTHER)
        if swapped.min() < without.min()
        else ([1 + int(without.argmin())], without.min(), SMOOTHER_WITHOUT)
    )
    signal = np.delete(products.diagonal(), faulty).mean()  # of the others, which must show a field
    is_smooth = after < SMOOTH**2 * signal + 3 * chance and signal > SMOOTHER * after
    return faulty if is_smooth and roughness(every, every[None])[0] > gain * after else []
