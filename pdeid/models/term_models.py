"""The paper's idea: one XGBoost model per term."""

from dataclasses import dataclass

import numpy as np

from pdeid.equations import FURTHER
from pdeid.models.table import Table
from pdeid.models.terms import terms_in
from pdeid.models.trees import Trees, fit_trees
from pdeid.threads import Progress, thread_map


@dataclass(frozen=True)
class TermModels:
    """A model for each term, and for u_t a second, "damping". Each reads the features in `inputs`."""

    trees: dict[str, Trees]
    inputs: dict[str, tuple[str, ...]]

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(model for model in self.trees if model != "damping")

    def probabilities(self, table: Table) -> np.ndarray:
        """(sample, term)."""
        p = {
            model: trees.probability_of_true(table.named(self.inputs[model]))
            for model, trees in self.trees.items()
        }
        # The predicted u_tt picks the u_t model. Picking by the true equation would leak the answer.
        p["u_t"] = np.where(p["u_tt"] > 0.5, p["damping"], p["u_t"])
        return np.column_stack([p[term] for term in self.terms]).astype(float)


def fit_term_models(
    table: Table, equations: np.ndarray, terms: tuple[str, ...], progress: Progress | None = None
) -> TermModels:
    has = dict(zip(terms, terms_in(equations, terms).T, strict=True))
    everything = np.ones(len(equations), bool)

    def lesson(model: str, term: str, rows: np.ndarray = everything) -> tuple[np.ndarray, ...]:
        # A few equations may show u_t both ways only across the two kinds. One model then serves for both.
        if not rows.all() and len(np.unique(has[term][rows])) < 2:
            return lesson("damping", term)
        return rows, table.columns_of(model), has[term][rows]

    lessons = {
        "u_tt": lesson("u_tt", "u_tt"),
        "u_t": lesson("u_t", "u_t", ~has["u_tt"]),
        "damping": lesson("damping", "u_t", has["u_tt"]),
    } | {term: lesson(term, term) for term in terms if term in ("convection", *FURTHER)}

    def fit(model: str) -> Trees:
        rows, columns, present = lessons[model]
        return fit_trees(table.values[:, columns][rows], present)

    trees = dict(zip(lessons, thread_map(fit, lessons, progress), strict=True))
    return TermModels(
        trees, {model: tuple(table.names[columns]) for model, (_, columns, _) in lessons.items()}
    )
