"""Coefficients read the paper's way (its figure 9), beside the truth and `identify`'s estimate."""

import math

import numpy as np
import xarray as xr

from pdeid.equations import COEFFICIENTS, EQUATIONS, Equation
from pdeid.errors import InputError
from pdeid.features.envelopes import envelope, turning_points
from pdeid.features.signal import ROUNDING
from pdeid.fields import stack_of
from pdeid.inference import identifying
from pdeid.progress import Reporting, reporting
from pdeid.threads import thread_map

APPROACHES = ("front speed", "envelope decay", "regression", "identify")
READ = ("c", "d", "B")


def coefficient_readings(dataset: xr.Dataset, progress: Reporting = None) -> xr.Dataset:
    """The `truth` (sample, coefficient) and `estimate` (sample, approach, coefficient) of c, d and |B|.

    The paper's three methods are told the true equation; `identify` is not. An estimate is NaN where a
    method does not apply or gives no answer, and a truth is NaN where the coefficient is absent or leading.
    """
    movies = stack_of(dataset)
    if missing := [name for name in ("equation", *COEFFICIENTS) if name not in movies.coords]:
        raise InputError(f"The samples lack {', '.join(missing)}. Pass a dataset from make_dataset.")
    if not movies.equation.isin(list(EQUATIONS)).all():
        raise InputError("The paper's readings are for its eight equations. Select the samples of those.")
    with reporting(progress) as report:
        rows = thread_map(lambda u: _read(u.compute(scheduler="synchronous")), movies, report)
    truth, estimate = map(np.array, zip(*rows, strict=True))
    return xr.Dataset(
        {
            "truth": (("sample", "coefficient"), truth),
            "estimate": (("sample", "approach", "coefficient"), estimate),
        },
        {"equation": movies.equation.variable, "approach": list(APPROACHES), "coefficient": list(READ)},
    ).assign_coords(sample=movies["sample"].values)


def reading_errors(readings: xr.Dataset) -> xr.DataArray:
    """The median relative error (approach, coefficient), over the samples that got an estimate."""
    errors = abs(readings.estimate / readings.truth - 1).to_series()
    return errors.groupby(["approach", "coefficient"]).median().to_xarray().reindex_like(readings.estimate)


def front_speed(u: xr.DataArray) -> float:
    """The speed of the front that leaves the left edge, along a line that the bottom's front reaches late."""
    line = u.sel(y=float(u.y[0] + 0.7 * (u.y[-1] - u.y[0])), method="nearest").transpose("x", "t")
    t = (u.t.values[1:] + u.t.values[:-1]) / 2
    places, arrivals = [], []
    for point in range(1, u.sizes["x"] * 2 // 5):
        rate = np.abs(np.diff(line.values[point].astype(float)))
        peaks, _ = turning_points(np.r_[0, rate], rate.max() / 1000 + ROUNDING)
        if peaks.size:
            # A grid spreads a sharp front into an Airy function, which at the front has 2/3 of its peak.
            rise = np.maximum.accumulate(rate[: peaks[0]])
            places.append(u.x.values[point])
            arrivals.append(np.interp(2 / 3 * rise[-1], rise, t[: rise.size]))
    return np.polyfit(arrivals, places, 1)[0] if len(set(arrivals)) > 1 else math.nan


def envelope_decay(u: xr.DataArray) -> float:
    """The d for which the gap between the time signal's envelopes shrinks as exp(−d·t/2)/√t.

    The √t is dispersion, which an undamped wave shows too. The signal is first differenced over a few frames,
    or its trend would drown the late ripples.
    """
    lag, t = max(1, u.sizes["t"] // 50), u.t.values - u.t.values[0]
    ripple = u.mean(("x", "y"), dtype=float).values
    for _ in range(3):
        ripple, t = ripple[lag:] - ripple[:-lag], (t[lag:] + t[:-lag]) / 2
    peaks, troughs = turning_points(ripple, 10 * ROUNDING)
    if min(peaks.size, troughs.size) < 3:
        return math.nan
    between = slice(max(peaks[0], troughs[0]), min(peaks[-1], troughs[-1]))
    gap, t = np.abs(envelope(ripple, peaks) - envelope(ripple, troughs))[between], t[between]
    return -2 * np.polyfit(t, np.log(gap * np.sqrt(t)), 1)[0]


def regression(u: xr.DataArray, equation: Equation) -> dict[str, float]:
    """Least squares on the known form, by central differences, after the first tenth of the frames."""
    u = u.transpose("t", "x", "y")
    values = u.values[u.sizes["t"] // 10 :].astype(float)

    def derivatives(axis: int) -> tuple[np.ndarray, np.ndarray]:
        step = float(u[u.dims[axis]][1] - u[u.dims[axis]][0])
        before, here, after = (np.roll(values, shift, axis)[1:-1, 1:-1, 1:-1].ravel() for shift in (1, 0, -1))
        return (after - before) / (2 * step), (after - 2 * here + before) / step**2

    (u_t, u_tt), (u_x, u_xx), (u_y, u_yy) = map(derivatives, range(3))
    terms = dict(zip(COEFFICIENTS, (u_tt, u_t, -u_xx - u_yy, u_x, u_y), strict=True))
    columns = np.array([terms[name] for name in equation.coefficients]).T
    columns = columns[np.isfinite(columns).all(axis=1)]
    fitted = np.linalg.lstsq(columns[:, 1:], -columns[:, 0])[0]
    return dict.fromkeys(COEFFICIENTS, 0.0) | dict(zip(equation.coefficients, [1.0, *fitted], strict=True))


def _read(u: xr.DataArray) -> tuple[np.ndarray, np.ndarray]:
    equation, found = EQUATIONS[int(u.equation)], identifying.identify(u)

    def free(coefficients: dict[str, float] | None) -> np.ndarray:
        if coefficients is None:
            return np.full(len(READ), np.nan)
        values = coefficients["c"], coefficients["d"], math.hypot(coefficients["bx"], coefficients["by"])
        return np.where([name in equation.coefficients[1:] for name in ("c", "d", "bx")], values, np.nan)

    estimates = (
        [front_speed(u) ** 2 if equation.u_tt else np.nan, np.nan, np.nan],
        [np.nan, envelope_decay(u) if equation.u_tt and equation.u_t else np.nan, np.nan],
        free(regression(u, equation)),
        # Another equation's coefficients are on another scale, and cannot be compared.
        free(found.coefficients if found.equation == equation.number else None),
    )
    return free({name: float(u[name]) for name in COEFFICIENTS}), np.array(estimates)
