"""Time and memory of `load` at the usual size and at ten times it, and a 1 GB stack's verdict."""

import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import tifffile

import pdeid
from benchmarks.timing import best_of, process, row
from testbed import saving

FORMATS = ["u.nc", "u.zarr", "u.h5", "u.npy", "u.npz", "u.mat", "v73.mat", "imagej.tif", "u.ome.tif", "u.mp4"]
FORMATS += ["u.gif", "pngs", "jpegs", "matrices", "u.csv", "comsol.txt", "u.xlsx"]
USUAL_FRAMES = {"matrices": 30, "u.csv": 30, "comsol.txt": 30, "u.xlsx": 5}


def cost(path, options):
    """Seconds, and the peak of the memory that Python and NumPy hand out, in MB."""

    def read():
        return pdeid.load(path, **options).values

    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return best_of(read, 2), peak / 1e6


def growth(name, files):
    pdeid.load(files[0][0], **files[0][1])  # Imports are not what grows.
    (seconds, memory), (more_seconds, more_memory) = (cost(*file) for file in files)
    measured = (
        f"{seconds:.3f} s, {memory:.0f} MB; at ten times: "
        f"{more_seconds:.2f} s (×{more_seconds / seconds:.1f}), "
        f"{more_memory:.0f} MB (×{more_memory / memory:.1f})"
    )
    row(f"`load`, {name}", measured, "×10")


def formats(folder):
    for name in FORMATS:
        files = []
        for frames in (USUAL_FRAMES.get(name, 100), 10 * USUAL_FRAMES.get(name, 100)):
            (place := folder / f"{name}-{frames}").mkdir()
            files.append(saving.save(place, name, saving.field(frames, 60, 64, 6 / frames, 0.3)))
        growth(f"{name}, 64 × 60 × {frames // 10}", files)


def scattered(folder):
    files = []
    for nodes in (3000, 30_000):
        x, y = 18 * np.random.default_rng(0).random((2, nodes))
        columns = {f"u @ t={t:g}": saving.drop(x, y, t) for t in np.arange(50) / 10}
        saving.comsol(folder / f"{nodes}.txt", x, y, columns)
        files.append((folder / f"{nodes}.txt", {}))
    growth("3,000 scattered nodes × 50", files)


def large_stack(folder):
    shape, rng = (500, 1024, 1024), np.random.default_rng(0)
    y, x = (axis.astype(np.float32) / 50 for axis in np.ogrid[:1024, :1024])
    stack = np.lib.format.open_memmap(folder / "large.npy", "w+", np.uint16, shape)
    for frame, t in zip(stack, np.linspace(0, 6, len(stack)).tolist(), strict=True):
        frame[:] = 2000 + 50_000 * saving.drop(x, y, t) + rng.integers(0, 1000, shape[1:], np.uint16)
    tifffile.imwrite(folder / "large.tif", stack, imagej=True, metadata={"axes": "TYX"})
    with h5py.File(folder / "large.h5", "w") as file:
        file.create_dataset("u", data=stack, chunks=(1, 1024, 1024))
    for name in ("large.npy", "large.tif", "large.h5"):
        code = "import sys, pdeid.cli; sys.exit(pdeid.cli.main())"
        command = ("-c", code, "identify", str(folder / name), "--dims=t,y,x")
        verdict = subprocess.check_output([sys.executable, *command], text=True).splitlines()[1]
        seconds, memory = process(*command)
        row(f"`pdeid identify`, 1 GB {name}", f"{seconds:.1f} s, {memory:.2f} GB resident; {verdict}", "15 s")


if __name__ == "__main__":
    for benchmark in (large_stack, formats, scattered):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
