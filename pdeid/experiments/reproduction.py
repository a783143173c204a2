"""The paper's experiments in one run, with its families and with `balance`."""

from dataclasses import dataclass

import xarray as xr

from pdeid.experiments.ablation import ablation
from pdeid.experiments.importance import importance
from pdeid.experiments.protocols import leave_one_out, split_test
from pdeid.experiments.result import Result
from pdeid.experiments.study_features import study_features
from pdeid.features import FAMILIES, extract_features
from pdeid.features.catalogue import FAMILY_SETS
from pdeid.progress import Reporting, reporting
from pdeid.simulation import Study, make_dataset
from pdeid.simulation.study import study_or
from pdeid.threads import Progress, has_cluster, part_of


@dataclass(frozen=True, eq=False)
class Reproduction:
    """Results by name: "paper" and "balance" for the term pipeline on those families, and "cnn"."""

    study: Study
    features: xr.DataArray  # all six families
    leave_one_out: dict[str, Result]
    split: dict[str, Result]
    eight_class: dict[str, Result]  # the 80/20 split with one model for all equations
    ablation: xr.DataArray  # of the paper's families, like the importance
    importance: xr.DataArray


def reproduce(study: Study, cnn: bool = False, progress: Reporting = None) -> Reproduction:
    """The movies and features come from the Dask cluster if one is active."""
    with reporting(progress) as report:
        return _reproduce(study_or(study), cnn, report)


def _reproduce(study: Study, cnn: bool, progress: Progress | None) -> Reproduction:
    parts = (part_of(progress, index, 4 if cnn else 2) for index in range(4))
    if cnn:
        import pdeid.models.cnn  # noqa: F401 (without torch, fail before the long work)
    features = (
        extract_features(make_dataset(study), FAMILIES, next(parts))
        if has_cluster()
        else study_features(study, FAMILIES, next(parts))
    )
    sets = {
        name: features.isel(feature=features.family.isin(list(each))) for name, each in FAMILY_SETS.items()
    }
    split = {name: split_test(each, seed=study.seed) for name, each in sets.items()}
    transfer = {name: leave_one_out(each) for name, each in sets.items()}
    eight_class = {name: split_test(each, "eight_class", study.seed) for name, each in sets.items()}
    worth = ablation(sets["paper"], seed=study.seed, progress=next(parts))
    if cnn:
        dataset = make_dataset(study)
        split["cnn"] = split_test(dataset, "cnn", study.seed, next(parts))
        transfer["cnn"] = leave_one_out(dataset, "cnn", seed=study.seed, progress=next(parts))
    return Reproduction(study, features, transfer, split, eight_class, worth, importance(sets["paper"]))
