"""The errors of maps, and when `identify` gives one: `python -m benchmarks.maps`. See docs/maps.md."""

import argparse
import time

import numpy as np

import pdeid
from testbed.laws.fields import make_ungoverned
from testbed.laws.ungoverned import UNGOVERNED
from testbed.maps import fields
from testbed.maps.fields import case, noisy, photons, scores

NOISES = (0, 0.1, 0.5)


def has_a_map(found):
    return bool(found.model and found.model.law.unknowns)


def errors(count, seeds):
    print("The median (worst) error; the shares of points in the band and measured; CPU seconds")
    for kind in (fields.heat, fields.wave, fields.shear, fields.vortex, fields.stiff_inclusion):
        for noise in NOISES:
            each = []
            for index in range(count):
                one, start = case(kind, index, seeds), time.process_time()
                model = pdeid.fit(noisy(one.u, noise, index), one.equation)
                each.append([*scores(model, one), time.process_time() - start])
            error, inside, measured, seconds = np.transpose(each)
            print(
                f"{kind.__name__:16}{noise:4.0%}  {np.median(error):.3%} ({error.max():.3%})  "
                f"{inside.mean():.0%}  {measured.mean():.0%}  {np.median(seconds):.1f}"
            )


def false_maps(count, seeds):
    uniform = [
        has_a_map(pdeid.identify(noisy(case(fields.uniform, index, seeds).u, noise, index)))
        for index in range(5 * count)
        for noise in (0.02, 0.1, 0.5)
    ] + [
        has_a_map(pdeid.identify(photons(case(fields.recovery, index, seeds, mobile=1).u, 10, index)))
        for index in range(5 * count)
    ]
    print(f"Uniform fields that are given a map: {sum(uniform)} of {len(uniform)}")
    given = {
        name: [
            has_a_map(pdeid.identify(noisy(make_ungoverned(name, index, seeds).data, noise, index)))
            for index in range(-(-count // 3))
            for noise in NOISES
        ]
        for name in UNGOVERNED
    }
    print("Ungoverned fields:", ", ".join(f"{name} {sum(own)} of {len(own)}" for name, own in given.items()))


JOBS = {job.__name__: job for job in (errors, false_maps)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--fields", type=int, default=5, help="of each kind")
    parser.add_argument("--seeds", choices=fields.SEEDS, default="report")
    options = parser.parse_args()
    for name in options.jobs:
        JOBS[name](options.fields, options.seeds)
