"""The accuracy figures of docs/experiments.md, as means of seeds 0, 1 and 2.

python -m benchmarks.experiments [eight] [wide] [familiar]
"""

import sys
from dataclasses import replace

import numpy as np
import xarray as xr

import pdeid
from pdeid import Study
from pdeid.equations import EQUATIONS
from pdeid.experiments import published, study_features
from pdeid.features import FAMILIES
from pdeid.features.catalogue import FAMILY_SETS
from pdeid.simulation.samples import movies_of

SETS = FAMILY_SETS | {"both": tuple(FAMILIES)}
STUDIES = {
    "default": Study(),
    "1% noise": Study(noise=0.01),
    "10% noise": Study(noise=0.1),
    "solver grid 61²": Study(solver_points=61),
    "solver grid 81²": Study(solver_points=81),
    "`Study.varied()`": Study.varied(),
}


def results(study, experiment):
    """For each set of families, the experiment's result on each seed."""
    seeded = [replace(study, seed=seed) for seed in range(3)]
    for each in seeded:
        study_features(each, FAMILIES)
    return [[experiment(study_features(each, families)) for each in seeded] for families in SETS.values()]


def show(label, shares):
    print(f"| {label} | {' | '.join(f'{100 * np.mean(share):.2f}' for share in shares)} |", flush=True)


def accuracies(study, experiment):
    return [[result.accuracy for result in seeds] for seeds in results(study, experiment)]


def eight():
    print(f"| held out | published | {' | '.join(SETS)} |")
    transfer = results(Study(), pdeid.leave_one_out)
    for number, equation in EQUATIONS.items():
        ours = [[result.by_equation[number] for result in seeds] for seeds in transfer]
        show(equation, [published.BY_EQUATION[number], *ours])
    show("80/20 split", accuracies(Study(), pdeid.split_test))
    show("80/20 split, eight-class", accuracies(Study(), lambda each: pdeid.split_test(each, "eight_class")))
    for label, study in STUDIES.items():
        show(label, accuracies(study, pdeid.leave_one_out))

    coarse, fine = (movies_of(Study(solver_points=n), np.arange(128)).reshape(16, 8, -1) for n in (41, 161))
    differences = np.linalg.norm(coarse - fine, axis=2) / np.linalg.norm(fine, axis=2)
    show("41² against 161², by equation", differences.T)


def wide():
    """3,072 movies a seed, as in the paper's study."""
    studies = [Study.wide(samples=96, seed=seed) for seed in range(3)]
    show("`Study.wide()`", accuracies(studies[0], pdeid.leave_one_out))
    curves = [pdeid.transfer(study_features(each, ["balance"]), seed=each.seed) for each in studies]
    print(f"| equations trained on | {' | '.join(map(str, curves[0].seen.values))} |")
    show("mean", np.transpose(curves))
    show("worst choice", np.min([curve.lowest for curve in curves], axis=0))


def familiar():
    """Pipelines trained on 32 samples per equation, asked about movies of other seeds."""
    noise = xr.DataArray(
        np.random.default_rng(0).normal(size=(200, 500, 21, 21)), dims=("sample", "t", "x", "y")
    )
    studies = {"paper": Study(), "varied": Study.varied(), "clean varied": Study.varied(noise=0)}
    asked = {
        name: study_features(replace(each, samples=96, seed=1), FAMILIES) for name, each in studies.items()
    }
    further = study_features(Study.wide(samples=96, seed=1), FAMILIES)
    asked |= {"9–32": further[further.equation > 8], "noise": pdeid.extract_features(noise, FAMILIES)}
    print(f"| trained on | {' | '.join(asked)} |")
    for name, families in (("paper", "paper"), ("varied", "balance")):
        pipeline = pdeid.train(study_features(replace(studies[name], samples=32), SETS[families]))
        show(f"{name}, {families}", [pipeline.predict(each).familiar.values for each in asked.values()])


def main(names=()):
    for part in (eight, wide, familiar):
        if not names or part.__name__ in names:
            part()


if __name__ == "__main__":
    main(sys.argv[1:])
