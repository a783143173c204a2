"""Counterparts of the paper's results: figures 5, 8 and 9, and table 2."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from pdeid.experiments import leave_one_out, published, split_test, study_features
from pdeid.experiments.readings import coefficient_readings, reading_errors
from pdeid.experiments.reproduction import Reproduction
from pdeid.features.catalogue import FAMILY_SETS
from pdeid.plots.experiments import ablation_plot, confusion_plot, importance_plot
from pdeid.plots.readings import readings_plot
from pdeid.plots.terms import SEEN, transfer_plot
from pdeid.reports.figure import Figure, percent_table
from pdeid.reports.page import table
from pdeid.reports.reproduction import transfer_table
from pdeid.simulation import make_dataset

# Samples per equation: for a CNN that trains in well under a minute, and for the coefficient readings.
QUICK_CNN, READ = 12, 8
_NAMES = {"paper": "the paper's features", "balance": "balance", "cnn": "CNN"}


def importance(run: Reproduction) -> Figure:
    return Figure(
        "Figure 5. Importance",
        "Each family's gain per feature, as a share of each model's: the four term models, and one model "
        "that names the equation outright.",
        [importance_plot(run.importance).opts(height=320)],
    )


def ablation(run: Reproduction) -> Figure:
    return Figure(
        "Figure 8a. Ablation",
        "Accuracy with each family alone and with each left out: on the 80/20 split, as in the paper, and on "
        "an equation that was never seen.",
        [[ablation_plot(run.ablation, protocol).opts(height=340) for protocol in ("split", "leave_one_out")]],
    )


def transfer(run: Reproduction) -> Figure:
    study, split, unseen = run.study, run.split, run.leave_one_out
    if "cnn" in split:
        note = ""
    elif find_spec("torch") is None:
        note = "The CNN is missing, as it needs PyTorch: pip install torch."
    else:
        study = replace(study, samples=min(study.samples, QUICK_CNN))
        pipelines = {name: (study_features(study, each), "xgboost") for name, each in FAMILY_SETS.items()}
        tests = pipelines | {"cnn": (make_dataset(study), "cnn")}
        split = {name: split_test(data, model, study.seed) for name, (data, model) in tests.items()}
        unseen = {name: leave_one_out(data, model, None, study.seed) for name, (data, model) in tests.items()}
        note = "This is a quick comparison: pdeid reproduce --cnn trains on all samples."
    bars = {_NAMES[name]: {SEEN: split[name].accuracy, **unseen[name].by_equation} for name in split}
    means = ", ".join(f"{_NAMES[name]} {result.accuracy:.1%}" for name, result in unseen.items())
    return Figure(
        "Figure 8b. Features against the CNN",
        f"Each model has the same {study.samples} samples per equation. Mean accuracy on an equation that "
        f"was never seen: {means}. {note}",
        [transfer_plot(bars, split=True).opts(height=380)],
    )


def stiffness(run: Reproduction) -> Figure:
    return _readings(
        run,
        "c",
        (5, 6, 7, 8),
        "Figure 9a. c from the speed of the wave front",
        "c is the square of the front's speed.",
    )


def damping(run: Reproduction) -> Figure:
    return _readings(
        run,
        "d",
        (7, 8),
        "Figure 9b. d from the decay of the envelope",
        "The gap between the time signal's envelopes shrinks as exp(−d·t/2)/√t.",
    )


def unseen_equations(run: Reproduction) -> Figure:
    ours = run.leave_one_out["paper"].confusion
    matrices = {"computed here": ours, "published": ours.copy(data=np.array(published.CONFUSION))}
    return Figure(
        "Table 2. Predictions for unseen equations",
        "Each row is tested on a pipeline that was trained on the other seven equations. The matrices and "
        "“paper” use the paper's five families, “balance” our sixth.",
        [
            [confusion_plot(counts).opts(title=title, height=380) for title, counts in matrices.items()],
            percent_table(transfer_table(run)),
        ],
    )


def _readings(run: Reproduction, name: str, equations: tuple[int, ...], title: str, rule: str) -> Figure:
    dataset = make_dataset(replace(run.study, samples=min(run.study.samples, READ)))
    readings = coefficient_readings(dataset.isel(sample=dataset.equation.isin(equations)))
    answers = readings.estimate.sel(coefficient=name).count("sample").to_series()
    errors = reading_errors(readings).sel(coefficient=name).to_series()
    rows = [
        (approach, f"{count} of {readings.sizes['sample']}", f"{errors[approach]:.1%}" if count else "–")
        for approach, count in answers.items()
        if count or approach == "identify"
    ]
    return Figure(
        title,
        f"{rule} Beside it are regression on the known form, by central differences, and identify, which is "
        f"not told the equation. The samples are of equations {equations[0]}–{equations[-1]}, whose "
        "sudden fronts are sharper than the movie's grid.",
        [[readings_plot(readings, name).opts(height=380), table(rows, ("", "answers", "median error"))]],
    )
