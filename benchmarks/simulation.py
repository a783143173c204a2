"""`Model.simulate` beside py-pde, on Gray–Scott's spots. Each time is one core's, after a first run."""

import time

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
    equation = MODEL.to_pde()
    jobs = {
        "pdeid": lambda: MODEL.simulate(start, np.linspace(0, DURATION, 21), "periodic"),
        "py-pde, adaptive": lambda: equation.solve(state, DURATION, tracker=None),
        "py-pde, Euler steps of 1": lambda: equation.solve(
            state, DURATION, dt=1, adaptive=False, tracker=None
        ),
    }
    for name, job in jobs.items():
        first, again = timed(job), timed(job)
        row(f"Gray–Scott, {POINTS}², to t = {DURATION}: {name}", f"{again:.1f} s ({first:.1f} s at first)")


if __name__ == "__main__":
    main()
