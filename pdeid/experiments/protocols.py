"""The paper's two experiments: the 80/20 split, and leaving one equation out."""

import numpy as np
import xarray as xr

from pdeid.checks import one_of
from pdeid.equations import terms_among
from pdeid.experiments import folds
from pdeid.experiments.result import Result
from pdeid.models.table import Table, equations_of
from pdeid.models.term_models import fit_term_models
from pdeid.models.terms import likeliest_equations, predictions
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

    features: labelled, as from `extract_features(make_dataset(study))`; for the CNN, the dataset itself.
    model: "xgboost" or "cnn".
    held_out: an equation's number.
    seed: only the CNN is random.
    progress: True for a bar, or a function of the share done.

    >>> features = pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=4)), ["balance"])
    >>> pdeid.leave_one_out(features, held_out=7).by_equation
    {7: 1.0}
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

    features, progress: as in `leave_one_out`.
    model: as there, or "eight_class": one XGBoost model that names the equation outright.
    seed: of the split, and of the CNN.

    >>> features = pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=5)), ["balance"])
    >>> pdeid.split_test(features).predictions.sizes["sample"]
    8
    """
    one_of("model", model, ("xgboost", "eight_class", "cnn"))
    with reporting(progress) as report:
        return _tested(features, model, folds.stratified(equations_of(features), seed), seed, report)


def term_probabilities(
    table: Table, equations: np.ndarray, terms: tuple[str, ...], fold: np.ndarray
) -> np.ndarray:
    """For the samples in `fold`, from models that have seen only the others."""
    return fit_term_models(table.rows(~fold), equations[~fold], terms).probabilities(table.rows(fold))


def count_right(table: Table, equations: np.ndarray, fold: np.ndarray) -> int:
    terms = terms_among(equations)
    named = likeliest_equations(term_probabilities(table, equations, terms, fold), terms)
    return int((named == equations[fold]).sum())


def _tested(
    data: xr.DataArray | xr.Dataset, model: str, tests: list[np.ndarray], seed: int, progress: Progress | None
) -> Result:
    equations, tested = equations_of(data), np.any(tests, axis=0)
    samples, terms = data["sample"].values[tested], terms_among(equations)
    if model == "eight_class":
        values = Table.of(data).values
        predicted = fit_trees(values[~tested], equations[~tested]).likeliest(values[tested])
        found = xr.Dataset({"predicted": ("sample", predicted)}, {"sample": samples, "term": list(terms)})
    else:
        if model == "cnn":
            from pdeid.models import cnn

            parts = cnn.term_probabilities(data, equations, tests, seed, progress)
        else:
            table = Table.of(data)
            parts = thread_map(
                lambda fold: term_probabilities(table, equations, terms, fold), tests, progress
            )
        probability = np.empty((equations.size, len(terms)))
        for fold, part in zip(tests, parts, strict=True):
            probability[fold] = part
        found = predictions(probability[tested], terms, samples)
    return Result(found.assign(equation=("sample", equations[tested])))
