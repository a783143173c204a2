"""Simulating a study beside py-pde, and its features beside one NumPy sum."""

from functools import partial

import pdeid
from benchmarks.peers.py_pde import py_pde_movie
from benchmarks.timing import best_of, row
from pdeid.features import FAMILIES, PAPER_FAMILIES


def main():
    study = pdeid.Study(samples=32, seed=7)
    ours = best_of(lambda: pdeid.make_dataset(study).compute())
    theirs = best_of(lambda: [py_pde_movie(study, sample) for sample in range(8 * study.samples)], repeats=1)
    row("simulating 256 samples", f"{ours:.2f} s, {theirs / ours:.0f} × faster than py-pde", "20 ×")

    for samples in (32, 384):
        dataset = pdeid.make_dataset(pdeid.Study(samples=samples, seed=7)).compute()
        one_sum = best_of(dataset.u.values.sum)
        for label, families, target in (("the paper's five", PAPER_FAMILIES, 10), ("all six", FAMILIES, 15)):
            seconds = best_of(partial(pdeid.extract_features, dataset, families), repeats=3)
            job = f"{label} families, {8 * samples:,} movies in memory"
            row(job, f"{seconds:.2f} s, {seconds / one_sum:.1f} sums", f"{target} sums")

    for label, other in (("varied", pdeid.Study.varied(samples=32)), ("wide", pdeid.Study.wide(samples=8))):
        simulating = best_of(pdeid.make_dataset(other).compute, repeats=3)
        dataset = pdeid.make_dataset(other).compute()
        measuring = best_of(partial(pdeid.extract_features, dataset, ["balance"]), repeats=3)
        row(
            f"256 samples of the {label} study",
            f"{simulating:.2f} s to simulate, {measuring:.2f} s for `balance`",
        )

    for points, frames in ((21, 500), (256, 200)):
        wave = partial(pdeid.simulate, e=1, initial=hill, nx=points, ny=points, frames=frames)
        row(f"`simulate`, a wave of {points} × {points} × {frames}", f"{best_of(wave, repeats=2):.2f} s")


def hill(x, y):
    return (16 * x * (1 - x) * y * (1 - y)) ** 6


if __name__ == "__main__":
    main()
