"""`identify` and `fit` beside PySINDy's weak form and the first release, and on large fields beside a sum."""

import tracemalloc
from functools import partial

import numpy as np
import xarray as xr
from scipy.interpolate import make_interp_spline

import pdeid
from benchmarks.timing import at_release, best_of, row, timed
from pdeid import cache


def drifting_spots(points, frames, noise=0.05):
    """Equation 2 in closed form."""
    x, y, t = (
        xr.DataArray(np.linspace(0, 1, n, dtype="f4"), dims=axis)
        for axis, n in {"x": points, "y": points, "t": frames}.items()
    )
    spread = 0.02 + 0.04 * t
    u = sum(
        height
        / spread
        * np.exp(-((x - x0 - 0.25 * t) ** 2) / spread)
        * np.exp(-((y - y0 + 0.1 * t) ** 2) / spread)
        for height, x0, y0 in ((1, 0.3, 0.7), (-0.7, 0.45, 0.35))
    )
    u += np.float32(noise * u.std()) * np.random.default_rng(7).standard_normal(u.shape, np.float32)
    return u.assign_coords(
        t=np.linspace(0, 1, frames), x=np.linspace(0, 1, points), y=np.linspace(0, 1, points)
    )


def resampled(law, **sizes):
    """A field of one of the laws on another grid, with 5% noise."""
    from testbed.laws import make_field

    u = make_field(law, 0, "report").data
    values, coords = u.values.astype("f4"), {}
    for axis, dim in enumerate(u.dims):
        coords[dim] = np.linspace(*u[dim].values[[0, -1]], sizes[dim])
        matrix = make_interp_spline(u[dim].values, np.eye(u.sizes[dim]), 5)(coords[dim]).astype("f4")
        values = np.moveaxis(np.tensordot(matrix, values, (1, axis)), 0, axis)
    noise = np.random.default_rng(7).standard_normal(values.shape, np.float32)
    noise *= 0.05 * float(u.std())
    return xr.DataArray(np.add(noise, values, out=noise), coords, name="u")


def beside_pysindy():
    from benchmarks.peers.weak_library import DEFAULTS, MOST_ACCURATE, discover
    from testbed.laws import make_field, noisy

    fields = {
        "drift, 21 × 21 × 500": drifting_spots(21, 500),
        "drift, 64 × 64 × 200": drifting_spots(64, 200),
        "Fisher, 64 × 64 × 200": resampled("fisher", x=64, y=64, t=200),
        "Gray–Scott, a pair": noisy(make_field("gray_scott", 0, "report").data, 0.05, 0),
        "KdV, 256 × 160": resampled("kdv", x=256, t=160),
    }
    for name, u in fields.items():
        ours = best_of(partial(pdeid.identify, u))
        usual, best = (best_of(partial(discover, u, "t", own), 1) / ours for own in (DEFAULTS, MOST_ACCURATE))
        ratios = f"{usual:.1f} × faster than PySINDy's defaults, {best:.1f} × than its most accurate"
        row(f"`identify`, {name} ({pdeid.identify(u).model.name})", f"{1000 * ours:.0f} ms, {ratios}")


def beside_the_release():
    code = (
        "import pdeid; from benchmarks.identification import best_of, drifting_spots;"
        "u = drifting_spots(64, 200); print(best_of(lambda: pdeid.identify(u)))"
    )
    u = drifting_spots(64, 200)
    ratio = best_of(partial(pdeid.identify, u)) / float(at_release(code))
    row("`identify`, drift, 64 × 64 × 200", f"{ratio:.1f} × the time of 0.1.0, which knew eight equations")


def refits():
    equations = ["u_t = D*lap(u) + r*u - g*u**2", "u_t = D*lap(u) + r*u - g*u**3"]
    u = resampled("fisher", x=64, y=64, t=200)
    times = [
        [timed(partial(pdeid.fit, one, text)) for text in equations] for one in (u + n for n in range(6))
    ]
    first, again = np.min(times, axis=0)
    row(
        "`fit`, Fisher, 64 × 64 × 200",
        f"{1000 * first:.0f} ms; with one term changed, {again / first:.0%} of that",
    )


def large(law, chunkings, **sizes):
    u = resampled(law, **sizes)
    one_sum = best_of(u.values.sum)
    for chunks in chunkings:
        job = partial(pdeid.identify, u.chunk(chunks) if chunks else u)
        seconds = best_of(job, 2)
        cache.clear()
        tracemalloc.start()
        name, extra = job().model.name, tracemalloc.get_traced_memory()[1] / u.nbytes
        tracemalloc.stop()
        row(
            f"`identify`, {' × '.join(map(str, sizes.values()))} ({name}), chunks {chunks}",
            f"{seconds:.2f} s, {seconds / one_sum:.0f} sums, {extra:.0%} extra memory",
        )


def main():
    beside_pysindy()
    beside_the_release()
    refits()
    large("fisher", [None, {"t": 20}, {"x": 64, "y": 64}], x=512, y=512, t=500)
    large("allen_cahn_3d", [None, {"t": 2}, {"x": 32, "y": 32}], x=128, y=128, z=128, t=50)


if __name__ == "__main__":
    main()
