"""`Model.simulate` beside py-pde, on Gray–Scott's spots. Times are those of one core."""

import time
from functools import cache

import numpy as np
import pde
import xarray as xr

import pdeid
from benchmarks.timing import row

MODEL = pdeid.Model("u_t = 0.16*lap(u) - u*v**2 + 0.035*(1 - u); v_t = 0.08*lap(v) + u*v**2 - 0.1*v")
POINTS, DURATION = 128, 2000


def timed(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def main():
    grid = pde.CartesianGrid([(0, POINTS)] * 2, POINTS, periodic=True)
    x, y = (xr.DataArray(along, {name: along}) for name, along in zip("xy", grid.axes_coords, strict=True))
    seed = np.exp(-((x - 60) ** 2 / 60 + (y - 70) ** 2 / 100))
    start = xr.Dataset({"u": 1 - seed / 2, "v": seed / 4})
    state = pde.FieldCollection([pde.ScalarField(grid, one.values) for one in start.values()])

    @cache
    def stepper():
        return pde.EulerSolver(MODEL.to_pde(), adaptive=True).make_stepper(state, dt=0.1)

    jobs = {
        "pdeid": lambda: MODEL.simulate(start, np.linspace(0, DURATION, 21), "periodic"),
        "py-pde's default solver, compiled once": lambda: stepper()(state.copy(), 0, DURATION),
    }
    for name, job in jobs.items():
        first, again = timed(job), timed(job)
        row(f"Gray–Scott, {POINTS}², to t = {DURATION}: {name}", f"{again:.1f} s ({first:.1f} s at first)")


if __name__ == "__main__":
    main()
