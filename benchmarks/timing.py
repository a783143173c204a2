"""What the timing benchmarks share."""

import io
import subprocess
import sys
import tarfile
import tempfile
import time

import psutil

from pdeid import cache

FIRST_RELEASE = "66c89bb"


def best_of(job, repeats=5):
    """The shortest time in seconds, after a first run that warms the kernels. No result is kept."""
    job()
    return min(cache.clear() or timed(job) for _ in range(repeats))


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def process(*arguments, **options):
    """A fresh Python process's time in seconds and its peak memory in GB."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, **options) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.005)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, arguments)
    return time.perf_counter() - start, peak / 1e9


def at_release(code):
    """What this code prints with the first release's package and benchmarks, from a clone's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)


def row(job, measured, target=""):
    print(f"| {job} | {measured} | {target} |", flush=True)
