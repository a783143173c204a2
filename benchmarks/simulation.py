"""`Model.simulate` beside py-pde, on Gray–Scott's growing coral. Times are those of one core.

The error is the root mean square in the last frame of v, as a share of its standard deviation. The truth is
pdeid's on a grid three times finer, towards which py-pde converges too.
"""

import os
import tempfile
import time

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

import pdeid
from benchmarks.timing import process, row

MODEL = pdeid.Model("u_t = 0.16*lap(u) - u*v**2 + 0.04*(1 - u); v_t = 0.08*lap(v) + u*v**2 - 0.1*v")
POINTS, TIMES = 128, np.linspace(0, 1000, 11)


def start(finer=1):
    """On the middles of cells. With an odd `finer`, these include the coarse ones."""
    points = (np.arange(POINTS * finer) + 0.5) / finer
    x, y = (xr.DataArray(points, {name: points}) for name in "xy")
    seed = np.exp(-((x - 60) ** 2 / 60 + (y - 70) ** 2 / 100))
    return xr.Dataset({"u": 1 - seed / 2, "v": seed / 2})


def ours(finer=1, times=TIMES, **options):
    return MODEL.simulate(start(finer), times, "periodic", **options).v.values[-1]


def py_pde(finer=1):
    """A function that runs its default solver, and the seconds that this took to compile and give a frame.

    On a finer grid, stability limits the step, and the longest fixed one is quicker than adapting it.
    """
    import pde

    pde.config["backend.numba.multithreading"] = "never"  # Core for core.
    began = time.process_time()
    grid = pde.CartesianGrid([(0, POINTS)] * 2, POINTS * finer, periodic=True)
    state = pde.FieldCollection([pde.ScalarField(grid, one.values) for one in start(finer).values()])
    stepper = pde.EulerSolver(MODEL.to_pde(), adaptive=finer == 1).make_stepper(state, dt=1.25 / finer**2)

    def run(until=TIMES[-1]):
        stepper(moved := state.copy(), 0, until)
        return moved.data[1]

    run(TIMES[1])
    return run, time.process_time() - began


def first_frames():
    """In a fresh process, with its imports: the first time ever, and later."""
    with tempfile.TemporaryDirectory() as folder:
        code = "from benchmarks.simulation import *; ours(times=TIMES[:2])"
        return [process("-c", code, env=os.environ | {"NUMBA_CACHE_DIR": folder})[0] for _ in range(2)]


@threadpool_limits.wrap(1)
def main():
    truth = ours(3)[1::3, 1::3]
    (default, compiling), (accurate, _) = py_pde(), py_pde(3)
    jobs = {
        "pdeid": ours,
        "pdeid with `budget=1`, which stays on the given grid": lambda: ours(budget=1),
        "py-pde at its defaults, compiled": default,
        "py-pde on a grid three times finer, compiled": lambda: accurate()[1::3, 1::3],
    }
    for name, job in jobs.items():
        began, last, ended = time.process_time(), job(), time.process_time()
        error = np.sqrt(np.mean((last - truth) ** 2)) / truth.std()
        row(
            f"Gray–Scott, {POINTS}², to t = {TIMES[-1]:g}: {name}",
            f"{ended - began:.2f} s, error {error:.2%}",
        )
    ever, later = first_frames()
    row("its first frame", f"{later:.1f} s, or {ever:.1f} s the first time ever; py-pde {compiling:.0f} s")


if __name__ == "__main__":
    main()
