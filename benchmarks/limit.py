"""How near `fit` comes to what the data allow: on blobs, against the Cramér–Rao bound, and on sparse data.

python -m benchmarks.limit [blobs|sparse] [fields of each kind] [first seed]
"""

import sys
import time
from functools import partial

import numpy as np

import pdeid
from testbed.recordings import BLOBS, SPARSE, blobs, heated_rod, noisy, scratch


def bound(kind, amplitudes, noise):
    """The least standard error of c with every point of the start unknown, summed over Fourier modes."""
    _, c, courses = BLOBS[kind]
    above, below = (sum(map(np.multiply, amplitudes, courses(c * factor))) for factor in (1.0001, 0.9999))
    slope = ((above - below) / (2e-4 * c)).transpose(1, 2, 0)[..., None]
    span = np.linalg.qr(np.transpose(courses(c), (2, 3, 1, 0))).Q
    return noise / np.linalg.norm(slope - span @ (span.swapaxes(-1, -2) @ slope))


def timed_fit(u, text):
    start = time.process_time()
    return pdeid.fit(u, text), time.process_time() - start


def covered(model, truth):
    return [model.intervals[name][0] <= value <= model.intervals[name][1] for name, value in truth.items()]


def on_blobs(seeds):
    print(
        "| blobs that | noise | bound on c | error over the bound | intervals that hold | time |",
        "|---" * 6 + "|",
        sep="\n",
    )
    for kind, (text, c, _) in BLOBS.items():
        for share in (0.1, 0.5):
            rows = []
            for seed in seeds:
                u, amplitudes = blobs(kind, rng := np.random.default_rng([seed, round(100 * share)]))
                model, seconds = timed_fit(noisy(u, share, rng), text)
                least = bound(kind, amplitudes, share * float(u.std()))
                rows.append(
                    (
                        least / c,
                        ((model.parameters["c"] - c) / least) ** 2,
                        *covered(model, {"c": c}),
                        seconds,
                    )
                )
            least, square, held, seconds = np.mean(rows, axis=0)
            print(
                f"| {kind} | {share:.0%} | {least:.3%} | {square**0.5:.2f} | {held:.0%} | {seconds:.2f} s |",
                flush=True,
            )


def on_sparse(seeds):
    print(
        "| recording | noise | median error, worst parameter | intervals that hold | `holds` | time |",
        "|---" * 6 + "|",
        sep="\n",
    )
    lacking = {
        "a rod's loss left out": partial(heated_rod, loss=1e-3),
        "the cells' drift left out": partial(scratch, drift=1.5),
    }
    for name, make in ({one.__name__.replace("_", " "): one for one in SPARSE} | lacking).items():
        for share in (0, 0.02, 0.1):
            errors, held, holds, seconds = [], [], [], []
            for seed in seeds:
                u, text, truth = make(rng := np.random.default_rng([seed, round(100 * share)]))
                model, spent = timed_fit(noisy(u, share, rng), text)
                errors.append(max(abs(model.parameters[key] / value - 1) for key, value in truth.items()))
                held += covered(model, truth)
                holds.append(model.holds)
                seconds.append(spent)
            figures = f"{np.median(errors):.2%} | {np.mean(held):.0%} | {np.mean(holds):.0%}"
            print(f"| {name} | {share:.0%} | {figures} | {np.mean(seconds):.1f} s |", flush=True)


if __name__ == "__main__":
    part, count, first = [*sys.argv[1:], *("", 100, 1000)[len(sys.argv) - 1 :]]
    for label, measure in {"blobs": on_blobs, "sparse": on_sparse}.items():
        if part in ("", label):
            measure(range(int(first), int(first) + int(count)))
