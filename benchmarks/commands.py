"""Whole jobs in fresh processes, with warm kernels and, apart, for the first time ever."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.identification import drifting_spots
from benchmarks.timing import process, row

EXPERIMENT = "import pdeid as p; p.leave_one_out(p.extract_features(p.make_dataset(p.Study(seed=7))))"
COLONY = [Path(__file__).parents[1] / "data/colony.mat", "--equation", "u_t = D*lap(u) + r*u*(1 - u/K)"]


def main():
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.nc")
        drifting_spots(64, 50).to_netcdf(small)
        jobs = {
            "`import pdeid`": (["-c", "import pdeid"], "1 s"),
            "`pdeid identify`, 64 × 64 × 50": (["-m", "pdeid", "identify", small], "1.5 s"),
            "`pdeid fit`, the same": (["-m", "pdeid", "fit", small, "--equation", "2"], "1.5 s"),
            "`pdeid fit`, Fisher's equation on colony.mat": (["-m", "pdeid", "fit", *COLONY], "1.5 s"),
            "3,072 samples: simulate, extract, leave-one-out": (["-c", EXPERIMENT], "8 s, 1 GB"),
            "`pdeid reproduce`": (["-m", "pdeid", "reproduce", "--seed", "7"], "60 s, 1.5 GB"),
        }
        for index, (job, (arguments, target)) in enumerate(jobs.items()):
            # An empty kernel cache makes the first run a first-ever one.
            environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels{index}"}
            (first, _), (seconds, memory) = (
                process(*arguments, env=environment, stderr=subprocess.DEVNULL) for _ in range(2)
            )
            row(job, f"{seconds:.2f} s, {memory:.2f} GB; first ever {first:.1f} s", target)


if __name__ == "__main__":
    main()
