"""The paper's pipeline: one XGBoost model per term."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from pdeid.models.familiarity import Ranges
from pdeid.models.table import Table, equations_of
from pdeid.models.terms import predictions, terms_in
from pdeid.models.trees import Trees, fit_trees
from pdeid.threads import Progress, thread_map


@dataclass(frozen=True)
class TermModels:
    """Trained term models, and the features that each one reads."""

    trees: dict[str, Trees]
    inputs: dict[str, tuple[str, ...]]

    def probabilities(self, table: Table) -> np.ndarray:
        p = {
            name: trees.probability_of_true(table.named(self.inputs[name]))
            for name, trees in self.trees.items()
        }
        # The predicted u_tt picks the u_t model. Picking by the true equation would leak the answer.
        u_t = np.where(p["u_tt"] > 0.5, p["damping"], p["u_t"])
        return np.column_stack([p["u_tt"], u_t, p["convection"]]).astype(float)


@dataclass(frozen=True)
class Pipeline:
    """Term models, and the ranges of the features that they were trained on."""

    models: TermModels
    features: tuple[str, ...]
    ranges: Ranges

    def __repr__(self) -> str:
        read = ", ".join(f"{model} {len(names)}" for model, names in self.models.inputs.items())
        return f"<Trained term pipeline. Features per model: {read}>"

    def predict(self, features: xr.DataArray) -> xr.Dataset:
        """For each sample: the `predicted` equation, each term's `probability`, and if it is `familiar`."""
        table = Table.of(features)
        found = predictions(self.models.probabilities(table), features["sample"].values)
        return found.assign(familiar=("sample", self.ranges.hold(table.named(self.features))))


def train(features: xr.DataArray) -> Pipeline:
    """Train the term models on labelled features, such as `extract_features(make_dataset(study))`."""
    table, equations = Table.of(features), equations_of(features)
    return Pipeline(fit_pipeline(table, equations), tuple(table.names), Ranges.of(table.values, equations))


def fit_pipeline(table: Table, equations: np.ndarray, progress: Progress | None = None) -> TermModels:
    u_tt, u_t, convection = terms_in(equations).T
    everything = np.ones_like(u_tt)
    lessons = {
        "u_tt": (everything, u_tt),
        "u_t": (~u_tt, u_t),
        "damping": (u_tt, u_t),
        "convection": (everything, convection),
    }

    def fit(model: str) -> Trees:
        rows, present = lessons[model]
        return fit_trees(table.values[rows][:, table.columns_of(model)], present[rows])

    models = dict(zip(lessons, thread_map(fit, lessons, progress), strict=True))
    return TermModels(models, {model: tuple(table.names[table.columns_of(model)]) for model in lessons})
