"""The figures that a lesson may claim, read off the tab beside it.

Under "shown" are those that it may quote, as text that this tab shows too.
There are none while that tab is at work, and only an "obstacle" where it has a message in place of a result.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from pdeid.equations import TERMS
from pdeid.features import extract_features
from pdeid.plots.style import in_percent
from pdeid.ui.cnn.state import CnnState
from pdeid.ui.cnn.words import answer
from pdeid.ui.cnn.work import commonest
from pdeid.ui.experiment.state import ExperimentState
from pdeid.ui.experiment.words import terms_right
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.playground.typed import words
from pdeid.ui.playground.typed.trial import Attempt

Readings = dict[str, Any]


def _playground(state: PlaygroundState) -> Readings:
    if state.problem:
        return {"obstacle": state.problem}
    if state.typed:
        return _typed(state)
    if state.u is None or state.features_job.running or state.features_job.stale or not state.predictions:
        return {}
    u, x, curves = np.nan_to_num(state.u.values), state.u.x.values, state.portrait
    height, fifth = np.abs(u[0]).max() or 1, len(x) // 5
    energy = (np.diff(u, axis=0) ** 2).sum(axis=(1, 2))  # Kinetic.
    middle = len(x) // 2
    across = u[3 * len(u) // 4, :, middle]
    crests = x[across[:middle].argmax()], x[middle + across[middle:].argmax()]
    ripple = extract_features(state.u.thin(x=2, y=2), "amplitude").isel(sample=0).to_series()
    paper, balance = (each.probability.to_series() for each in state.predictions.values())
    true, found = state.take.scene.coefficients._asdict(), state.found.coefficients
    leading = true[state.take.scene.equation.coefficients[0]]
    models = {"paper": paper, "balance": balance}
    present = {f"{name}_{term}": model[term] for name, model in models.items() for term in TERMS}
    shown = {name: f"{probability:.0%}" for name, probability in present.items()}
    return {
        "shown": shown | {"motion": f"{float(curves.motion):.2f}"},
        # Heights are shares of the start's.
        "highest": u.max() / height,
        "deepest": -u.min() / height,
        "last_peak": u[-1].max() / height,
        "first_place": x[u[0].max(axis=1).argmax()],
        "last_place": x[u[-1].max(axis=1).argmax()],
        "ring_centre": np.mean(crests),
        "right_over_left": u[:, -fifth:].max() / (u[:, :fifth].max() or 1),
        "last_energy": energy[-len(u) // 10 :].mean() / (energy.max() or 1),
        "change": np.abs(curves.signal.values).max(),
        "peaks": int(ripple["amplitude_peaks"]),
        "late_gap": ripple["amplitude_late_to_early_mean"],
        "motion": float(curves.motion),
        "lopsided": np.abs(curves.profile.values - curves.mirror.values).max(),
        **present,
        "equation": state.found.equation or 0,
        "c_error": abs(found["c"] * leading / true["c"] - 1) if found else np.nan,
    }


def _typed(state: PlaygroundState) -> Readings:
    if state.found is None or (state.trial and (state.trial_job.stale or not state.attempt)):
        return {}
    result = state.rediscovery
    shown = {"measured": words.measured(result), "map_error": words.map_error(result)}
    readings = {
        "equation": state.found.equation or 0,
        "rediscovered": result.right,
        "among_rivals": result.among_rivals,
        "measured": result.coverage,
        "map_error": result.map_error,
    }
    return (
        readings | _trial(state.attempt, next(iter(state.u.values())), shown)
        if state.trial
        else readings | {"shown": shown}
    )


def _trial(attempt: Attempt, u: xr.DataArray, shown: dict[str, str]) -> Readings:
    model, left = attempt.model, attempt.residual
    if "field" in left.dims or "t" not in left.dims:  # A link has put a quite different equation in place.
        return {"obstacle": "This step is about one field that moves."}
    u = u.interp_like(left)
    curve: Any = next((one[one.notnull()] for one in attempt.functions.values() if one.ndim == 1), None)
    arched = curve is not None and curve.size > 0
    return {
        "shown": shown | {"misfit": words.misfit(model)},
        "misfit": model.misfit,
        "holds": model.holds,
        "c": float(np.mean(model.parameters.get("c", np.nan))),
        # The residual's mean at a colony's rim and in its middle, as a share of its standard deviation.
        "rims": float(left.where((u > 0.1) & (u < 0.5)).mean() / left.std()),
        "middles": float(left.where(u > 0.9).mean() / left.std()),
        "maps": sum(one.ndim == 2 for one in attempt.functions.values()),
        # Where the curve is highest, and its larger end as a share of that height.
        "summit": float(curve.idxmax()) if arched else np.nan,
        "feet": float(abs(curve[[0, -1]]).max() / curve.max()) if arched else np.nan,
    }


def _experiment(state: ExperimentState) -> Readings:
    if state.matrix_job.message:
        return {"obstacle": state.matrix_job.message}
    if not state.result:
        return {}
    accuracy, tested = state.result.accuracy, state.result.predictions.sizes["sample"]
    right = {f"{term}_right": share for term, share in terms_right(state.scores).items()}
    shown = {name: f"{in_percent(share)}%" for name, share in right.items()}
    shown |= {"accuracy": f"{in_percent(accuracy, 1)}%", "tested": f"{tested:,}"}
    return {"shown": shown, "accuracy": accuracy, "tested": tested, **right}


def _cnn(state: CnnState) -> Readings:
    contest = state.contest
    if message := state.job.message or (contest and contest.obstacle):
        return {"obstacle": message}
    test = state.rules.tests[0]
    if not contest or contest.rules != state.rules or test not in contest.cnn:
        return {}
    cnn = contest.cnn[test]
    accuracies = {"features": contest.features[test].accuracy, "cnn": cnn.accuracy}
    convection = float(cnn.predictions.probability.sel(term="convection").mean())
    shown = {name: f"{in_percent(share)}%" for name, share in accuracies.items()}
    shown |= {"cnn_says": answer(cnn), "cnn_convection": f"{convection:.0%}"}
    return {"shown": shown, **accuracies, "cnn_names": commonest(cnn)[0], "cnn_convection": convection}


READERS: dict[str, Callable[[Any], Readings]] = {
    "playground": _playground,
    "experiment": _experiment,
    "cnn": _cnn,
}
