"""The paper's two experiments: the 80/20 split, and leaving one equation out."""

import numpy as np
import xarray as xr

from pdeid.checks import one_of
from pdeid.equations import TERMS
from pdeid.experiments import folds
from pdeid.experiments.result import Result
from pdeid.models.pipeline import fit_pipeline
from pdeid.models.table import Table, equations_of
from pdeid.models.terms import predictions
from pdeid.models.trees import fit_trees
from pdeid.progress import Reporting, reporting
from pdeid.threads import Progress, thread_map


def leave_one_out(
    features: xr.DataArray | xr.Dataset,
    model: str = "xgboost",
    held_out: int | None = None,
    seed: int = 0,
    progress: Reporting = None,
) -> Result:
    """Test each equation, or only `held_out`, on a model trained on the others.

    `model` is "xgboost", which takes features, or "cnn", which takes the dataset. Only the CNN is random.
    """
    one_of("model", model, ("xgboost", "cnn"))
    with reporting(progress) as report:
        return _tested(features, model, folds.each_equation(equations_of(features), held_out), seed, report)


def split_test(
    features: xr.DataArray | xr.Dataset,
    model: str = "xgboost",
    seed: int = 0,
    progress: Reporting = None,
) -> Result:
    """Train on four fifths of each equation's samples and test on the rest.

    `model` is as in `leave_one_out`, or "eight_class": one XGBoost model that names the equation outright.
    """
    one_of("model", model, ("xgboost", "eight_class", "cnn"))
    with reporting(progress) as report:
        return _tested(features, model, folds.stratified(equations_of(features), seed), seed, report)


def term_probabilities(table: Table, equations: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """For the samples in `fold`, from a pipeline that has seen only the others."""
    return fit_pipeline(table.rows(~fold), equations[~fold]).probabilities(table.rows(fold))


def _tested(
    data: xr.DataArray | xr.Dataset, model: str, tests: list[np.ndarray], seed: int, progress: Progress | None
) -> Result:
    equations, tested = equations_of(data), np.any(tests, axis=0)
    samples = data["sample"].values[tested]
    if model == "eight_class":
        values = Table.of(data).values
        predicted = fit_trees(values[~tested], equations[~tested]).likeliest(values[tested])
        found = xr.Dataset({"predicted": ("sample", predicted)}, {"sample": samples})
    else:
        if model == "cnn":
            from pdeid.models import cnn

            parts = cnn.term_probabilities(data, equations, tests, seed, progress)
        else:
            table = Table.of(data)
            parts = thread_map(lambda fold: term_probabilities(table, equations, fold), tests, progress)
        probability = np.empty((equations.size, len(TERMS)))
        for fold, part in zip(tests, parts, strict=True):
            probability[fold] = part
        found = predictions(probability[tested], samples)
    return Result(found.assign(equation=("sample", equations[tested])))
